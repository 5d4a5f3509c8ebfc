"""Runs a plan over datasets, and records the run."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from wekatune.data.batch import for_each
from wekatune.data.splits import Source, Split
from wekatune.errors import InputError, no_effect
from wekatune.folder import OutputFolder
from wekatune.runs.provenance import provenance
from wekatune.runs.resources import Resources
from wekatune.runs.runner import complete
from wekatune.search import stock
from wekatune.study.artefacts import SavedModel, save_artefacts
from wekatune.study.records import VERSION, Plan, Run, Stage, save_run
from wekatune.study.scoring import Scored, score_split

_REFUSALS_SHOWN = 3  # tables/trials-*.csv has them all
_log = logging.getLogger(__name__)


def run_suite(
    stage: Stage, sources: Sequence[Source], plan: Plan, resources: Resources, command: str = ""
) -> tuple[Run, list[Scored], dict[str, SavedModel]]:
    _check(plan, resources)
    if plan.outer_folds and any(source.test for source in sources):
        no_effect("The test part", "--outer-folds cross-validates the training part")
    if plan.reshuffle is not None and not any(source.test for source in sources):
        no_effect("--reshuffle", "there is no test part to join; --seed draws other held-out rows")
    files = [part for source in sources for part in (source.train, source.test) if isinstance(part, Path)]
    out = OutputFolder(resources.out, files) if resources.out else None
    saved = {}
    with resources.runner() as runner:

        async def score(split: Split) -> Scored:
            scored = await score_split(runner, split, plan)
            if out:
                saved[split.name] = save_artefacts(out, scored)
            return scored

        scored, failures = complete(for_each(sources, score))
    method = plan.method
    for suffix, applies in (
        ("race", plan.rules.race),
        ("cost", plan.rules.costs),
        ("reshuffled", plan.reshuffle is not None),
    ):
        method = method.renamed(suffix) if applies else method
    results = [each.result for each in scored]
    run = Run(VERSION, stage, method.name, method.heading, time.time(), plan, provenance(command), results, failures)
    if out and results:
        run = save_run(out.path, run)
    _warn(run)
    return run, scored, saved


def _check(plan: Plan, resources: Resources) -> None:
    plan.baseline.check()
    if plan.outer_folds is not None and plan.outer_folds < 2:
        raise InputError(f"outer_folds is {plan.outer_folds}. Cross-validation needs 2 or more.")
    if plan.rules.costs and plan.method.metric != "error":
        raise InputError("A cost matrix chooses by mean cost. Drop it, or drop the metric.")
    if plan.rules.engine == "stock":
        stock.selector(plan.method, plan.rules)
        if resources.time_limit is not None:
            raise InputError("--engine stock cannot stop early. Drop --time-limit, or use --engine staged.")


def _warn(run: Run) -> None:
    if skewed := [result.dataset for result in run.results if result.classes_differ]:
        _log.warning(
            "The test part's classes differ sharply from the training part's in %s. Errors there may reflect "
            "a sorted file; --reshuffle 42 shuffles and splits again.",
            ", ".join(skewed),
        )
    skipped: dict[str, dict[str, None]] = defaultdict(dict)
    for trial in (trial for result in run.results for trial in result.trials):
        if trial.refusal:
            setting = " ".join(f"{path}={value}" for path, value in trial.setting.items())
            skipped[trial.refusal][trial.setting["member"] if run.plan.method.members else setting] = None
    for refusal, (first, *others) in list(skipped.items())[:_REFUSALS_SHOWN]:
        _log.warning("Skipped %s%s: %s", first, f" and {len(others)} more" if others else "", refusal)
    if partial := [result.dataset for result in run.results if result.partial]:
        _log.warning(
            "Time ran out, so the search is partial for %s. Repeat with more time to go on.", ", ".join(partial)
        )
