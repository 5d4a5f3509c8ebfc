"""Landmarks: the errors of quick learners on a sample, which show what kind of learner a dataset suits."""

import asyncio
import math
from collections.abc import Sequence

from wekatune.core.dataset import Dataset, Fold, Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.execution.event_loop import complete
from wekatune.execution.resources import open_runner
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import error
from wekatune.options.groups import Resources, SearchOptions
from wekatune.resampling import CrossValidation
from wekatune.search.context import SearchContext
from wekatune.search.method import Method
from wekatune.search.tuning import fit_method

FOLDS = 3
LANDMARKS = {
    "bayes": "NaiveBayes",
    "stump": "DecisionStump",
    "tree": "J48",
    "neighbour": "IBk",
    "forest": "RandomForest -I 8",
    "linear": "Logistic -C -R 1 -M 30",  # conjugate gradients, since the default search is slow on many inputs
}


def sample_errors(sample: Dataset, methods: Sequence[Method], seconds: float | None) -> list[float | str]:
    """Each method's cross-validated error in percent, or why Weka refuses it, or NaN if time runs out first."""
    if len(sample) < FOLDS:
        return [math.nan] * len(methods)
    folds = CrossValidation(FOLDS).cut(Rows.of(sample))

    async def measure(context: SearchContext, method: Method) -> float | str:
        try:
            async with asyncio.timeout(seconds):
                return await _percent_wrong(context, method, folds)
        except RefusedError as refusal:
            return str(refusal)
        except (InputError, TimeoutError):  # the former where the sample is too small for a method's own folds
            return math.nan

    async def measure_all(context: SearchContext) -> list[float | str]:
        return await asyncio.gather(*(measure(context, method) for method in methods))

    with open_runner(Resources()) as runner:
        return complete(measure_all(SearchContext(runner, SearchOptions(engine="staged"))))


async def _percent_wrong(context: SearchContext, method: Method, folds: list[Fold]) -> float:
    fits = await asyncio.gather(*(fit_method(context, method, *fold) for fold in folds))
    probabilities = [fit.fitted.probabilities for fit in fits]
    return 100 * error(Predictions.pooled(probabilities, [test for _, test in folds]))
