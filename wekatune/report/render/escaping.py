"""Keeps users' text as text, in a terminal, in Markdown and in LaTeX."""

import re
import unicodedata

_MARKDOWN_SPECIAL = re.compile(
    r"""
      [\\`*\[\]|~$]     # anywhere
    | (?<![^\W_])_      # an underscore, unless a letter or digit comes both before
    | _(?![^\W_])       # and after it
    | ^[#+]             # what would start a heading or a list
    """,
    re.VERBOSE,
)


def _greek_command(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower()
    return r"$\lambda$" if name == "lamda" else rf"$\{name}$"  # Unicode spells it without the b


_LATEX_COMMANDS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{letter: _greek_command(letter) for letter in "αβγδεζηθικλμνξπρστυφχψω"},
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
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "→": r"$\to$",
    "∞": r"$\infty$",
}
# What plain pdflatex can set besides ASCII. It stops at any other character.
_LATEX_LETTERS = "ßæÆøØłŁ"
_LATEX_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"


def printable(text: str) -> str:
    """One line, with nothing that a terminal would act on."""
    return "".join(character if character.isprintable() else " " for character in text)


def markdown_text(text: str) -> str:
    escaped = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def latex_text(text: str) -> str:
    return "".join(_latex_character(character) for character in printable(text))


def _latex_character(character: str) -> str:
    if character in _LATEX_COMMANDS:
        return _LATEX_COMMANDS[character]
    letter, *accents = list(unicodedata.normalize("NFD", character))
    is_ascii_with_known_accents = letter.isascii() and all(accent in _LATEX_ACCENTS for accent in accents)
    if is_ascii_with_known_accents or character in _LATEX_LETTERS:
        return character
    return f"{{[U+{ord(character):04X}]}}"
