"""Each scored row's prediction, as a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wekatune.core.dataset import Ints
from wekatune.experiment.compare_dataset import Compared
from wekatune.experiment.plan import BASELINE, METHOD, YARDSTICK
from wekatune.experiment.scoring import ScoringFolds
from wekatune.experiment.tune_dataset import Tuned
from wekatune.model.answers import renamed_apart
from wekatune.model.build import Trained


def prediction_frame(tuned: Tuned, *, typed: bool = False) -> pd.DataFrame:
    """Each test row in its file's order, with the columns that were not learnt from.

    `typed` gives the labels the type that the class had in Python, such as whole numbers.
    """
    folds = tuned.folds
    names = _label_names(folds, tuned.result.labels, typed)
    answers = _answers(folds, tuned.scored[METHOD], names)
    if tuned.result.evaluation:
        answers["fold"] = _fold_numbers(folds)["fold"]
    else:
        answers["baseline_predicted"] = names[_labels(tuned.scored[BASELINE])].tolist()
        answers["nb_predicted"] = names[_labels(tuned.scored[YARDSTICK])].tolist()
    answers |= _probabilities(folds, tuned.scored[METHOD])

    inputs = renamed_apart({name: cells[folds.test_rows] for name, cells in folds.unused_columns.items()}, answers)
    return pd.DataFrame(answers | inputs).sort_values("row", kind="stable", ignore_index=True)


def contenders_frame(compared: Compared, *, typed: bool = False) -> pd.DataFrame:
    """A row for each contender, repeat and row of the dataset."""
    folds = compared.folds
    names = _label_names(folds, compared.result.labels, typed)
    frames = []
    for contender, by_fold in compared.scored.items():
        keys = {"dataset": folds.split.name, "contender": contender, **_fold_numbers(folds)}
        frame = pd.DataFrame(keys | _answers(folds, by_fold, names) | _probabilities(folds, by_fold))
        frames.append(frame.sort_values(["repeat", "row"]))
    return pd.concat(frames, ignore_index=True)


def _label_names(folds: ScoringFolds, labels: Sequence[str], typed: bool) -> Any:
    """The last is empty, so that -1 finds it: the label of a row that has no class, or was not classified."""
    target = folds.split.schema.target
    names = [target.typed(label) if typed and label in target.labels else label for label in labels]
    return np.array([*names, ""], dtype=object)


def _answers(folds: ScoringFolds, by_fold: Sequence[Trained], names: Any) -> dict[str, Any]:
    actual = np.nan_to_num(np.concatenate(folds.actual), nan=-1).astype(int)
    predicted = _labels(by_fold)
    probabilities = np.vstack([trained.probabilities for trained in by_fold])
    return {
        "row": folds.test_rows + 1,
        "actual": names[actual].tolist(),
        "predicted": names[predicted].tolist(),
        "probability": probabilities[np.arange(len(predicted)), predicted],
    }


def _probabilities(folds: ScoringFolds, by_fold: Sequence[Trained]) -> dict[str, Any]:
    by_class = np.vstack([trained.probabilities for trained in by_fold]).T
    return {f"probability_{label}": column for label, column in zip(folds.split.train.labels, by_class, strict=True)}


def _fold_numbers(folds: ScoringFolds) -> dict[str, Ints]:
    sizes = [len(test) for _, test in folds.folds]
    repeats, numbers = zip(*folds.numbered, strict=True)
    return {"repeat": np.repeat(repeats, sizes), "fold": np.repeat(numbers, sizes)}


def _labels(by_fold: Sequence[Trained]) -> Ints:
    return np.concatenate([trained.decision.labels(trained.probabilities) for trained in by_fold])
