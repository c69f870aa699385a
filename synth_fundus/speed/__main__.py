import click

from ..files.console import make_console_safe
from ..files.markdown import Markup, table
from .calls import call_table, stream_table
from .interfaces import interface_table
from .own_model import own_model_table
from .process import measure
from .release import release_table
from .samples import sample_table, start_table
from .scaling import scaling_table

# Those that measure children come first: a child's peak memory starts from this process's.
TABLES = {
    "start": start_table,
    "interfaces": interface_table,
    "own-model": own_model_table,
    "release": release_table,
    "samples": sample_table,
    "calls": call_table,
    "stream": stream_table,
    "scaling": scaling_table,
}


@click.command()
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
def main(tables: tuple[str, ...]) -> None:
    """Print tables of speed and memory in Markdown.

    All of them take about seven minutes. TMPDIR needs 2 GB, or 0.3 GB for each core if that is more.
    """
    measure("-c", "import synth_fundus as s; [s.generate(0, n, size=64) for n in range(20)]")  # compiles
    for name, make in TABLES.items():
        if name in tables or not tables:
            header, *rows = ([Markup(cell) for cell in row] for row in make())
            click.echo(f"\n{table(header, rows)}")


make_console_safe()
main()
