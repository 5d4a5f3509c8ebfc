"""`tune`, `evaluate`, `cv` and `compare` for Python. Their keywords are declared in `options/`."""

from collections.abc import Sequence
from typing import TypeAlias, Unpack

import pandas as pd

from wekatune import workflows
from wekatune.core.errors import InputError, WekatuneError
from wekatune.core.notices import log
from wekatune.experiment.experiment_file import Experiment, contenders_in
from wekatune.experiment.record import Run
from wekatune.keywords import CompareKeywords, CvKeywords, EvaluateKeywords, File, TuneKeywords, listing_keywords
from wekatune.options.commands import CompareOptions, CvOptions, EvaluateOptions, TuneOptions
from wekatune.options.declaring import Options, check_keywords, declarations
from wekatune.options.groups import Workplace
from wekatune.papers.page import write_report
from wekatune.results import Comparison, CrossValidation, Results

Data: TypeAlias = File | Sequence[File] | pd.DataFrame | Sequence[pd.DataFrame]


@listing_keywords(TuneKeywords, TuneOptions)
def tune(data: Data, **keywords: Unpack[TuneKeywords]) -> Results:
    """Choose a method's options by cross-validation, refit, and score on unseen rows.

    `data` is a DataFrame, a file, a folder, or a list of files and folders. The keywords are the command's flags
    with underscores; `class_name` is --class, and `client` a Dask client. Nothing is written unless `out` names
    a folder. Bad input raises `InputError`, and any other failure `WekatuneError`.
    """
    options = Options(TuneOptions, keywords)
    finished = workflows.tune("tune", data, options)
    _conclude(finished.run, options)
    return Results(finished)


@listing_keywords(EvaluateKeywords, EvaluateOptions)
def evaluate(data: Data, **keywords: Unpack[EvaluateKeywords]) -> Results:
    """Like `tune`, with the method that `tune` recorded in `out`. `fixed=True` uses its best-ranked setting."""
    options = Options(EvaluateOptions, keywords)
    finished = workflows.tune("evaluate", data, options)
    _conclude(finished.run, options)
    return Results(finished)


@listing_keywords(CvKeywords, CvOptions)
def cv(data: Data, **keywords: Unpack[CvKeywords]) -> CrossValidation:
    """Cross-validate one learner or method on one table, on the folds of Weka's Explorer and with its figures.

    The rest is as for `tune`.
    """
    options = Options(CvOptions, keywords)
    finished = workflows.cv(data, options)
    _conclude(finished.run, options)
    return CrossValidation(finished)


@listing_keywords(CompareKeywords, CompareOptions)
def compare(data: Data, **keywords: Unpack[CompareKeywords]) -> Comparison:
    """Cross-validate contenders on each dataset, and test each against the first.

    `learner` and `method` each take one contender or a list, such as `["J48", "knn=IBk -K 3"]`. `outside` maps names
    to scikit-learn classifiers, or to files of predictions. `data` may also be an experiment file. The rest is as
    for `tune`.
    """
    check_keywords(keywords, ["learner", "method", *declarations(CompareOptions)])
    others = {name: value for name, value in keywords.items() if name not in ("learner", "method")}
    options = Options(CompareOptions, others)
    finished = workflows.compare(Experiment(data, contenders_in(keywords), options))
    _conclude(finished.run, options)
    return Comparison(finished)


def _conclude(run: Run, options: Options) -> None:
    """Raise if every dataset failed. Otherwise warn of those that did, and write the page."""
    if not run.results:
        kind = InputError if all(failure.bad_input for failure in run.failures) else WekatuneError
        raise kind("\n".join(failure.cause for failure in run.failures) or "There is no data. Name a file.")
    for failure in run.failures:
        log.warning("%s", failure.cause)
    if out := options.part(Workplace).out:
        write_report(out)
