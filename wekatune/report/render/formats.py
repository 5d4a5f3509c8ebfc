"""Blocks as terminal text, Markdown, HTML, LaTeX and CSV, and plain rows as CSV and JSON."""

import html
import json
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence

from tabulate import tabulate

from wekatune.core.files import plain_name
from wekatune.data.csv_output import csv_lines
from wekatune.report.render.blocks import Block, Bullets, Card, Cell, Code, KeyFigures, Number, ReportTable
from wekatune.report.render.escaping import latex_text, markdown_text, printable

Row = Mapping[str, object]

# Widths, in characters.
_TERMINAL_WIDTH = 100
_TERMINAL_CELL_WIDTH = 48
_LATEX_PAGE_WIDTH = 78
_LATEX_CELL_WIDTH = 32

_LATEX_PAGE_ROWS = 42


def as_text(block: Block) -> str:
    if isinstance(block, ReportTable):
        lines = _tabulated(block, "simple", printable, _TERMINAL_CELL_WIDTH).splitlines()
        if block.footer:
            rule = lines[1]
            lines.insert(-len(block.footer), rule)
        notes = [as_text(note) for note in block.notes]
        return "\n".join([printable(block.title), "", *lines, *notes])
    if isinstance(block, Code):
        return "\n".join(printable(line.expandtabs()) for line in block.text.split("\n"))
    if isinstance(block, str):
        return textwrap.fill(printable(block), _TERMINAL_WIDTH, break_on_hyphens=False, break_long_words=False)
    return ""


def as_markdown(block: Block) -> str:
    if isinstance(block, ReportTable):
        body = _tabulated(block, "pipe", markdown_text)
        notes = [markdown_text(note) for note in block.notes]
        return "\n\n".join([f"**{markdown_text(block.title)}**", body, *notes])
    if isinstance(block, Card):
        facts = [f"- {markdown_text(name)}: {markdown_text(fact)}" for name, fact in block.facts]
        return "\n".join([f"**{markdown_text(block.title)}**", "", *facts])
    if isinstance(block, KeyFigures):
        lines = (map(markdown_text, (each.figure, each.name, each.beside)) for each in block.figures)
        return "\n".join(f"- **{figure}** {name} ({beside})" for figure, name, beside in lines)
    if isinstance(block, Bullets):
        return "\n".join([f"**{block.title}**", "", *(f"- {markdown_text(point)}" for point in block.points)])
    if isinstance(block, Code):
        return textwrap.indent(block.text, "    ", predicate=lambda line: True)  # blank lines too
    if isinstance(block, str):
        return markdown_text(block)
    return ""


def as_html(block: Block) -> str:
    """Unstyled, for a notebook."""
    if isinstance(block, ReportTable):
        body = _tabulated(block, "html", printable)  # tabulate escapes the cells
        return "\n".join([f"<p><b>{html.escape(block.title)}</b></p>", body, *map(as_html, block.notes)])
    if isinstance(block, Code):
        return f"<pre>{html.escape(block.text)}</pre>"
    if isinstance(block, str):
        return f"<p>{html.escape(block)}</p>"
    return ""


def _tabulated(table: ReportTable, style: str, escape: Callable[[str], str], cell_width: int | None = None) -> str:
    """The table in one of tabulate's styles. With a `cell_width`, longer texts are wrapped."""

    def shown(cell: Cell) -> str:
        if cell_width and isinstance(cell, str):
            return textwrap.fill(escape(cell), cell_width, break_on_hyphens=False)
        return escape(str(cell))

    headers = [escape(column) for column in table.columns]
    rows = [[shown(cell) for cell in row] for row in (*table.rows, *table.footer)]
    alignments = ["right" if numeric else "left" for numeric in table.numeric]
    return tabulate(
        rows, headers, style, colalign=alignments if rows else None, disable_numparse=True, preserve_whitespace=True
    )


def as_latex(block: Block) -> str:
    """A fragment that needs no package."""
    if isinstance(block, ReportTable):
        return _latex_table(block)
    if isinstance(block, str):
        return latex_text(block)
    if isinstance(block, Code):
        lines = (latex_text(line.expandtabs()).replace(" ", "~") or "~" for line in block.text.split("\n"))
        return "{\\ttfamily\\footnotesize\\noindent " + "\\\\\n".join(lines) + "\\par}"
    return ""


def _latex_table(table: ReportTable) -> str:
    """A float cannot break across pages, so a long or a wide table goes on in further floats."""
    widths = []
    for column, header in enumerate(table.columns):
        texts = [header, *(str(row[column]) for row in table.rows)]
        widths.append(max(len(text) for text in texts))

    floats: list[list[str]] = [[]]
    for columns in _columns_that_fit_a_page(widths):
        for start in range(0, len(table.rows) or 1, _LATEX_PAGE_ROWS):
            tabular = _latex_tabular(table, columns, widths, start)
            if floats[-1] and len(floats[-1]) + len(tabular) > _LATEX_PAGE_ROWS:
                floats.append([])
            floats[-1] += tabular
    floats[0][:0] = [rf"\caption{{{latex_text(table.caption)}}}", rf"\label{{tab:{plain_name(table.name)}}}"]
    floats[-1] += [rf"\raggedright {latex_text(note)}\par\smallskip" for note in table.notes]
    opening = [r"\begin{table}[htbp]", r"\centering\footnotesize\setlength{\tabcolsep}{3pt}"]
    return "\n".join(line for lines in floats for line in (*opening, *lines, r"\end{table}"))


def _latex_tabular(table: ReportTable, columns: Sequence[int], widths: Sequence[int], start: int) -> list[str]:
    """These columns of a page's rows. The footer follows the last of them."""
    end = start + _LATEX_PAGE_ROWS
    alignments = "".join(_latex_alignment(table.numeric[column], widths[column]) for column in columns)
    lines = [rf"\begin{{tabular}}{{{alignments}}}", r"\hline"]
    for rows in ([table.columns], table.rows[start:end], table.footer if end >= len(table.rows) else ()):
        if rows:
            lines += [_latex_row(row[column] for column in columns) for row in rows]
            lines.append(r"\hline")
    return [*lines, r"\end{tabular}\par\smallskip"]


def _columns_that_fit_a_page(widths: Sequence[int]) -> list[list[int]]:
    """The columns' positions, in groups that each fit the width of a page. Every group repeats the first column."""
    groups = [[0]]
    for position in range(1, len(widths)):
        group = groups[-1]
        width_with_it = sum(min(widths[column], _LATEX_CELL_WIDTH) + 1 for column in [*group, position])
        if len(group) > 1 and width_with_it > _LATEX_PAGE_WIDTH:
            groups.append([0, position])
        else:
            group.append(position)
    return groups


def _latex_alignment(is_numeric: bool, width: int) -> str:
    if is_numeric:
        return "r"
    return r"p{0.3\linewidth}" if width > _LATEX_CELL_WIDTH else "l"


def _latex_row(cells: Iterable[Cell]) -> str:
    # A score without a significance mark ends in two spaces, to line up with the others. LaTeX would drop those.
    texts = [re.sub(r"  $", r"\\phantom{ v}", latex_text(str(cell))) for cell in cells]
    return " & ".join(texts) + r" \\"


def as_csv(table: ReportTable) -> str:
    """The table as it is shown, with rounded figures. `rows_as_csv` has the full ones."""
    rows = [[_csv_text(cell) for cell in row] for row in (*table.rows, *table.footer)]
    return csv_lines([table.columns, *rows])


def _csv_text(cell: Cell) -> str:
    if isinstance(cell, Number) and cell.value is None:
        return ""
    return str(cell).rstrip()


def rows_as_csv(rows: Sequence[Row]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = [[row.get(column) for column in columns] for row in rows]
    return csv_lines([columns, *cells])


def rows_as_json(rows: Sequence[Row]) -> str:
    return json.dumps(rows, indent=2, ensure_ascii=False) + "\n"
