"""Writes an output folder's page, its Markdown version, and each table and chart as a file."""

import base64
import hashlib
import html
from dataclasses import replace
from importlib.metadata import version
from itertools import count, groupby
from pathlib import Path

import jinja2

from wekatune.core.files import plain_name
from wekatune.core.folder import OutputFolder
from wekatune.experiment.run import Run
from wekatune.experiment.standings import Standings
from wekatune.report.outline import Outline, outline
from wekatune.report.render import formats
from wekatune.report.render.blocks import Block, Figure, Table
from wekatune.report.sections import rows
from wekatune.report.sections.experimenter import experimenter_arff

_TITLE = "wekatune report"


def write_report(path: Path) -> Path:
    """Gives the page's path."""
    content, out = outline(path), OutputFolder(path)
    blocks = [block for section in content.sections for block in section.blocks]
    images = {block.name: _save_chart(out, block) for block in blocks if isinstance(block, Figure)}
    for table in (block for block in (*blocks, *content.further_tables) if isinstance(block, Table)):
        for suffix, render in (
            ("md", formats.as_markdown),
            ("csv", formats.as_csv),
            ("tex", formats.as_latex),
        ):
            out.write(f"tables/{plain_name(table.name)}.{suffix}", render(table).rstrip("\n") + "\n")
    for run in content.runs:
        for name, text in _full_figures(run).items():
            out.write(f"tables/{name}", text)
    content = _with_numbered_tables(content)
    out.write("report.md", _markdown(content, out))
    return out.write("report.html", _html(content, images))


def _full_figures(run: Run) -> dict[str, str]:
    """Files for programs, by name."""
    if run.command == "compare":
        name = plain_name(run.name)
        return {
            f"{name}.csv": formats.rows_as_csv(rows.comparison_rows(Standings.of(run))),
            f"{name}-folds.csv": formats.rows_as_csv(rows.fold_rows(run)),
            f"{name}-folds.arff": experimenter_arff(run),
        }
    found = {"results": rows.result_rows(run), "trials": rows.trial_rows(run)}
    names = {kind: plain_name(f"{kind}-{run.name}-{run.command}") for kind in found}
    return {f"{names[kind]}.csv": formats.rows_as_csv(each) for kind, each in found.items() if each}


def _with_numbered_tables(content: Outline) -> Outline:
    numbers = count(1)

    def numbered(block: Block) -> Block:
        return replace(block, title=f"Table {next(numbers)}. {block.caption}") if isinstance(block, Table) else block

    return replace(content, sections=[replace(s, blocks=list(map(numbered, s.blocks))) for s in content.sections])


def _chart_name(figure: Figure, suffix: str) -> str:
    return f"charts/{plain_name(figure.name)}.{suffix}"


def _save_chart(out: OutputFolder, figure: Figure) -> bytes:
    """The chart's SVG. Drawing is slow, so a chart whose data has not changed is kept."""
    *_, svg_path = paths = [out.place(_chart_name(figure, suffix)) for suffix in ("png", "pdf", "svg")]
    stamp = f"<!-- {hashlib.sha256(repr((version('wekatune'), figure.chart)).encode()).hexdigest()} -->\n".encode()
    if all(path.exists() for path in paths) and (svg := svg_path.read_bytes()).endswith(stamp):
        return svg
    from wekatune.report.render.drawing import draw

    files = draw(figure.chart)
    files["svg"] += stamp
    for suffix, content in files.items():
        out.write(_chart_name(figure, suffix), content)
    return files["svg"]


def _html(content: Outline, images: dict[str, bytes]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wekatune.report.render"),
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
    parts = [f"# {_TITLE}", *map(formats.markdown_text, content.answer)]
    for section in content.sections:
        parts += [f"## {section.title}", *filter(None, (_markdown_block(block, out) for block in section.blocks))]
    return "\n\n".join(parts) + "\n"


def _markdown_block(block: Block, out: OutputFolder) -> str:
    if isinstance(block, Figure):
        caption = formats.markdown_text(block.caption)
        picture = out.place(_chart_name(block, "png")).name
        return f"![{caption}](charts/{picture})\n\n{caption}"
    if isinstance(block, Table) and block.folded:
        return _folded(block.title, formats.as_markdown(block).partition("\n\n")[2])
    if isinstance(block, Table) and block.notes and block.notes_folded:
        notes = "\n\n".join(map(formats.markdown_text, block.notes))
        return f"{formats.as_markdown(replace(block, notes=()))}\n\n{_folded('Notes', notes)}"
    return formats.as_markdown(block)


def _folded(summary: str, markdown: str) -> str:
    return f"<details><summary>{html.escape(formats.printable(summary))}</summary>\n\n{markdown}\n\n</details>"
