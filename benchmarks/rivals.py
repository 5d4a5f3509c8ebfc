"""CatBoost and AutoGluon. They need an older pandas, so this is a program for an environment of its own.

python rivals.py NAME FOLDER

For each N.train.parquet and N.test.parquet in the folder, it writes N.answers.parquet and N.times.json.
"""

import json
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path

import pandas as pd

LABEL = "(class)"
_MANY_CLASSES = 15


def catboost_options(train: pd.DataFrame) -> dict[str, int]:
    """Its defaults. But with many classes, its usual encoding of words takes over 20 minutes for a few hundred rows."""
    return {"one_hot_max_size": 255} if train[LABEL].nunique() > _MANY_CLASSES else {}


def catboost(train: pd.DataFrame, test: pd.DataFrame, cores: int) -> pd.DataFrame:
    from catboost import CatBoostClassifier

    words = dict.fromkeys(test.select_dtypes("category"), str)
    model = CatBoostClassifier(
        cat_features=list(words),
        thread_count=cores,
        verbose=False,
        allow_writing_files=False,
        **catboost_options(train),
    )
    model.fit(train.drop(columns=LABEL).astype(words), train[LABEL])
    return pd.DataFrame(model.predict_proba(test.astype(words), thread_count=cores), columns=model.classes_)


def autogluon(train: pd.DataFrame, test: pd.DataFrame, cores: int) -> pd.DataFrame:
    """Medium quality, without its networks and XGBoost."""
    from autogluon.tabular import TabularPredictor
    from autogluon.tabular.configs.hyperparameter_configs import get_hyperparameter_config

    models = get_hyperparameter_config("default") | {"CAT": catboost_options(train)}
    for left_out in ("NN_TORCH", "FASTAI", "XGB"):
        del models[left_out]
    with tempfile.TemporaryDirectory() as folder:
        kind = "binary" if train[LABEL].nunique() == 2 else "multiclass"
        model = TabularPredictor(LABEL, kind, path=folder, verbosity=0)
        model.fit(train, presets="medium_quality", hyperparameters=models, num_cpus=cores)
        return model.predict_proba(test)


RIVALS = {"CatBoost": catboost, "AutoGluon": autogluon}
_LIBRARIES = {"CatBoost": ["catboost"], "AutoGluon": ["autogluon.tabular", "catboost", "lightgbm"]}


def answer(name: str, cores: int, training: Path) -> None:
    def beside(suffix: str) -> Path:
        return training.with_name(training.name.replace("train.parquet", suffix))

    for library in _LIBRARIES[name]:  # before the clock starts
        import_module(library)
    train, test = pd.read_parquet(training), pd.read_parquet(beside("test.parquet"))
    started, used = time.monotonic(), time.process_time()
    answers = RIVALS[name](train, test, cores)
    times = {"started": started, "ended": time.monotonic(), "cpu_seconds": time.process_time() - used}
    answers.rename(columns=str).to_parquet(beside("answers.parquet"))
    beside("times.json").write_text(json.dumps(times))


if __name__ == "__main__":
    name, folder = sys.argv[1:]
    jobs, cores = sorted(Path(folder).glob("*.train.parquet")), len(os.sched_getaffinity(0))
    if len(jobs) == 1:
        answer(name, cores, jobs[0])
    else:  # on small tables, a core for each is quicker than all cores for one after another
        os.environ["OMP_NUM_THREADS"] = "1"
        with ProcessPoolExecutor(cores) as pool:
            list(pool.map(partial(answer, name, 1), jobs))
