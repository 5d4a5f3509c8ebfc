"""A scikit-learn classifier that tunes a Weka learner as it fits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from msgspec.structs import asdict
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import check_cv
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from wekatune.backends.weka.arff import Declared
from wekatune.core.dataset import Floats, Rows, as_sparse
from wekatune.core.errors import InputError
from wekatune.core.files import write
from wekatune.core.metrics import Metric, find_metric
from wekatune.core.options import Axis, Options
from wekatune.data.inference import Roles, infer_schema
from wekatune.data.reading import check_file
from wekatune.data.sparse import SparseTable
from wekatune.data.splits import positive_class
from wekatune.data.table import Dialect, Table, as_pandas, is_frame
from wekatune.data.text import open_bytes
from wekatune.execution.executors import usable_cores
from wekatune.execution.resources import Resources
from wekatune.execution.runner import complete
from wekatune.model.fitting import fit_model
from wekatune.model.saved import Model, warn_if_unloadable
from wekatune.report.sections.rows import typed
from wekatune.resampling import GivenFolds, Resampling
from wekatune.search.choice import Choice, Rules
from wekatune.search.method import compose
from wekatune.search.unused import warn_of_unused

Names = str | Sequence[str] | None
_LIVE: WeakKeyDictionary[Any, tuple[bytes | None, Model | None]] = WeakKeyDictionary()
"""Each estimator's model in Java. It stands apart, since it cannot be pickled or copied."""


class _SplitterRules(Rules, frozen=True, kw_only=True):
    given: GivenFolds

    def resampling(self, most_folds: int | None = None) -> Resampling:
        return self.given


class WekaTuneClassifier(ClassifierMixin, BaseEstimator):
    """Chooses a Weka learner's options by cross-validation, then refits on all rows.

    Parameters
    ----------
    learner : a Weka classifier with its options, such as "AdaBoostM1 -Q -W J48".
    grid : values to try by option, such as {"P": "10:100:10", "base.C": [0.1, 0.25]}.
    method : a built-in method or a method file, in place of `learner`. With neither, "l5".
    metric : such as "error", "balanced-error", "f1", "auc" or "brier". By default, the method's own.
    positive : the class of interest. By default, the rarer of two.
    calibrate : make the probabilities honest, from the search's out-of-fold predictions.
    threshold : the probability from which `predict` answers the positive class; or "auto", by metric or cost.
    cost_matrix : choose by mean cost. Rows are actual and columns predicted classes, as in `classes_`.
    folds, seed : the search's cross-validation.
    cv : a scikit-learn splitter, or pairs of training and test positions, in place of those folds.
    budget : try this many settings, drawn at random.
    race : drop settings that fall behind.
    time_limit : seconds, or text such as "10m", after which the search ends with the best setting so far.
    n_jobs : threads. None and -1 use every core.
    client : a Dask client, or a scheduler's address, to run on.
    text, nominal, numeric : columns whose words become features, or that are to be read as labels or numbers.
    missing : the spellings of a missing value among text.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_ : as everywhere in scikit-learn.
    best_params_ : the chosen setting; for "auto", each member's votes.
    best_score_ : its score in the search, negated where lower is better, as in `cv_results_`.
    feature_importances_ : by how much the metric worsens on a fold's unseen rows when a column is shuffled.
    best_learner_ : the chosen learner, as Weka's command line takes it.
    cv_results_ : lists by column, ready for `pandas.DataFrame`. They chose the setting, so they flatter it.
    partial_ : whether `time_limit` cut the search short.
    """

    # For estimators that were pickled before these parameters existed.
    cv: Any = None
    text: Names = None
    nominal: Names = None
    numeric: Names = None
    missing: Names = None
    positive: Any = None
    calibrate: bool = False
    threshold: float | str | None = None
    _label_order: Any = slice(None)
    _loaded = False

    def __init__(
        self,
        learner: str | None = None,
        grid: Mapping[str, Axis] | None = None,
        *,
        method: str | Path | None = None,
        metric: str | None = None,
        cost_matrix: Sequence[Sequence[float]] | None = None,
        folds: int = 10,
        seed: int = 1,
        budget: int | None = None,
        race: bool = False,
        time_limit: float | str | None = None,
        n_jobs: int | None = None,
        client: Any = None,
        cv: Any = None,
        text: Names = None,
        nominal: Names = None,
        numeric: Names = None,
        missing: Names = None,
        positive: Any = None,
        calibrate: bool = False,
        threshold: float | str | None = None,
    ) -> None:
        self.learner = learner
        self.grid = grid
        self.method = method
        self.metric = metric
        self.cost_matrix = cost_matrix
        self.folds = folds
        self.seed = seed
        self.budget = budget
        self.race = race
        self.time_limit = time_limit
        self.n_jobs = n_jobs
        self.client = client
        self.cv = cv
        self.text = text
        self.nominal = nominal
        self.numeric = numeric
        self.missing = missing
        self.positive = positive
        self.calibrate = calibrate
        self.threshold = threshold

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Rows that agree in `groups` stay on one side of each of the search's folds."""
        options = self._options()
        method = compose(options.method, options.learner, options.grid, options.metric, options.budget)
        table, classes, name = self._labelled(self._table(X, options.part(Dialect), reset=True), y, sample_weight)
        schema = infer_schema(table, replace(options.part(Roles), class_name=name, keep_text=method.reads_text))
        holds: Any = {"b": "bool", "i": "int", "u": "int", "f": "float"}.get(classes.dtype.kind, "str")
        schema = replace(schema, fields=(*schema.fields[:-1], replace(schema.target, holds=holds)))
        dataset = schema.encode(table)
        if groups is not None:
            check_consistent_length(dataset.weights, groups)
            dataset = replace(dataset, groups=pd.factorize(column_or_1d(groups), use_na_sentinel=False)[0])
        dataset = replace(dataset, positive=positive_class(dataset, options.positive))
        train, rules = Rows.of(dataset), self._rules(options, X, dataset.classes, groups)
        warn_of_unused(method, rules, options)
        with options.part(Resources).runner() as runner:
            fitted = complete(fit_model(runner, method, train, rules, options, schema))
        choice, metric = fitted.choice, find_metric(method.metric, rules.costs)
        self.classes_, self._label_order, self._loaded = classes, slice(None), False
        self.best_params_ = choice.votes or _parameters(choice.best.setting)
        self.best_learner_ = str(choice.learner)
        self.best_score_ = -metric.loss(choice.best.score or 0)
        self.cv_results_ = _cv_results(choice, metric)
        self.partial_ = choice.partial
        self._model = fitted.model_file  # bytes, so that pickling needs no Java
        return self

    @property
    def feature_importances_(self) -> Floats:
        check_is_fitted(self, "classes_")
        if not (importance := self._live().note.importance):
            raise AttributeError("Importances were not measured for this model; `wekatune explain` does that.")
        return np.array([importance.get(name, 0.0) for name in self._names()])

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.asarray(self._probabilities(X)[1][:, self._label_order])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        model, probabilities = self._probabilities(X)
        in_wekas_order = np.empty_like(self.classes_)
        in_wekas_order[self._label_order] = self.classes_
        return np.asarray(in_wekas_order[model.labels(probabilities).clip(min=0)])

    def _probabilities(self, X: ArrayLike) -> tuple[Model, Floats]:
        check_is_fitted(self, "classes_")
        model = self._live()
        return model, model.probabilities(model.schema.encode(self._table(X, Dialect(), reset=False)))

    def _live(self) -> Model:
        """Kept between calls, unless predicting changes it."""
        content, model = _LIVE.get(self, (None, None))
        if model is None or content is not self._model:
            model = Model(self._model, trusted=True)
            if model.is_reusable:
                _LIVE[self] = self._model, model
        return model

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .model file for `wekatune predict` and for plain Weka."""
        check_is_fitted(self, "classes_")
        write(Path(path), self._model)
        warn_if_unloadable(self._model, Path(path))

    def _options(self) -> Options:
        given = self.get_params(deep=False)
        jobs, cv = given.pop("n_jobs"), given.pop("cv")
        given["jobs"] = max(usable_cores() + 1 + jobs, 1) if jobs and jobs < 0 else jobs
        folds = cv if isinstance(cv, Integral) else self.folds
        given["folds"] = None if folds == Rules().folds or hasattr(folds, "split") else folds
        return Options.of(given)

    def _rules(self, options: Options, X: Any, classes: Floats, groups: ArrayLike | None) -> Rules:
        rules, cv = Rules.of(options), self.folds if hasattr(self.folds, "split") else self.cv
        if cv is None or isinstance(cv, Integral):
            return rules
        splits = check_cv(cv).split(X, classes.astype(int), groups)
        return _SplitterRules(**asdict(rules), given=GivenFolds([(np.asarray(a), np.asarray(b)) for a, b in splits]))

    def _table(self, X: Any, dialect: Dialect, *, reset: bool) -> Table:
        if is_frame(X) and hasattr(X, "columns"):
            X, known = as_pandas(X), None if reset else getattr(self, "feature_names_in_", None)
            if self._loaded and not reset:  # it reads new rows as `wekatune predict` does
                return Table("X", X, dialect)
            if known is not None and set(known) == set(X.columns):
                X = X[known]
            validate_data(self, X, reset=reset, skip_check_array=True)
            return Table("X", X.set_axis(self._names(), axis=1), dialect)
        X = validate_data(self, X, reset=reset, dtype=None, accept_sparse="csr", ensure_all_finite="allow-nan")
        if issparse(X):
            cells = as_sparse(X).copy()
            cells.sum_duplicates()
            return SparseTable(
                "X",
                pd.DataFrame(index=range(X.shape[0])),
                dialect,
                matrix=cells,
                order=[Declared(name, "numeric") for name in self._names()],
            )
        frame = pd.DataFrame(dict(zip(self._names(), map(_numbers_if_possible, X.T), strict=True)))
        return Table(
            "X", frame, dialect, declared={name: Declared(name, "numeric") for name in frame.select_dtypes(float)}
        )

    def _names(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", [f"x{position}" for position in range(self.n_features_in_)]))

    def _labelled(self, table: Table, y: Any, sample_weight: ArrayLike | None) -> tuple[Table, NDArray[Any], str]:
        """The table with y as its last column; the classes; and that column's name."""
        if y is None:
            raise InputError("WekaTuneClassifier requires y to be passed, but the target y is None.")
        y = column_or_1d(y, warn=True)
        if pd.isna(y).any() or (y.dtype.kind == "f" and np.isinf(y).any()):
            raise InputError("y contains NaN or infinity. Leave out the rows that have no class.")
        check_classification_targets(y)
        weights = np.ones(len(table))
        if sample_weight is not None:
            weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, ensure_non_negative=True)
            if weights.ndim != 1 or not weights.any():
                raise InputError("sample_weight needs one weight a row, and not all zero.")
        check_consistent_length(table.frame, y, weights)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise InputError("y has only one class, so there is nothing to learn. Add rows of another class.")
        name = "class"
        while table.find(name):
            name += "_"
        target = pd.Categorical.from_codes(codes, [str(each) for each in classes])
        return replace(table, frame=table.frame.assign(**{name: target}), weights=weights), classes, name

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def load(path: str | PathLike[str]) -> WekaTuneClassifier:
    """A saved .model file as a fitted estimator. Load only files whose source you trust."""
    check_file(Path(path))
    with open_bytes(Path(path)) as file:
        content = file.read()
    model = Model(content, path)
    note, target = model.note, model.schema.target
    labels = np.array([target.typed(label) for label in target.labels])
    rule = note.decision.rule
    estimator = WekaTuneClassifier(
        note.learner or None,
        metric=None if note.costs else note.metric,
        calibrate=bool(note.decision.calibration),
        threshold=None if rule is None else "auto" if rule.threshold is None else rule.threshold,
        positive=None if note.positive is None else labels[note.positive].item(),
    )
    estimator._model, estimator._label_order, estimator._loaded = content, np.argsort(labels), True
    estimator.classes_, estimator.best_learner_ = np.sort(labels), note.learner
    estimator.feature_names_in_ = np.array(
        [each.name for each in model.schema.fields if each is not target], dtype=object
    )
    estimator.n_features_in_ = len(estimator.feature_names_in_)
    if note.search_score is not None:
        estimator.best_score_ = -model.metric.loss(note.search_score)
    if note.costs:
        estimator.cost_matrix = np.array(note.costs)[np.ix_(*[estimator._label_order] * 2)].tolist()
    return estimator


def _numbers_if_possible(column: NDArray[Any]) -> NDArray[Any]:
    try:
        return column.astype(np.float64)
    except ValueError:
        return column


def _parameters(setting: dict[str, str]) -> dict[str, object]:
    return {path: {"on": True, "off": False}.get(value, typed(value)) for path, value in setting.items()}


def _cv_results(choice: Choice, metric: Metric) -> dict[str, list[Any]]:
    parameters = [_parameters(trial.setting) for trial in choice.trials]
    losses = [metric.loss(trial.score or 0) if trial.complete else np.inf for trial in choice.trials]
    return {
        "params": parameters,
        **{f"param_{path}": [each.get(path) for each in parameters] for path in parameters[0]},
        "cv_error": [trial.error for trial in choice.trials],
        "mean_test_score": [-loss if loss < np.inf else np.nan for loss in losses],
        "rank_test_score": rankdata(losses, "min").tolist(),
    }
