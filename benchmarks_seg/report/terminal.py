"""Tables on the terminal."""

from collections.abc import Iterable

import rich.box
import rich.table
from rich.console import Console

from benchmarks_seg.report.tables import Table

PIPED_WIDTH = 200


def print_tables(tables: Iterable[Table]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    for table in tables:
        drawn = rich.table.Table(box=rich.box.SIMPLE_HEAD, padding=0, show_edge=False)
        for place, heading in enumerate(table.header):
            drawn.add_column(
                heading, justify="left" if place < table.text_columns else "right", overflow="fold"
            )
        for row in table.rows:
            # Without its leading zero a spread is no wider than its mean, and nine fit in 80 columns.
            figures = [cell.replace("±0.", "±.") for cell in row[table.text_columns :]]
            drawn.add_row(*row[: table.text_columns], *figures)
        console.print(f"\n{table.title}", style="bold")
        console.print(drawn)
