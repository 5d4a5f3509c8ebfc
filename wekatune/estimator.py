"""A scikit-learn classifier that tunes a Weka learner as it fits."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import check_cv
from sklearn.utils.validation import check_is_fitted, validate_data

from wekatune.core.dataset import Dataset, Floats
from wekatune.core.documents import check_version
from wekatune.core.files import write
from wekatune.core.learner import Learner
from wekatune.core.notices import with_keywords
from wekatune.data import arrays
from wekatune.data.inference import infer_schema
from wekatune.data.schema import Schema
from wekatune.data.splits import positive_class
from wekatune.data.table import Table, as_pandas, is_frame
from wekatune.execution.event_loop import complete
from wekatune.execution.machine import usable_cores
from wekatune.execution.resources import open_runner
from wekatune.metrics.measure import Metric
from wekatune.metrics.registry import METRICS
from wekatune.model import file as model_file
from wekatune.model.build import ModelBuilder
from wekatune.model.model import Model
from wekatune.options.commands import EstimatorOptions
from wekatune.options.declaring import Options, declarations
from wekatune.options.groups import (
    Axis,
    DecisionOptions,
    Dialect,
    MethodOptions,
    Resources,
    Roles,
    SearchOptions,
)
from wekatune.resampling import GivenFolds
from wekatune.search.choice import Choice
from wekatune.search.compose import check_search, compose, default_method
from wekatune.search.context import SearchContext
from wekatune.search.grid.axes import as_python_value

PICKLE_VERSION = 2
"""Versions 0.1 and 0.2 wrote none, and their pickles count as version 1."""
_TYPE_OF_LABELS: dict[str, Any] = {"b": "bool", "i": "int", "u": "int", "f": "float"}  # by NumPy's kind of dtype
_models_in_java: WeakKeyDictionary[Any, tuple[bytes, Model]] = WeakKeyDictionary()
"""Each estimator's model, with the bytes that it came from. scikit-learn forbids `predict` to change an estimator."""


@dataclass(frozen=True)
class _Parameters(EstimatorOptions):
    """The options that the estimator shares with `tune`, and those that scikit-learn has names of its own for."""

    learner: str | None = None
    grid: Mapping[str, Axis] | None = None
    n_jobs: int | None = field(default=None, kw_only=True)
    cv: Any = field(default=None, kw_only=True)


class WekaTuneClassifier(ClassifierMixin, BaseEstimator):
    """Finds a model by cross-validation, then refits it on all rows. By default that is `auto`, a vote of learners.

    Parameters
    ----------
    {shared parameters}
    n_jobs : Threads. None and -1 use every core.
    cv : A scikit-learn splitter, or pairs of training and test positions, in place of `folds`.

    Lists and dicts take the place of commas: grid={"P": "10:100:10", "base.C": [0.1, 0.25]}. A cost matrix has
    the order of `classes_`.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_ : As everywhere in scikit-learn.
    best_params_ : The chosen setting; for "auto", each member's votes.
    best_score_ : Its score in the search, negated where lower is better, as in `cv_results_`.
    feature_importances_ : Permutation importances, on the unseen rows of one fold.
    positive_class_ : The class of interest: `positive`, or else the rarer of two. Among more there may be none.
    threshold_ : The probability of that class from which it is the answer, or None if no such threshold decides.
    best_learner_ : The chosen learner, as Weka's command line takes it, unless it has members that Weka did not train.
    cv_results_ : Lists by column, ready for `pandas.DataFrame`. They chose the setting, so they flatter it.
    partial_ : Whether `time_limit` cut the search short.
    """

    # It only stores each argument, as scikit-learn wants. The estimator itself is no dataclass, since Dask would
    # rebuild one from its fields, and so lose the fit.
    __init__ = _Parameters.__init__
    __init__.__qualname__ = "WekaTuneClassifier"  # as Python names it when it refuses an argument

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Rows that agree in `groups` stay on one side of each of the search's folds."""
        options = self._options()
        search = options.part(SearchOptions)
        method = compose(options.part(MethodOptions), default_method(options, for_one_table=True))
        check_search(method, search, options)

        table = self._table(X, options.part(Dialect), reset=True)
        table, classes, class_name = arrays.with_target(table, y, sample_weight)
        roles = replace(options.part(Roles), class_name=class_name)
        schema = _with_type_of_labels(infer_schema(table, roles, keep_text=method.text_to_keep, chosen=True), classes)
        dataset = schema.encode(table)
        dataset = replace(dataset, positive=positive_class(dataset, roles.positive))
        if groups is not None:
            dataset = replace(dataset, groups=arrays.group_numbers(groups, len(dataset)))

        with open_runner(replace(options.part(Resources), jobs=self._jobs())) as runner:
            context = SearchContext(runner, search, self._given_folds(X, dataset, groups))
            builder = ModelBuilder(context, method, options.part(DecisionOptions), schema)
            trained, model = complete(builder.build_on_all_rows(dataset))

        self._set_model(model_file.to_bytes(model), classes, is_loaded=False)
        choice = trained.fit.choice
        self.best_params_ = choice.votes or _python_values(choice.best.setting)
        self.best_learner_ = str(choice.learner)
        self.best_score_ = -choice.best.loss(builder.metric)
        self.cv_results_ = _cv_results(choice, builder.metric)
        self.partial_ = choice.partial
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        model = self._model_in_java()
        return np.asarray(self._probabilities(model, X)[:, self._label_order])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        model = self._model_in_java()
        labels = model.labels(self._probabilities(model, X)).clip(min=0)  # scikit-learn knows no unclassified rows
        return np.asarray(self._classes_in_models_order()[labels])

    @property
    def feature_importances_(self) -> Floats:
        importance = self._model_in_java().metadata.importance
        if not importance:
            raise AttributeError("Importances were not measured for this model; `wekatune explain` does that.")
        return np.array([importance.get(name, 0.0) for name in self._feature_names()])

    @property
    def positive_class_(self) -> Any:
        positive = self._model_in_java().metadata.positive
        return None if positive is None else self._classes_in_models_order()[positive]

    @property
    def threshold_(self) -> float | None:
        metadata = self._model_in_java().metadata
        if metadata.positive is None and len(self.classes_) != 2:
            return None
        return metadata.decision.threshold(metadata.positive or 0, len(self.classes_))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .model file for `wekatune predict` and for plain Weka."""
        check_is_fitted(self, "classes_")
        write(Path(path), self._model)
        model_file.warn_if_unloadable(self._model, Path(path))

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_pickle_version": PICKLE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("_pickle_version", 1)
        check_version(version, PICKLE_VERSION, "The pickled estimator")
        if version == 1 and "_model" in state:  # wekatune 0.1 could not load a model file as an estimator
            state = {"_label_order": slice(None), "_loaded": False} | state
        if version == 1 and not any(state.get(name) for name in ("method", "learner", "grid")):
            state["method"] = "l5"  # which was the default then
        super().__setstate__(vars(_Parameters()) | state)  # a parameter that it did not have yet takes its default

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _options(self) -> Options:
        """A parameter that is at its default counts as not given, and so draws no warning."""
        defaults = vars(EstimatorOptions())
        given = {name: value for name, value in self.get_params(deep=False).items() if name in defaults}
        if isinstance(self._splitter(), Integral):
            given["folds"] = self._splitter()
        elif hasattr(given["folds"], "split"):
            del given["folds"]
        changed = {name: value for name, value in given.items() if repr(value) != repr(defaults[name])}
        return Options(EstimatorOptions, changed)

    def _splitter(self) -> Any:
        """`cv`, or a splitter that was given as `folds`."""
        parameters = self.get_params(deep=False)
        return parameters["folds"] if hasattr(parameters["folds"], "split") else parameters["cv"]

    def _given_folds(self, X: Any, dataset: Dataset, groups: ArrayLike | None) -> GivenFolds | None:
        splitter = self._splitter()
        if splitter is None or isinstance(splitter, Integral):
            return None
        folds = check_cv(splitter).split(X, dataset.classes.astype(int), groups)
        return GivenFolds([(np.asarray(train), np.asarray(test)) for train, test in folds])

    def _jobs(self) -> int | None:
        """As in scikit-learn, -1 is every core, -2 all but one, and so on."""
        jobs = self.get_params(deep=False)["n_jobs"]
        if isinstance(jobs, Integral) and int(jobs) < 0:
            jobs = max(usable_cores() + 1 + int(jobs), 1)
        return Options(Resources, {"jobs": jobs}).part(Resources).jobs

    def _set_model(self, content: bytes, labels: NDArray[Any], *, is_loaded: bool) -> None:
        """`labels` are in the model's order, and `classes_` is sorted."""
        self._model = content  # bytes, so that pickling needs no Java
        self._label_order = np.argsort(labels)
        self._loaded = is_loaded
        self.classes_ = labels[self._label_order]

    def _classes_in_models_order(self) -> NDArray[Any]:
        classes = np.empty_like(self.classes_)
        classes[self._label_order] = self.classes_
        return classes

    def _model_in_java(self) -> Model:
        """The model is kept between calls, unless predicting changes it."""
        check_is_fitted(self, "classes_")
        content, model = _models_in_java.get(self, (None, None))
        if model is None or content is not self._model:
            model = model_file.from_bytes(self._model, trusted=True)
            if model.predictor.is_stateless:
                _models_in_java[self] = self._model, model
        return model

    def _probabilities(self, model: Model, X: ArrayLike) -> Floats:
        return model.probabilities(model.schema.encode(self._table(X, Dialect(), reset=False)))

    def _table(self, X: Any, dialect: Dialect, *, reset: bool) -> Table:
        """As in scikit-learn, `reset` records X's columns. Otherwise they are checked against that record."""
        if not (is_frame(X) and hasattr(X, "columns")):
            X = validate_data(self, X, reset=reset, dtype=None, accept_sparse="csr", ensure_all_finite="allow-nan")
            return arrays.table_of_array(X, self._feature_names(), dialect)
        frame = as_pandas(X)
        if not reset and self._loaded:  # a loaded model reads new rows as `wekatune predict` does
            return Table(arrays.SOURCE, frame, dialect)
        if not reset and hasattr(self, "feature_names_in_") and set(self.feature_names_in_) == set(frame.columns):
            frame = frame[self.feature_names_in_]
        validate_data(self, frame, reset=reset, skip_check_array=True)
        return Table(arrays.SOURCE, frame.set_axis(self._feature_names(), axis=1), dialect)

    def _feature_names(self) -> list[str]:
        if hasattr(self, "feature_names_in_"):
            return list(self.feature_names_in_)
        return [f"x{position}" for position in range(self.n_features_in_)]


def load(path: str | PathLike[str]) -> WekaTuneClassifier:
    """A saved .model file as a fitted estimator. Load only files whose source you trust."""
    content = model_file.read_bytes(Path(path))
    model = model_file.from_bytes(content, path)
    metadata = model.metadata
    target = model.schema.target
    labels = np.array([target.typed(label) for label in target.labels])

    estimator = WekaTuneClassifier().set_params(**_parameters_of(model, labels))
    estimator._set_model(content, labels, is_loaded=True)
    features = [field.name for field in model.schema.fields if field is not target]
    estimator.feature_names_in_ = np.array(features, dtype=object)
    estimator.n_features_in_ = len(features)
    estimator.best_learner_ = metadata.learner
    if metadata.search_score is not None:
        estimator.best_score_ = -model.metric.loss(metadata.search_score)
    return estimator  # type: ignore[no-any-return]


def _parameters_of(model: Model, labels: NDArray[Any]) -> dict[str, Any]:
    """The parameters that would fit such a model again."""
    metadata = model.metadata
    parameters: dict[str, Any] = {"learner": metadata.learner or None, "calibrate": bool(metadata.decision.calibration)}
    if not Learner(metadata.learner).is_wekas:  # only a blend's search gives such members
        parameters |= {"learner": None, "method": "auto"}
    if rule := metadata.decision.rule:
        parameters["threshold"] = "auto" if rule.threshold is None else rule.threshold
    if metadata.positive is not None:
        parameters["positive"] = labels[metadata.positive].item()
    if metadata.costs:
        order = np.argsort(labels)
        parameters["cost_matrix"] = np.array(metadata.costs)[np.ix_(order, order)].tolist()
    else:
        parameters["metric"] = metadata.metric
    return parameters


def _with_type_of_labels(schema: Schema, classes: NDArray[Any]) -> Schema:
    """So that a saved model gives back labels of the type that y had."""
    *features, target = schema.fields
    return replace(schema, fields=(*features, replace(target, holds=_TYPE_OF_LABELS.get(classes.dtype.kind, "str"))))


def _python_values(setting: dict[str, str]) -> dict[str, object]:
    switches = {"on": True, "off": False}
    return {path: switches.get(value, as_python_value(value)) for path, value in setting.items()}


def _cv_results(choice: Choice, metric: Metric) -> dict[str, list[Any]]:
    trials = choice.trials or [choice.best]  # the stock engine tells only of the best
    settings = [_python_values(trial.setting) for trial in trials]
    losses = [trial.loss(metric) if trial.complete else np.inf for trial in trials]
    return {
        "params": settings,
        **{f"param_{path}": [setting.get(path) for setting in settings] for path in settings[0]},
        "cv_error": [trial.error for trial in trials],
        "mean_test_score": [-loss if loss < np.inf else np.nan for loss in losses],
        "rank_test_score": rankdata(losses, "min").tolist(),
    }


def _document_shared_parameters(docstring: str) -> str:
    entries = []
    for name, declared in declarations(EstimatorOptions).items():
        entry = f"{name} : {with_keywords(declared.help)}".replace("{metrics}", ", ".join(METRICS))
        entries.append(textwrap.fill(entry, 110, subsequent_indent=" " * 8))
    return docstring.replace("{shared parameters}", "\n    ".join(entries))


WekaTuneClassifier.__doc__ = _document_shared_parameters(WekaTuneClassifier.__doc__ or "")
