"""Tables as terminal text, Markdown, LaTeX and CSV. Users' text stays text in each."""

import json
import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence

from tabulate import tabulate

from wekatune.core.files import plain_name
from wekatune.data.csv_output import csv_lines
from wekatune.report.render.blocks import Block, Card, Cell, Code, Number, Table

Row = Mapping[str, object]
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "±": r"$\pm$",
}
_LATEX |= {sign: rf"$\{name}$" for sign, name in zip("≤≥×→∞", ["leq", "geq", "times", "to", "infty"], strict=True)}  # noqa: RUF001
_LATEX |= {
    letter: rf"$\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_PAGE_WIDTH, _WRAPPED = 78, 32  # in characters
_LATEX_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"


def printable(text: str) -> str:
    """One line, with nothing that a terminal would act on."""
    return "".join(character if character.isprintable() else " " for character in text)


def markdown_text(text: str) -> str:
    escaped = re.sub(r"([\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+])", r"\\\1", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def latex_text(text: str) -> str:
    def escaped(character: str) -> str:
        letter, *accents = list(unicodedata.normalize("NFD", character))
        if (
            character in _LATEX
            or character in "ßæÆøØłŁ"
            or (letter.isascii() and all(accent in _LATEX_ACCENTS for accent in accents))
        ):
            return _LATEX.get(character, character)
        return f"{{[U+{ord(character):04X}]}}"  # plain pdflatex stops at it

    return "".join(map(escaped, printable(text)))


def _laid_out(table: Table, style: str, escape: Callable[[str], str], wrap: int | None = None) -> str:
    def shown(cell: Cell) -> str:
        return (
            textwrap.fill(escape(cell), wrap, break_on_hyphens=False)
            if wrap and isinstance(cell, str)
            else escape(str(cell))
        )

    rows = [[shown(cell) for cell in row] for row in (*table.rows, *table.footer)]
    sides = ["right" if numeric else "left" for numeric in table.numeric] if rows else None
    return tabulate(
        rows,
        [escape(each) for each in table.columns],
        style,
        colalign=sides,
        disable_numparse=True,
        preserve_whitespace=True,
    )


def as_text(block: Block) -> str:
    if isinstance(block, Table):
        lines = _laid_out(block, "simple", printable, wrap=48).splitlines()
        if block.footer:
            lines.insert(-len(block.footer), lines[1])
        return "\n".join([printable(block.title), "", *lines, *map(as_text, block.notes)])
    if isinstance(block, Code):
        return block.text
    return (
        textwrap.fill(printable(block), 100, break_on_hyphens=False, break_long_words=False)
        if isinstance(block, str)
        else ""
    )


def as_markdown(block: Block) -> str:
    if isinstance(block, Table):
        body = _laid_out(block, "pipe", markdown_text)
        return "\n\n".join([f"**{markdown_text(block.title)}**", body, *map(markdown_text, block.notes)])
    if isinstance(block, Card):
        facts = (f"- {markdown_text(name)}: {markdown_text(fact)}" for name, fact in block.facts)
        return "\n".join([f"**{markdown_text(block.title)}**", "", *facts])
    if isinstance(block, Code):
        return textwrap.indent(block.text, "    ", lambda line: True)
    return markdown_text(block) if isinstance(block, str) else ""


def as_latex(block: Block) -> str:
    """A fragment that needs no package."""
    if not isinstance(block, Table):
        return latex_text(block) if isinstance(block, str) else ""

    def tabular(positions: list[int]) -> list[str]:
        def lines(rows: Iterable[Sequence[Cell]]) -> list[str]:
            found = [" & ".join(_with_room(latex_text(str(row[at]))) for at in positions) + r" \\" for row in rows]
            return [*found, r"\hline"] if found else []

        kinds = (
            "r" if block.numeric[at] else r"p{0.3\linewidth}" if widths[at] > _WRAPPED else "l" for at in positions
        )
        body = [*lines([block.columns]), *lines(block.rows), *lines(block.footer)]
        return [rf"\begin{{tabular}}{{{''.join(kinds)}}}", r"\hline", *body, r"\end{tabular}\par\smallskip"]

    widths = [max(len(str(row[at])) for row in (block.columns, *block.rows)) for at in range(len(block.columns))]
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            rf"\caption{{{latex_text(block.caption)}}}",
            rf"\label{{tab:{plain_name(block.name)}}}",
            r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            *(line for positions in _fitting_a_page(widths) for line in tabular(positions)),
            *(rf"\raggedright {latex_text(note)}\par\smallskip" for note in block.notes),
            r"\end{table}",
        ]
    )


def _fitting_a_page(widths: Sequence[int]) -> list[list[int]]:
    """The columns in groups that each fit the width of a page, with the first one in each."""
    groups = [[0]]
    for position in range(1, len(widths)):
        if len(groups[-1]) > 1 and sum(min(widths[at], _WRAPPED) + 1 for at in (*groups[-1], position)) > _PAGE_WIDTH:
            groups.append([0])
        groups[-1].append(position)
    return groups


def _with_room(cell: str) -> str:
    """Keeps the room that a figure leaves for a mark."""
    return re.sub(r"  $", r"\\phantom{ v}", cell)


def as_csv(table: Table) -> str:
    """As it is shown. `rows_as_csv` has the full figures."""

    def shown(cell: Cell) -> str:
        return "" if isinstance(cell, Number) and cell.value is None else str(cell).rstrip()

    return csv_lines([table.columns, *([shown(cell) for cell in row] for row in (*table.rows, *table.footer))])


def rows_as_csv(rows: Sequence[Row]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return csv_lines([columns, *([row.get(column) for column in columns] for row in rows)])


def rows_as_json(rows: Sequence[Row]) -> str:
    return json.dumps(rows, indent=2, ensure_ascii=False) + "\n"
