"""Runs a plan over datasets, and records the run."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from wekatune.backends.weka import learners
from wekatune.core.folder import OutputFolder
from wekatune.core.notices import collected_warnings, log, no_effect
from wekatune.data.batch import for_each
from wekatune.data.splits import Source, Split
from wekatune.execution.provenance import provenance
from wekatune.execution.resources import Resources
from wekatune.execution.runner import complete
from wekatune.experiment.archive import load_runs, save_run
from wekatune.experiment.artefacts import save_folds, save_model
from wekatune.experiment.comparing import compare_on_dataset
from wekatune.experiment.fitting import Fitter
from wekatune.experiment.insight import with_insight
from wekatune.experiment.outside import Outsider
from wekatune.experiment.run import VERSION, Command, Plan, Result, Run
from wekatune.experiment.tuning import Tuned, tune_dataset
from wekatune.search.choice import State
from wekatune.search.method import Method

Recognise = Callable[[Split], str | None]
"""Gives a dataset's name in a published collection."""
_REFUSALS_SHOWN = 3  # tables/trials-*.csv has them all


@dataclass
class Finished:
    """A run, and by dataset what `tune` and `evaluate` have besides."""

    run: Run
    tuned: dict[str, Tuned] = field(default_factory=dict)
    saved: dict[str, Path] = field(default_factory=dict)


def run_plan(
    command: Command,
    sources: Sequence[Source],
    plan: Plan,
    resources: Resources,
    recognise: Recognise,
    outsiders: Mapping[str, Outsider] | None = None,
) -> Finished:
    _note_unused_parts(command, sources, plan)
    files = [part for source in sources for part in (source.train, source.test) if isinstance(part, Path)]
    out = OutputFolder(resources.out, files) if resources.out else None
    if out:
        load_runs(out.path)  # so that a damaged record is refused before any work
    tuned, saved = {}, {}
    with collected_warnings() as warnings, resources.runner() as runner:

        async def score(split: Split) -> Result:
            for contender in plan.contenders:
                _warn_of_shifted_columns(contender, split)
            if command == "compare":  # its costs only score, and the training times that it gives are Weka's
                fitter = Fitter(runner, replace(plan.rules, costs=None, engine="staged"), split.name, outsiders or {})
                compared = await compare_on_dataset(fitter, split, plan)
                if out:
                    save_folds(out, compared.cut)
                return replace(compared.result, known_as=recognise(split))
            tuned[split.name] = await tune_dataset(Fitter(runner, plan.rules, split.name, outsiders or {}), split, plan)
            if len(sources) == 1:
                tuned[split.name] = await with_insight(runner, tuned[split.name])
            if out and not plan.method.is_outside:
                saved[split.name] = save_model(out, tuned[split.name])
            return replace(tuned[split.name].result, known_as=recognise(split))

        results, failures = complete(for_each(sources, score, keep_text=any(c.reads_text for c in plan.contenders)))
        run = Run(VERSION, command, *_names(command, plan), time.time(), plan, provenance(), results, failures)
        _warn_of_data(run)
        _warn_of_skipped_work(run)
    run = replace(run, warnings=list(dict.fromkeys(warnings)), backends=runner.progress.backends)
    if out and results:
        run = save_run(out.path, run)
    return Finished(run, tuned, saved)


def _names(command: Command, plan: Plan) -> tuple[str, str]:
    """For files, and for headings."""
    if command == "compare":
        return "comparison", "Comparison"
    method = plan.method
    suffixes = {
        "race": plan.rules.race,
        "cost": plan.rules.costs,
        "reshuffled": plan.reshuffle is not None,
        "calibrated": plan.calibrate,
    }
    for suffix in filter(suffixes.get, suffixes):
        method = method.renamed(suffix)
    return method.name, method.heading


def _note_unused_parts(command: Command, sources: Sequence[Source], plan: Plan) -> None:
    in_parts = any(source.test is not None for source in sources)
    if command == "compare" and in_parts:
        log.info("Training and test parts are joined, and cross-validated as one dataset.")
    elif plan.resampling and in_parts:
        no_effect("The test part", "--outer-folds cross-validates the training part")
    if plan.reshuffle is not None and not in_parts:
        no_effect("--reshuffle", "there is no test part to join; --seed draws other held-out rows")


def _warn_of_shifted_columns(method: Method, split: Split) -> None:
    """Weka counts only the columns that it gets."""
    given, kept = split.schema.columns, [each.name for each in split.schema.fields]
    numbers = learners.column_numbers(method.parsed_learner()) if method.learner else []
    if shifted := [n for n in numbers if n <= len(kept) and kept[n - 1] != given[n - 1]]:
        log.warning(
            "%s: the column numbers in %s do not count those left out (%s), so %s.",
            *(split.name, method.heading, ", ".join(split.schema.left_out)),
            ", ".join(f"{number} means {kept[number - 1]}" for number in shifted),
        )


def _warn_of_data(run: Run) -> None:
    if skewed := [result.dataset for result in run.results if result.classes_differ]:
        log.warning(
            "The test part's classes differ sharply from the training part's in %s. Errors there may reflect "
            "a sorted file; --reshuffle 42 shuffles and splits again.",
            ", ".join(skewed),
        )
    if twinned := [f"{each.twin_share:.0%} in {each.dataset}" for each in run.results if each.twin_share]:
        log.warning(
            "Many test rows have an exact twin among the training rows (%s). If these are repeats of one case, the "
            "scores are too good: remove them, or name the column that identifies a case in --group.",
            ", ".join(twinned),
        )


def _warn_of_skipped_work(run: Run) -> None:
    skipped: dict[str, dict[str, None]] = defaultdict(dict)
    for result in run.results:
        for trial in result.search.trials if result.search else ():
            if trial.refusal and trial.state is State.REFUSED:
                setting = " ".join(f"{path}={value}" for path, value in trial.setting.items())
                skipped[trial.refusal][trial.setting["member"] if run.plan.method.members else setting] = None
        for contender, entry in zip(run.plan.contenders, result.entries, strict=False):
            if entry.refusal:
                log.warning("%s has no score on %s: %s", contender.heading, result.dataset, entry.refusal)
    for refusal, (first, *others) in list(skipped.items())[:_REFUSALS_SHOWN]:
        log.warning("Skipped %s%s: %s", first, f" and {len(others)} more" if others else "", refusal)
    if partial := [result.dataset for result in run.results if result.partial]:
        log.warning(
            "Time ran out, so the search is partial for %s. Repeat with more time to go on.", ", ".join(partial)
        )
