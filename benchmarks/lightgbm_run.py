"""Adds LightGBM at its defaults to an output folder, on the splits of its RandomForest runs.

python -m benchmarks.lightgbm_run reports/study
"""

import sys
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from msgspec.structs import replace

from wekatune.data.splits import Split, find_sources, load
from wekatune.dataset import Dataset
from wekatune.search.choice import Trial
from wekatune.search.method import VERSION, Method
from wekatune.study.records import Result, load_runs, save_run

NAME = "LightGBM"


def frame(dataset: Dataset) -> pd.DataFrame:
    columns = {}
    for at in dataset.features:
        values, labels = dataset.values[:, at], dataset.attributes[at].labels
        codes = np.nan_to_num(values, nan=-1).astype(int)
        columns[f"x{at}"] = pd.Categorical.from_codes(codes, range(len(labels))) if labels else values
    return pd.DataFrame(columns)


def rescored(result: Result, split: Split) -> Result:
    assert result.checksums == [split.train.digest, split.test.digest]
    fitted = lightgbm.LGBMClassifier(verbose=-1, n_jobs=1).fit(frame(split.train), split.train.classes.astype(int))
    confusion = np.zeros((len(split.labels), len(split.labels)))
    np.add.at(confusion, (split.actual.astype(int), fitted.predict(frame(split.test))), 1)
    wrong = float(confusion.sum() - confusion.trace())
    return replace(
        result,
        wrong=result.wrong | {"tuned": wrong},
        test_score=wrong / result.scored,
        confusion=confusion.tolist(),
        learner=f"{NAME} {lightgbm.__version__}",
        best=Trial({}),
        trials=[],
    )


def main(out: Path) -> None:
    splits = {source.name: load(source) for source in find_sources([Path("arff/dev"), Path("arff/eval")])}
    forests = [run for run in load_runs(out) if run.name == "RandomForest"]
    for run in forests:
        own = replace(
            run,
            name=NAME,
            title=NAME,
            finished=forests[-1].finished + 0.001,  # listed after the runs it builds on, and never the page's lead
            plan=replace(run.plan, method=Method(VERSION, NAME, learner=NAME)),
            provenance=replace(run.provenance, command=f"python -m benchmarks.lightgbm_run {out}"),
            results=[rescored(result, splits[result.dataset]) for result in run.results],
        )
        save_run(out, own)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
