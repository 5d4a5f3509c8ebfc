"""Writes an output folder's page, its Markdown version, and each table and chart as a file."""

import base64
import hashlib
import html
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from itertools import count, groupby
from pathlib import Path

import jinja2

from wekatune.core.files import plain_name
from wekatune.core.folder import OutputFolder
from wekatune.experiment.record import Run
from wekatune.report import cross_validation, rows
from wekatune.report.comparison.experimenter import experimenter_arff
from wekatune.report.outline import Outline
from wekatune.report.render import formats
from wekatune.report.render.blocks import Block, Figure, ReportTable
from wekatune.report.render.charts import Chart, HeatMaps
from wekatune.report.render.escaping import markdown_text, printable

_TABLE_FORMATS = {"md": formats.as_markdown, "csv": formats.as_csv, "tex": formats.as_latex}
_CHART_SUFFIXES = ("png", "pdf", "svg")


def write_page(path: Path, content: Outline, *, every_form: bool) -> Path:
    """Writes everything into the folder, and returns the path of the HTML page.

    Drawing is slow, so a chart gets only the form that the page needs, unless `every_form` is asked for.
    """
    out = OutputFolder(path)
    blocks = [block for section in content.sections for block in section.blocks]
    images = {block.name: _save_chart(out, block, every_form) for block in blocks if isinstance(block, Figure)}
    tables = [block for block in blocks if isinstance(block, ReportTable)]
    for table in [*tables, *content.further_tables]:
        _save_table(out, table)
    for run in content.runs:
        for name, text in _files_for_programs(run).items():
            out.write(f"tables/{name}", text)

    content = _with_numbered_tables(content)
    out.write("report.md", _markdown(content, out))
    links = {table.name: _links(out, table) for table in tables if table.is_linked}
    return out.write("report.html", _html(content, images, links))


def _save_table(out: OutputFolder, table: ReportTable) -> None:
    for suffix, render in _TABLE_FORMATS.items():
        text = render(table).rstrip("\n") + "\n"
        out.write(f"tables/{plain_name(table.name)}.{suffix}", text)


def _links(out: OutputFolder, table: ReportTable) -> dict[str, str]:
    """Each of the table's files, from the page's folder."""
    stem = plain_name(table.name)
    names = {"LaTeX": f"{stem}.tex", "CSV": f"{stem}.csv", "Markdown": f"{stem}.md", **table.further_files}
    return {label: f"tables/{out.place(f'tables/{name}').name}" for label, name in names.items()}


def _files_for_programs(run: Run) -> dict[str, str]:
    """The run's unrounded figures: each file's text, by its name."""
    if run.command == "compare":
        stem = plain_name(run.name)
        return {
            f"{stem}.csv": formats.rows_as_csv(rows.comparison_rows(run)),
            f"{stem}-folds.csv": formats.rows_as_csv(rows.fold_rows(run)),
            f"{stem}-folds.arff": experimenter_arff(run),
        }
    if run.command == "cv":
        return {f"{plain_name(f'results-{run.name}-cv')}.csv": formats.rows_as_csv(cross_validation.class_rows(run))}
    files = {}
    for kind, its_rows in (("results", rows.result_rows(run)), ("trials", rows.trial_rows(run))):
        if its_rows:
            stem = plain_name(f"{kind}-{run.name}-{run.command}")
            files[f"{stem}.csv"] = formats.rows_as_csv(its_rows)
    return files


def _with_numbered_tables(content: Outline) -> Outline:
    numbers = count(1)

    def numbered(block: Block) -> Block:
        if isinstance(block, ReportTable):
            return replace(block, title=f"Table {next(numbers)}. {block.caption}")
        return block

    contents = {title: [numbered(block) for block in blocks] for title, blocks in content.contents.items()}
    return replace(content, contents=contents)


def _chart_name(figure: Figure, suffix: str) -> str:
    return f"charts/{plain_name(figure.name)}.{suffix}"


def _save_chart(out: OutputFolder, figure: Figure, every_form: bool) -> bytes:
    """Returns the chart's SVG. A chart whose data has changed is redrawn in every form that the folder has of it."""
    stamp = _stamp(figure.chart)
    paths = {suffix: out.place(_chart_name(figure, suffix)) for suffix in _CHART_SUFFIXES}
    present = {suffix for suffix, path in paths.items() if path.exists()}
    if not (every_form or present) and isinstance(figure.chart, HeatMaps):  # the page shows those as tables
        return b""
    wanted = set(paths) if every_form else present | {"svg"}
    if wanted == present and (svg := paths["svg"].read_bytes()).endswith(stamp):
        return svg

    from wekatune.report.render.drawing import draw

    files = draw(figure.chart, wanted)
    files["svg"] += stamp
    for suffix in reversed(files):  # the stamp last, so that it vouches for the others
        out.write(_chart_name(figure, suffix), files[suffix])
    return files["svg"]


def _stamp(chart: Chart) -> bytes:
    """The comment that ends an SVG file: a checksum of what was drawn, and by which version."""
    drawn = repr((version("wekatune"), chart))
    checksum = hashlib.sha256(drawn.encode()).hexdigest()
    return f"<!-- {checksum} -->\n".encode()


def _html(content: Outline, images: dict[str, bytes], links: dict[str, dict[str, str]]) -> str:
    sources = {name: f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}" for name, svg in images.items()}
    return _template().render(content=content, images=sources, links=links)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wekatune.report.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda thing: type(thing).__name__
    environment.filters["grouped_by_kind"] = lambda blocks: [list(group) for _, group in groupby(blocks, type)]
    return environment.get_template("page.html")


def _markdown(content: Outline, out: OutputFolder) -> str:
    parts = [f"# {markdown_text(content.title)}"]
    parts += [formats.as_markdown(block) for block in content.answer]
    for section in content.sections:
        parts.append(f"## {section.title}")
        for block in section.blocks:
            if text := _markdown_block(block, out):
                parts.append(text)
    return "\n\n".join(parts) + "\n"


def _markdown_block(block: Block, out: OutputFolder) -> str:
    if isinstance(block, Figure):
        caption = markdown_text(block.caption)
        pictures = (out.place(_chart_name(block, suffix)) for suffix in ("png", "svg"))
        picture = next((path for path in pictures if path.exists()), None)
        return f"![{caption}](charts/{picture.name})\n\n{caption}" if picture else f"The HTML page has this: {caption}"
    if isinstance(block, ReportTable) and block.folded:
        _title, _, body = formats.as_markdown(block).partition("\n\n")
        return _folded(block.title, body)
    if isinstance(block, ReportTable) and block.notes and block.notes_folded:
        without_notes = formats.as_markdown(replace(block, notes=()))
        notes = "\n\n".join(markdown_text(note) for note in block.notes)
        return f"{without_notes}\n\n{_folded('Notes', notes)}"
    return formats.as_markdown(block)


def _folded(summary: str, markdown: str) -> str:
    return f"<details><summary>{html.escape(printable(summary))}</summary>\n\n{markdown}\n\n</details>"
