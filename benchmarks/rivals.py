"""CatBoost and AutoGluon. They need an older pandas, so this is a program for an environment of its own.

python rivals.py NAME FOLDER     # for each N.train.parquet and N.test.parquet, writes N.NAME.parquet
"""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd

LABEL = "(class)"


def catboost(train: pd.DataFrame, test: pd.DataFrame, cores: int) -> pd.DataFrame:
    """At its defaults."""
    from catboost import CatBoostClassifier

    words = dict.fromkeys(test.select_dtypes("category"), str)
    model = CatBoostClassifier(cat_features=list(words), thread_count=cores, verbose=False, allow_writing_files=False)
    model.fit(train.drop(columns=LABEL).astype(words), train[LABEL])
    return pd.DataFrame(model.predict_proba(test.astype(words), thread_count=cores), columns=model.classes_)


def autogluon(train: pd.DataFrame, test: pd.DataFrame, cores: int) -> pd.DataFrame:
    """Medium quality, without its networks and XGBoost."""
    from autogluon.tabular import TabularPredictor

    with tempfile.TemporaryDirectory() as folder:
        kind = "binary" if train[LABEL].nunique() == 2 else "multiclass"
        model = TabularPredictor(LABEL, kind, path=folder, verbosity=0)
        model.fit(train, presets="medium_quality", excluded_model_types=["NN_TORCH", "FASTAI", "XGB"], num_cpus=cores)
        return model.predict_proba(test)


RIVALS = {"CatBoost": catboost, "AutoGluon": autogluon}


def answer(name: str, cores: int, training: Path) -> None:
    train, test = (pd.read_parquet(str(training).replace(".train.", part)) for part in (".train.", ".test."))
    RIVALS[name](train, test, cores).rename(columns=str).to_parquet(str(training).replace(".train.", f".{name}."))


if __name__ == "__main__":
    name, folder = sys.argv[1:]
    jobs, cores = sorted(Path(folder).glob("*.train.parquet")), len(os.sched_getaffinity(0))
    if len(jobs) == 1:
        answer(name, cores, jobs[0])
    else:  # on small tables, a core for each is quicker than all cores for one after another
        os.environ["OMP_NUM_THREADS"] = "1"
        with ProcessPoolExecutor(cores) as pool:
            list(pool.map(partial(answer, name, 1), jobs))
