"""Invented tables, each with more rows from its population, on which a model's true error can be counted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wekatune.core.dataset import Floats

NEW_ROWS = 4000
_FIRST_DAY = pd.Timestamp("2020-01-01")
_BRANCHES = 16
_FUTURES = 40


@dataclass(frozen=True)
class Population:
    table: pd.DataFrame
    new_rows: pd.DataFrame
    weights: Floats | None = None


def _customers(random: np.random.Generator, rows: int, strength: float = 1) -> pd.DataFrame:
    """Independent rows, with columns that could mislead the check: a branch that matters, a surname and a date.

    The column `odds` has the logarithm of the odds of the class, which `_labelled` draws.
    """
    a, b, c = random.normal(size=(3, rows)).round(2)
    age = random.integers(18, 70, rows)
    branch = random.integers(_BRANCHES, size=rows)
    odds = 1.2 * a + a * (b > 0) - 0.8 * (np.abs(c) > 1) + (age - 44) / 25 + np.cos(branch) - 0.5
    columns = {"a": a, "b": b, "c": c, "age": age, "branch": [f"branch{each}" for each in branch]}
    return pd.DataFrame(columns | {"odds": strength * odds})


def _labelled(random: np.random.Generator, table: pd.DataFrame) -> pd.DataFrame:
    leaves = table.odds + random.logistic(size=len(table)) > 0
    return table.drop(columns="odds").assign(left=np.where(leaves, "yes", "no"))


def _independent(random: np.random.Generator, rows: int, strength: float = 1) -> Population:
    everyone = _customers(random, rows + NEW_ROWS, strength)
    everyone["surname"] = [f"name{each}" for each in random.integers(rows // 4, size=len(everyone))]
    everyone["joined"] = _FIRST_DAY + pd.to_timedelta(random.integers(1000, size=len(everyone)), "D")
    everyone = _labelled(random, everyone)
    return Population(everyone[:rows], everyone[rows:])


def plain(random: np.random.Generator) -> Population:
    return _independent(random, 1200)


def small(random: np.random.Generator) -> Population:
    return _independent(random, 120)


def pure_noise(random: np.random.Generator) -> Population:
    return _independent(random, 200, strength=0)


def weighted(random: np.random.Generator) -> Population:
    """Half of these tables have weights as in a survey, and half a few very heavy rows."""
    unweighted = plain(random)
    rows = len(unweighted.table)
    if random.random() < 0.5:
        weights = random.lognormal(0, 1.2, rows)
    else:
        weights = np.where(random.random(rows) < 0.04, 100.0, 1.0)
    # The weights have nothing to do with the rows, so the true error is the same without them.
    return Population(unweighted.table, unweighted.new_rows, weights)


def repeated_units(random: np.random.Generator) -> Population:
    """Each customer has one class and several rows that are nearly alike. The new rows are of new customers."""
    units = int(random.integers(60, 100))
    customers = _labelled(random, _customers(random, units + NEW_ROWS))
    customers.insert(0, "customer", random.permutation(len(customers)) + 10_000)
    visits = customers.loc[np.repeat(np.arange(units), random.integers(2, 7, units))].sample(
        frac=1, random_state=random
    )
    everyone = pd.concat([visits, customers[units:]], ignore_index=True)
    everyone["c"] = (everyone.c + random.normal(0, 0.1, len(everyone))).round(2)
    return Population(everyone[: len(visits)], everyone[len(visits) :])


def drifting_time(random: np.random.Generator) -> Population:
    """The odds shift from spell to spell, as no model can foresee. The new rows are of many possible futures."""
    days = 900

    def period(first: int, count: int, step: int) -> pd.DataFrame:
        day = np.arange(first, first + count, step)
        table = _customers(random, len(day))
        spell = (day + random.integers(40)) // 40
        table["odds"] += random.normal(0, 3, spell.max() + 1)[spell]
        table.insert(0, "day", _FIRST_DAY + pd.to_timedelta(day, "D"))
        return _labelled(random, table)

    futures = [period(days, days // 3, step=3) for _ in range(_FUTURES)]
    return Population(period(0, days, step=1), pd.concat(futures, ignore_index=True))


CASES: dict[str, Callable[[np.random.Generator], Population]] = {
    "plain": plain,
    "small": small,
    "weighted": weighted,
    "repeated units": repeated_units,
    "drifting time": drifting_time,
    "pure noise": pure_noise,
}
