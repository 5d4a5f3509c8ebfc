"""`--race` beside the full search: `l5` on the development suite."""

from collections.abc import Sequence
from statistics import fmean

from benchmarks.contest import Showing, enter, suite
from benchmarks.measure import DEVELOPMENT, Figures, compile_kernel
from wekatune.search.choice import Rules
from wekatune.search.method import load_method

RUNS = (("compiled", 1), ("compiled", 2), ("compiled", 3), ("staged", 1))
"""An engine and a seed. The engine changes only the time."""


def run(only: Sequence[str] = ()) -> Figures:
    compile_kernel()
    folds = list(suite(DEVELOPMENT, only).values())
    yardstick = enter(load_method("nb"), folds).errors(folds)

    def row(showing: Showing) -> dict[str, float]:
        ratio = fmean(own / nb for own, nb in zip(showing.errors(folds), yardstick, strict=True))
        refits = sum(fit.outcome.fit_seconds for fit in showing.fits)
        searches = showing.training_seconds - refits
        return {"mean ratio": ratio, **showing.times, "of which searching": searches, "refitting": refits}

    for engine, seed in RUNS:
        full = enter(load_method("l5"), folds, Rules(seed=seed, engine=engine))
        yield {"engine": engine, "seed": seed, "search": "full", **row(full)}
        raced = enter(load_method("l5"), folds, Rules(seed=seed, engine=engine, race=True))
        yield {
            "engine": engine,
            "seed": seed,
            "search": "raced",
            **row(raced),
            "speed-up": full.seconds / raced.seconds,
        }
