"""A model as one SELECT, in the SQL that SQLite and DuckDB share.

Each step is a materialised table. Otherwise SQLite would walk all trees again wherever a later step uses their sum.
"""

import sys
from collections.abc import Sequence

import numpy as np

from wekatune.core.dataset import Floats
from wekatune.data.schema import Field
from wekatune.export.portable import Input, LinearMember, Portable, TreesMember, spellings
from wekatune.predictors.calibrated import LOWEST_FLOOR, Calibration
from wekatune.predictors.trees import LEAF, trees_a_round

_TERMS_A_GROUP = 30
"""Both databases refuse an expression over 1,000 levels deep, and each + of a plain sum is a level."""
_DAYS_TO_1970 = 719_469
_NO_NUMBERS = "'', '?', 'na', 'n/a', 'null', 'nan', '-nan', 'inf', '-inf'"
Step = dict[str, str]
"""A table's expressions, by the names of its columns."""


def as_sql(model: Portable, table: str, keep: Sequence[str] = ()) -> str:
    """`keep` names columns of the table that the result repeats, such as an identifier."""
    carried = {"place": "ROW_NUMBER() OVER ()"} | {f"kept{n}": _of_row(name) for n, name in enumerate(keep)}
    cells = {f"x{position}": _cell(field, model.missing_numbers) for position, field in model.columns.items()}
    shares: Step = {}
    scores = {
        f"score{number}_{label}": score
        for number, member in enumerate(model.members)
        for label, score in enumerate(_scores(member, len(model.target.labels), shares))
    }
    steps = [_unchanged(cells) | shares] if shares else []
    steps += [scores, *_averaged_softmax(list(scores), [member.weight for member in model.members])]
    if model.decision.calibration:
        logits = _calibrated_scores(list(steps[-1]), model.decision.calibration)
        steps += [logits, *_averaged_softmax(list(logits), [1.0])]

    source = ".".join(map(_name, table.split("."))) + " AS r"
    tables = []
    for number, step in enumerate([carried | cells, *(_unchanged(carried) | step for step in steps)], start=1):
        tables.append(f"wekatune_{number} AS MATERIALIZED (\n{_select(step, source)}\n)")
        source = f"wekatune_{number}"

    probabilities = list(steps[-1])
    result = {_name(name): f"kept{number}" for number, name in enumerate(keep)}
    result["predicted"] = _label(model, probabilities)
    result |= {_name(f"probability_{label}"): p for label, p in zip(model.target.labels, probabilities, strict=True)}
    return "".join([_heading(model), "WITH ", ",\n".join(tables), "\n", _select(result, source), "\nORDER BY place\n"])


def _heading(model: Portable) -> str:
    """Names go in as Python spells them, so that no line break can end the comment."""
    lines = [f"Predicts {model.target.name!r} for each row, in the table's order. Written by wekatune."]
    lines += [f"Give {name!r} as {wanted}." for name, wanted in model.conversions(reads_dates=True).items()]
    return "".join(f"-- {line}\n" for line in lines)


def _select(step: Step, source: str) -> str:
    columns = ",\n".join(f"  {value}" if value == name else f"  {value} AS {name}" for name, value in step.items())
    return f"SELECT\n{columns}\nFROM {source}"


def _unchanged(step: Step) -> Step:
    return {name: name for name in step}


# Reading a row


def _cell(field: Field, missing_numbers: Sequence[float]) -> str:
    """A number, or a label's position. Either is NULL where it is missing."""
    cell = _of_row(field.name)
    if field.kind == "nominal":
        cases = " ".join(f"WHEN {_text(text)} THEN {position}" for text, position in spellings(field).items())
        return f"CASE TRIM(COALESCE(CAST({cell} AS TEXT), '')) {cases} END"
    # SQLite would take an empty text for 0, and DuckDB takes NaN for the largest number.
    text = f"TRIM(CAST({cell} AS TEXT))"
    value = _milliseconds(text) if field.kind == "date" else f"CAST({cell} AS DOUBLE)"
    number = f"CASE WHEN LOWER({text}) NOT IN ({_NO_NUMBERS}) THEN {value} END"
    for missing in missing_numbers:
        number = f"NULLIF({number}, {_exact(missing)})"
    return number if field.scale == 1 else f"{number} * {_exact(field.scale)}"


def _milliseconds(text: str) -> str:
    """Of a date in ISO's form, by arithmetic, since the two databases share no function for dates."""

    def part(start: int, length: int = 2) -> str:
        return f"CAST('0' || SUBSTR({text}, {start}, {length}) AS DOUBLE)"

    # With years that start in March, a leap day comes last, and the months' lengths follow one formula.
    year = f"({part(1, 4)} - CASE WHEN {part(6)} < 3 THEN 1 ELSE 0 END)"
    month = f"({part(6)} + CASE WHEN {part(6)} < 3 THEN 9 ELSE -3 END)"
    leap_days = f"FLOOR({year} / 4) - FLOOR({year} / 100) + FLOOR({year} / 400)"
    days = f"365 * {year} + {leap_days} + FLOOR((153 * {month} + 2) / 5) + {part(9)} - {_DAYS_TO_1970}"
    seconds = f"86400 * ({days}) + 3600 * {part(12)} + 60 * {part(15)} + {part(18)}"
    return f"CASE WHEN {text} LIKE '____-__-__%' THEN 1000 * ({seconds}) ELSE CAST({text} AS DOUBLE) END"


def _of_row(column: str) -> str:
    """Without the table's name before it, SQLite would take a column that the table lacks for a text."""
    return f"r.{_name(column)}"


# The members' scores


def _scores(member: TreesMember | LinearMember, classes: int, shares: Step) -> list[str]:
    """One for each class. Any target encodings that it needs are added to `shares`."""
    if isinstance(member, LinearMember):
        scores = [_linear_score(member, label) for label in range(classes - 1)]
    else:
        writer = _TreeWriter(member, shares)
        count = trees_a_round(classes)
        scores = [_sum([writer.tree(root) for root in member.trees.roots[label::count]]) for label in range(count)]
    return scores if len(scores) == classes else [*scores, _number(0)]


def _linear_score(member: LinearMember, label: int) -> str:
    terms = [_number(member.intercepts[label])]
    for column, slopes in member.slopes.items():
        terms.append(f"{_number(slopes[label])} * COALESCE(x{column}, {_number(member.fill_values[column])})")
    for column, table in member.by_label.items():
        *of_labels, if_missing = map(_number, table[:, label])
        terms.append(f"COALESCE({_look_up(column, of_labels)}, {if_missing})")
    return _sum(terms)


def _look_up(column: int, by_label: Sequence[str]) -> str:
    return f"CASE x{column} {' '.join(f'WHEN {label} THEN {value}' for label, value in enumerate(by_label))} END"


class _TreeWriter:
    def __init__(self, member: TreesMember, shares: Step) -> None:
        self._trees = member.trees
        self._inputs = member.inputs
        self._shares = shares

    def tree(self, root: int) -> str:
        return self._subtree(root)[0]

    def _subtree(self, node: int) -> tuple[str, int]:
        """The expression and its leaves.

        The larger branch goes on in the same CASE, so nesting stays shallow. SQLite's parser takes little of it.
        """
        trees = self._trees
        if trees.inputs[node] == LEAF:
            return _number(trees.values[node]), 1
        left, left_leaves = self._subtree(trees.left_children[node])
        right, right_leaves = self._subtree(trees.left_children[node] + 1)
        goes_right = right_leaves < left_leaves
        smaller, larger = (right, left) if goes_right else (left, right)
        rest = larger.removeprefix("CASE ") if larger.startswith("CASE ") else f"ELSE {larger} END"
        return f"CASE WHEN {self._condition(node, goes_right)} THEN {smaller} {rest}", left_leaves + right_leaves

    def _condition(self, node: int, goes_right: bool) -> str:
        tested = self._inputs[self._trees.inputs[node]]
        threshold = self._trees.values[node]
        cell = f"x{tested.column}"
        if tested.by_label is not None and _is_indicator(tested.by_label):
            condition = _among(cell, (tested.by_label >= threshold) == goes_right)
        else:
            condition = f"{self._value(tested)} {'>=' if goes_right else '<'} {_exact(threshold)}"
        return f"{condition} OR {cell} IS NULL" if self._trees.missing_goes_right[node] == goes_right else condition

    def _value(self, tested: Input) -> str:
        if tested.by_label is None:
            return f"x{tested.column}"
        lookup = _look_up(tested.column, [_exact(share) for share in tested.by_label])
        name = next((name for name, known in self._shares.items() if known == lookup), f"share{len(self._shares)}")
        self._shares[name] = lookup
        return name


def _is_indicator(by_label: Floats) -> bool:
    return bool(np.isin(by_label, (0, 1)).all())


def _among(cell: str, is_wanted: np.typing.NDArray[np.bool_]) -> str:
    """It lists the labels that are wanted, or the others if those are fewer. No label is at -1."""
    listed, operator = (is_wanted, "IN") if is_wanted.mean() <= 0.5 else (~is_wanted, "NOT IN")
    return f"{cell} {operator} ({', '.join(map(str, np.flatnonzero(listed))) or -1})"


def _sum(terms: list[str]) -> str:
    while len(terms) > _TERMS_A_GROUP:
        groups = (terms[start : start + _TERMS_A_GROUP] for start in range(0, len(terms), _TERMS_A_GROUP))
        terms = [f"({_sum(group)})" for group in groups]
    return "\n    + ".join(terms) or _number(0)


# From scores to a label


def _averaged_softmax(scores: list[str], weights: Sequence[float]) -> list[Step]:
    """`scores` has those of each member in turn. The last step has a probability for each class."""
    classes = len(scores) // len(weights)
    by_member = [scores[start : start + classes] for start in range(0, len(scores), classes)]
    tops = {f"top{member}": _pick(own, ">=", own) for member, own in enumerate(by_member)}
    odds = {f"odds_{score}": f"EXP({score} - top{member})" for member, own in enumerate(by_member) for score in own}
    totals = {f"total{member}": _sum([f"odds_{score}" for score in own]) for member, own in enumerate(by_member)}
    averages = {}
    for label in range(classes):
        terms = (f"{_number(weight)} * odds_{by_member[n][label]} / total{n}" for n, weight in enumerate(weights))
        averages[f"p{label}"] = " + ".join(terms)
    return [{score: score for score in scores} | tops, odds, _unchanged(odds) | totals, averages]


def _calibrated_scores(probabilities: list[str], calibration: Calibration) -> Step:
    scores = {}
    for p, offset in zip(probabilities, calibration.offsets, strict=True):
        logarithm = f"LN({p} + 1e{calibration.floor}) + {_number(calibration.tail)} * LN({p} + 1e{LOWEST_FLOOR})"
        scores[f"calibrated_{p}"] = f"{_number(calibration.slope)} * ({logarithm}) + {_number(offset)}"
    return scores


def _label(model: Portable, probabilities: list[str]) -> str:
    labels = [_text(label) for label in model.target.labels]
    if model.decision.rule is None:
        return _pick(probabilities, ">=", labels)
    expected_costs = [
        f"({' + '.join(f'{p} * {_exact(cost)}' for p, cost in zip(probabilities, costs, strict=True) if cost) or 0})"
        for costs in np.transpose(model.decision.rule.costs)
    ]
    return _pick(expected_costs, "<=", labels)


def _pick(values: Sequence[str], beats: str, results: Sequence[str]) -> str:
    """The result for the first value that beats all later ones. The two databases have no common GREATEST."""
    cases = []
    for position, value in enumerate(values[:-1]):
        conditions = " AND ".join(f"{value} {beats} {later}" for later in values[position + 1 :])
        cases.append(f"WHEN {conditions} THEN {results[position]}")
    return f"CASE {' '.join(cases)} ELSE {results[-1]} END"


# Literals


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _number(value: float) -> str:
    """With an exponent, or DuckDB would take it for a decimal."""
    text = repr(float(value))
    return text if "e" in text else f"{text}e0"


def _exact(value: float) -> str:
    """For a number that is compared. From the shortest form, SQLite can read the neighbouring float."""
    finite = min(max(float(value), -sys.float_info.max), sys.float_info.max)
    return f"{int(finite)}e0" if finite.is_integer() and abs(finite) < 2**53 else f"{finite:.18e}"
