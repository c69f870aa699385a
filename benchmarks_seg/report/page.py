"""The results as Markdown and as one HTML file that needs nothing beside it."""

import base64
import io
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from benchmarks_seg.report.figures import Gallery, loss_figure, roc_figure
from benchmarks_seg.report.tables import Table, method, run_tables, task_of
from synth_fundus.files import markdown


def markdown_report(results: dict[str, Any]) -> str:
    lines = [f"# {task_of(results).wording.title}", ""]
    lines += [f"- {markdown.plain(sentence)}" for sentence in method(results) + results["notes"]]
    for table in run_tables(results):
        lines += ["", *markdown_table(table)]
    return "\n".join(lines) + "\n"


def markdown_table(table: Table) -> list[str]:
    """Its lines, under its title."""
    return [
        f"## {markdown.plain(table.title)}",
        "",
        markdown.table(table.header, table.rows, table.text_columns),
    ]


def html_report(results: dict[str, Any], gallery: Gallery) -> str:
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
    environment.filters |= {"png": _png_address, "jpeg": _jpeg_address}
    wording = task_of(results).wording
    return environment.get_template("report.html.jinja").render(
        method=method(results),
        notes=results["notes"],
        tables=run_tables(results),
        roc_curves=[
            (record["title"], roc_figure(results, key))
            for key, record in results["sets"].items()
            if key in next(iter(results["experiments"].values()))["runs"][0]["roc"]
        ],
        loss_curves=loss_figure(results),
        gallery=gallery,
        wording=wording,
    )


def _png_address(content: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(content).decode()}"


def _jpeg_address(pixels: np.ndarray) -> str:
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "JPEG", quality=85, subsampling=0)  # keeps thin lines' colours
    return f"data:image/jpeg;base64,{base64.b64encode(stream.getvalue()).decode()}"
