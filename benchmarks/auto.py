"""`auto` beside `l5`: mean ratio and time."""

import pandas as pd

from benchmarks.measure import SUITE, full_search, tune
from wekatune.data.batch import for_each
from wekatune.data.splits import find_sources
from wekatune.report.ratios import Summary
from wekatune.runs.resources import Resources
from wekatune.runs.runner import complete
from wekatune.study.planning import Request, plan_tuning
from wekatune.study.scoring import score_split


def on_evaluation_suite(method: str) -> dict[str, float]:
    """The CPU time that the tasks took. The study's store saves running them again."""
    plan, sources = plan_tuning(Request(method=method)), find_sources([SUITE.with_name("eval")])
    with Resources(out=SUITE.parents[1] / "reports/study").runner() as runner:
        scored, _ = complete(for_each(sources, lambda split: score_split(runner, split, plan)))
    mean = Summary.of([each.result for each in scored], "tuned").mean
    return {f"{method}, mean ratio": mean, f"{method}, s": runner.cpu_seconds}


def run() -> pd.DataFrame:
    rows = {}
    for seed in (1, 2, 3):
        runs = {"auto": tune(SUITE, "--seed", seed, "--method", "auto"), "l5": full_search(seed)[0]}
        rows[f"development, seed {seed}"] = {
            f"{method}, {name}": figure
            for method, run in runs.items()
            for name, figure in (("mean ratio", run.table.tuned_ratio.mean()), ("s", run.seconds))
        }
    rows["development, mean"] = pd.DataFrame(rows).mean(axis=1).to_dict()
    rows["evaluation (CPU seconds)"] = on_evaluation_suite("auto") | on_evaluation_suite("l5")
    return pd.DataFrame(rows).T.round(3)
