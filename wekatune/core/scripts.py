"""Recognises the scripts that put no spaces between words: Chinese, Japanese, Thai and their neighbours."""

import re

_FEWEST_LETTERS = 5
"""Fewer are more likely one word, or a name."""
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def has_words_without_spaces(text: str) -> bool:
    return not text.isascii() and len(_UNSPACED.findall(text)) >= _FEWEST_LETTERS
