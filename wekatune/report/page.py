"""Writes an output folder's page, its Markdown version, and each table and chart as a file."""

import base64
import hashlib
import html
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

import jinja2

from wekatune.files import plain_name
from wekatune.folder import OutputFolder
from wekatune.report import formats
from wekatune.report.blocks import Block, Figure, Table
from wekatune.report.outline import Outline, outline
from wekatune.report.records import result_records, trial_records

_TITLE = "wekatune report"


def write_report(path: Path) -> Path:
    """Gives the page's path."""
    content, out = outline(path), OutputFolder(path)
    blocks = [block for section in content.sections for block in section.blocks]
    images = {block.name: _save_chart(out, block) for block in blocks if isinstance(block, Figure)}
    for table in (block for block in blocks if isinstance(block, Table)):
        for suffix, render in (
            ("md", formats.as_markdown),
            ("csv", formats.as_csv),
            ("tex", formats.as_latex),
        ):
            out.write(f"tables/{plain_name(table.name)}.{suffix}", render(table).rstrip("\n") + "\n")
    for run in content.runs:
        for kind, records in (("results", result_records(run)), ("trials", trial_records(run))):
            if records:
                name = plain_name(f"{kind}-{run.name}-{run.stage}")
                out.write(f"tables/{name}.csv", formats.records_as_csv(records))
    out.write("report.md", _markdown(content, out))
    return out.write("report.html", _html(content, images))


def _chart_name(figure: Figure, suffix: str) -> str:
    return f"charts/{plain_name(figure.name)}.{suffix}"


def _save_chart(out: OutputFolder, figure: Figure) -> bytes:
    """The chart's SVG. Drawing is slow, so a chart whose data has not changed is kept."""
    svg_path, png_path = (out.place(_chart_name(figure, suffix)) for suffix in ("svg", "png"))
    stamp = f"<!-- {hashlib.sha256(repr((version('wekatune'), figure.chart)).encode()).hexdigest()} -->\n".encode()
    if png_path.exists() and svg_path.exists() and (svg := svg_path.read_bytes()).endswith(stamp):
        return svg
    from wekatune.report.drawing import draw

    svg, png = draw(figure.chart)
    out.write(_chart_name(figure, "png"), png)
    out.write(_chart_name(figure, "svg"), svg + stamp)
    return svg + stamp


def _html(content: Outline, images: dict[str, bytes]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wekatune.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda thing: type(thing).__name__
    environment.filters["runs_of_a_kind"] = lambda blocks: [list(run) for _, run in groupby(blocks, type)]
    sources = {name: f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}" for name, svg in images.items()}
    return environment.get_template("page.html").render(title=_TITLE, content=content, images=sources)


def _markdown(content: Outline, out: OutputFolder) -> str:
    parts = [f"# {_TITLE}", formats.markdown_text(" ".join(content.answer))]
    for section in content.sections:
        parts += [f"## {section.title}", *(_markdown_block(block, out) for block in section.blocks)]
    return "\n\n".join(parts) + "\n"


def _markdown_block(block: Block, out: OutputFolder) -> str:
    if isinstance(block, Figure):
        caption = formats.markdown_text(block.caption)
        picture = out.place(_chart_name(block, "png")).name
        return f"![{caption}](charts/{picture})\n\n{caption}"
    text = formats.as_markdown(block)
    if isinstance(block, Table) and block.folded:
        summary = html.escape(formats.printable(block.title))
        return f"<details><summary>{summary}</summary>\n\n{text.partition(chr(10) * 2)[2]}\n\n</details>"
    return text
