"""`auto` beside `l5`: mean ratio and time."""

import pandas as pd

from benchmarks.measure import SUITE, full_search, tune
from wekatune.core.options import Options
from wekatune.data.batch import for_each
from wekatune.data.splits import find_sources
from wekatune.execution.resources import Resources
from wekatune.execution.runner import complete
from wekatune.experiment.fitting import Fitter
from wekatune.experiment.planning import plan_tuning
from wekatune.experiment.run import METHOD
from wekatune.experiment.tuning import tune_dataset
from wekatune.report.sections.ratios import Summary


def on_evaluation_suite(method: str) -> dict[str, float]:
    """The CPU time that the tasks took. The study's store saves running them again."""
    plan, sources = plan_tuning(Options(method=method)), find_sources([SUITE.with_name("eval")])
    with Resources(out=SUITE.parents[1] / "reports/study").runner() as runner:
        scored, _ = complete(
            for_each(sources, lambda split: tune_dataset(Fitter(runner, plan.rules, split.name), split, plan))
        )
    mean = Summary.of([each.result for each in scored], METHOD).mean
    return {f"{method}, mean ratio": mean, f"{method}, s": sum(each.final.training_seconds for each in scored)}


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
