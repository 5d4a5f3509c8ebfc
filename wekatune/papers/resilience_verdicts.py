"""Sets the resilience paper's slopes and claims beside ours, where all its stand-ins were profiled."""

from collections.abc import Iterator, Sequence

from wekatune.experiment import statistics
from wekatune.papers.boosting_verdicts import Claim, claims_table
from wekatune.papers.stand_ins import PUBLISHED
from wekatune.report.render.blocks import Block, Cell, Table, count, number, p_text
from wekatune.resilience.profile import Profile
from wekatune.resilience.slopes import Comparison, comparisons, mean_curve

_STAND_IN = {row.learner: row.stand_in for row in PUBLISHED}


def resilience_replication(profiles: Sequence[Profile]) -> list[Block]:
    found = next((c for c in comparisons(profiles, "irrelevant") if set(_STAND_IN.values()) <= c.curves.keys()), None)
    if found is None:
        return []
    from scipy.stats import spearmanr

    curves = {learner: found.curves[stand_in] for learner, stand_in in _STAND_IN.items()}
    ours = Comparison(found.corruption, found.levels, found.datasets, curves)
    errors, times = ours.slopes("errors"), ours.slopes("seconds")
    their_errors = {row.learner: row.error_slope for row in PUBLISHED}
    their_times = {row.learner: row.time_slope for row in PUBLISHED}
    rows: list[list[Cell]] = [
        [
            learner,
            stand_in,
            *(number(slopes[learner]) for slopes in (their_errors, errors)),
            *(count(statistics.ranks(slopes)[learner]) for slopes in (their_errors, errors)),
            number(their_times[learner], ".2f"),
            number(1000 * times[learner], ".2f"),
            *(count(statistics.ranks(slopes)[learner]) for slopes in (their_times, times)),
        ]
        for learner, stand_in in _STAND_IN.items()
    ]
    notes = []
    for what, theirs, measured in (("error", their_errors, errors), ("time", their_times, times)):
        correlation = spearmanr(list(theirs.values()), list(measured.values()))
        notes.append(
            f"The {what} slopes' rank correlation is {correlation.statistic:.2f} ({p_text(correlation.pvalue)})."
        )
    columns = [
        "paper's learner",
        "stand-in",
        "error slope, paper",
        "ours",
        "rank, paper",
        "ours",
        "time slope, paper",
        "ours, ms",
        "rank, paper",
        "ours",
    ]
    return [
        'Hilario and Kalousis, "Quantifying the Resilience of Inductive Classification Algorithms", measured other '
        f"implementations on 43 datasets. Ours are Weka's nearest learners on {len(ours.datasets)}, "
        "so only the order can carry over.",
        Table("resilience-paper", "Slopes under irrelevant attributes", columns, rows, notes=notes),
        claims_table(
            "resilience-claims",
            "The paper's claims",
            list(_claims(ours)),
            ["Ranks are among the ten stand-ins."],
        ),
    ]


def _claims(ours: Comparison) -> Iterator[Claim]:
    errors, times = ours.slopes("errors"), ours.slopes("seconds")
    tolerance, speed = statistics.ranks(errors), statistics.ranks(times)
    by_level = [
        statistics.ranks({n: mean_curve(c, "errors")[at] for n, c in ours.curves.items()})
        for at in range(len(ours.levels))
    ]

    def among(claim: str, ranks: dict[str, int], names: Sequence[str], low: int, high: int) -> Claim:
        measured = "; ".join(f"{_STAND_IN[name]}: rank {ranks[name]}" for name in names)
        return claim, measured, all(low <= ranks[name] <= high for name in names)

    yield among("Naive Bayes is the most tolerant", tolerance, ["Naive Bayes"], 1, 1)
    yield among("Ripper comes second", tolerance, ["Ripper"], 2, 2)
    middle = ["C5.0 tree", "C5.0 rules", "Ltree", "Linear discriminant"]
    yield among("Trees, rules and linear discriminants are in the middle (ranks 3 to 7)", tolerance, middle, 3, 7)
    yield among(
        "Networks and nearest neighbours are the most sensitive",
        tolerance,
        ["MLP", "RBF network", "IB1"],
        8,
        10,
    )
    boosted, tree = "Boosted C5.0", "C5.0 tree"
    measured = f"{errors[boosted]:.3f} against {errors[tree]:.3f}"
    yield (
        "Boosting makes a tree slightly more sensitive in error (under twice)",
        measured,
        errors[tree] < errors[boosted] < 2 * errors[tree],
    )
    measured = f"{1000 * times[boosted]:.2f} ms against {1000 * times[tree]:.2f} ms"
    yield (
        "Boosting makes a tree much more sensitive in time (over 3 times)",
        measured,
        times[boosted] > 3 * times[tree],
    )
    sizes = [mean_curve(ours.curves[name], "structure") for name in (boosted, tree, "MLP")]
    shares = [member / single for member, single in zip(sizes[0], sizes[1], strict=True)]
    measured = f"{min(shares):.2f} to {max(shares):.2f} times a single tree's nodes"
    yield (
        "Boosted trees are about the size of a single one (within a quarter)",
        measured,
        all(abs(s - 1) <= 0.25 for s in shares),
    )
    measured = f"{sizes[2][0]:.1f} to {sizes[2][-1]:.1f} units. Weka sets this by formula, so it confirms nothing"
    yield "The MLP's hidden layer doubles (1.75 times or more)", measured, sizes[2][-1] >= 1.75 * sizes[2][0]
    for claim, name, low, high in (
        ("Boosted trees have the lowest error at every level", boosted, 1, 1),
        ("Naive Bayes has one of the highest errors (the last 3)", "Naive Bayes", 8, 10),
    ):
        ranks = [level[name] for level in by_level]
        yield (
            claim,
            f"ranks by level: {', '.join(map(str, ranks))}",
            all(low <= rank <= high for rank in ranks),
        )
    yield among("Ripper pays for its tolerance in time (the slower half)", speed, ["Ripper"], 6, 10)
    yield among("The networks slow down most", speed, ["MLP", "RBF network"], 9, 10)
