"""Fits CatBoost or AutoGluon. They need an older pandas, so this program runs in an environment without wekatune.

python rivals.py NAME FOLDER CORES

FOLDER has one fold's training and test rows. The probabilities and times are written there.
"""

import json
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import pandas as pd

TRAIN_FILE = "train.parquet"
TEST_FILE = "test.parquet"
PROBABILITIES_FILE = "probabilities.parquet"
TIMES_FILE = "times.json"
CLASS_COLUMN = "(class)"
_MANY_CLASSES = 15


def catboost_options(train: pd.DataFrame) -> dict[str, int]:
    """With many classes, CatBoost's default encoding of nominal columns takes over 20 minutes on a small table."""
    if train[CLASS_COLUMN].nunique() > _MANY_CLASSES:
        return {"one_hot_max_size": 255}
    return {}


def catboost_probabilities(train: pd.DataFrame, test: pd.DataFrame, cores: int) -> pd.DataFrame:
    from catboost import CatBoostClassifier

    nominal_columns = list(test.select_dtypes("category"))
    as_text = dict.fromkeys(nominal_columns, str)  # CatBoost refuses NaN in a nominal column
    model = CatBoostClassifier(
        cat_features=nominal_columns,
        thread_count=cores,
        verbose=False,
        allow_writing_files=False,
        **catboost_options(train),
    )
    model.fit(train.drop(columns=CLASS_COLUMN).astype(as_text), train[CLASS_COLUMN])
    probabilities = model.predict_proba(test.astype(as_text), thread_count=cores)
    return pd.DataFrame(probabilities, columns=model.classes_)


def autogluon_probabilities(train: pd.DataFrame, test: pd.DataFrame, cores: int) -> pd.DataFrame:
    """Bagged over five folds and chosen by log loss, without its networks and XGBoost."""
    from autogluon.tabular import TabularPredictor
    from autogluon.tabular.configs.hyperparameter_configs import get_hyperparameter_config

    models = get_hyperparameter_config("default") | {"CAT": catboost_options(train)}
    for left_out in ("NN_TORCH", "FASTAI", "XGB"):
        del models[left_out]
    problem_type = "binary" if train[CLASS_COLUMN].nunique() == 2 else "multiclass"
    with tempfile.TemporaryDirectory() as folder:
        model = TabularPredictor(CLASS_COLUMN, problem_type, eval_metric="log_loss", path=folder, verbosity=0)
        model.fit(train, hyperparameters=models, num_bag_folds=5, num_stack_levels=0, num_cpus=cores)
        return model.predict_proba(test)


_RIVALS = {"CatBoost": catboost_probabilities, "AutoGluon": autogluon_probabilities}
_LIBRARIES = {"CatBoost": ["catboost"], "AutoGluon": ["autogluon.tabular", "catboost", "lightgbm"]}


def time_fold(name: str, folder: Path, cores: int) -> None:
    for library in _LIBRARIES[name]:  # so that importing is not timed
        import_module(library)
    train = pd.read_parquet(folder / TRAIN_FILE)
    test = pd.read_parquet(folder / TEST_FILE)

    started = time.monotonic()
    cpu_at_start = time.process_time()
    probabilities = _RIVALS[name](train, test, cores)
    times = {"started": started, "ended": time.monotonic(), "cpu_seconds": time.process_time() - cpu_at_start}

    probabilities.rename(columns=str).to_parquet(folder / PROBABILITIES_FILE)
    (folder / TIMES_FILE).write_text(json.dumps(times))


if __name__ == "__main__":
    time_fold(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
