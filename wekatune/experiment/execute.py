"""Carries a plan out on each dataset, and records the run."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from wekatune.backends.registry import BACKENDS
from wekatune.core.errors import listed
from wekatune.core.folder import OutputFolder
from wekatune.core.notices import collected_warnings, log, no_effect
from wekatune.data.batch import Failure, for_each
from wekatune.data.column_inference import KeptText
from wekatune.data.splits import Source, Split
from wekatune.execution.event_loop import complete
from wekatune.execution.machine import provenance
from wekatune.execution.progress import Listener, Progress
from wekatune.execution.resources import open_runner
from wekatune.execution.runner import Runner
from wekatune.experiment.archive import load_runs, save_run
from wekatune.experiment.artefacts import cv_in_plain_weka, save_comparison, save_model, save_predictions
from wekatune.experiment.compare_dataset import Compared, compare_on_dataset
from wekatune.experiment.contenders import ContenderFitter
from wekatune.experiment.cv_dataset import cross_validate
from wekatune.experiment.dependence import find_dependence
from wekatune.experiment.honest_folds import keeping_to, warn_of
from wekatune.experiment.outside import Outsider
from wekatune.experiment.plan import Plan
from wekatune.experiment.record import VERSION, Command, Dependence, Result, Run
from wekatune.experiment.tune_dataset import Tuned, tune_on_dataset
from wekatune.options.groups import Resources
from wekatune.search.choice import State
from wekatune.search.context import SearchContext
from wekatune.search.grid.method import GridMethod

Recogniser = Callable[[Split], str | None]
"""Gives a dataset's name in a published collection, if it has one."""
_ON_ALL_ROWS = ("compare", "cv")
"""The commands that join a training and a test part."""
_REFUSALS_SHOWN = 3  # tables/trials-*.csv has them all


@dataclass(frozen=True)
class Finished:
    """A run, and by dataset what its record leaves out."""

    run: Run
    tuned: dict[str, Tuned]
    model_files: dict[str, Path]
    compared: dict[str, Compared]
    """Only where the predictions were asked for."""


def execute_plan(
    command: Command,
    sources: Sequence[Source],
    plan: Plan,
    resources: Resources,
    recognise: Recogniser,
    outsiders: Mapping[str, Outsider] | None = None,
    listener: Listener | None = None,
    *,
    one_table: bool = False,
    keep_predictions: bool = False,
) -> Finished:
    """With `one_table`, the folds keep to any dependence that is found between its rows."""
    _note_unused_parts(command, sources, plan)
    out = _output_folder(resources.out, sources) if resources.out else None
    sources = [replace(source, keep_text=_text_to_keep(command, plan)) for source in sources]
    with collected_warnings() as warnings, open_runner(resources, listener) as runner:
        work = _DatasetWork(
            command, plan, runner, out, recognise, outsiders or {}, sources, one_table, keep_predictions
        )
        results, failures = complete(for_each(sources, work.score))
        _warn_of_data(results)
        _warn_of_skipped_work(plan, results)
    run = _record(command, plan, results, failures, warnings, runner.progress)
    if out and results:
        run = save_run(out.path, run)
        for compared in work.compared.values():
            save_predictions(out, compared, run.name)
    return Finished(run, work.tuned, work.model_files, work.compared)


@dataclass(frozen=True)
class _DatasetWork:
    command: Command
    plan: Plan
    runner: Runner
    out: OutputFolder | None
    recognise: Recogniser
    outsiders: Mapping[str, Outsider]
    sources: Sequence[Source]
    one_table: bool
    keep_predictions: bool
    compared: dict[str, Compared] = field(default_factory=dict)
    tuned: dict[str, Tuned] = field(default_factory=dict)
    model_files: dict[str, Path] = field(default_factory=dict)

    async def score(self, split: Split) -> Result:
        known_as = self.recognise(split)
        split, dependence = await self._with_honest_folds(split)
        for contender in self.plan.contenders:
            if isinstance(contender, GridMethod):
                _warn_of_shifted_columns(contender, split)
        work = {"compare": self._compare, "cv": self._cross_validate}.get(self.command, self._tune)
        result = await work(split)
        return structs.replace(result, known_as=known_as, dependence=dependence)

    async def _with_honest_folds(self, split: Split) -> tuple[Split, Dependence | None]:
        """Only a run on one table changes its folds. Elsewhere they must stay Weka's."""
        if self.command in _ON_ALL_ROWS:
            to_cut = split.as_one_part()
        elif split.test is None:
            to_cut = split
        else:
            return split, None
        finding = None if self.plan.independent else await find_dependence(self.runner, to_cut)
        if finding is None:
            return split, None
        if not self.one_table or self.plan.search.engine == "stock":
            warn_of(finding.dependence, split.name)
            return split, None
        return keeping_to(finding, split, self.sources[0]), finding.dependence

    async def _compare(self, split: Split) -> Result:
        # Here the costs only score, and the training times that are reported must be Weka's.
        search = replace(self.plan.search, cost_matrix=None, engine="staged")
        fitter = ContenderFitter(SearchContext(self.runner, search), split.name, self.outsiders)
        _warn_of_shared_text(self.plan, split)
        compared = await compare_on_dataset(fitter, split, self.plan, keep_predictions=self.keep_predictions)
        if self.keep_predictions:
            self.compared[split.name] = compared
        if self.out is None:
            return compared.result
        return structs.replace(compared.result, in_plain_weka=save_comparison(self.out, compared))

    async def _cross_validate(self, split: Split) -> Result:
        tuned = await cross_validate(SearchContext(self.runner, self.plan.search), split, self.plan)
        self._keep(tuned)
        if self.out is None:
            return tuned.result
        return structs.replace(tuned.result, in_plain_weka=cv_in_plain_weka(self.out, tuned, self.plan))

    async def _tune(self, split: Split) -> Result:
        fitter = ContenderFitter(SearchContext(self.runner, self.plan.search), split.name, self.outsiders)
        tuned = await tune_on_dataset(fitter, split, self.plan, analyse=len(self.sources) == 1)
        self._keep(tuned)
        result = tuned.result
        if result.analysis is None or split.name not in self.model_files:
            return result
        data = self.sources[0].train if self.sources[0].test is None else self.sources[0].test
        files = {
            "model_file": str(self.model_files[split.name]),
            "data_file": str(data) if isinstance(data, Path) else "",
        }
        return structs.replace(result, analysis=structs.replace(result.analysis, **files))

    def _keep(self, tuned: Tuned) -> None:
        name = tuned.result.dataset
        self.tuned[name] = tuned
        if self.out and tuned.model:
            self.model_files[name] = save_model(self.out, tuned, tuned.model)


def _text_to_keep(command: Command, plan: Plan) -> KeptText:
    """In a comparison, no contender's figures may depend on whether `auto` is among the others."""
    if any(contender.reads_text for contender in plan.contenders):
        return "all"
    return "none" if command == "compare" else plan.method.text_to_keep


def _output_folder(path: Path, sources: Sequence[Source]) -> OutputFolder:
    inputs = [part for source in sources for part in (source.train, source.test) if isinstance(part, Path)]
    out = OutputFolder(path, inputs)
    load_runs(path)  # so that a damaged record is refused before any work
    return out


def _record(
    command: Command,
    plan: Plan,
    results: list[Result],
    failures: list[Failure],
    warnings: list[str],
    progress: Progress,
) -> Run:
    name, title = _name_and_title(command, plan)
    if command == "cv" and results:
        name = f"{results[0].dataset}-{name}"
        title = f"{title} on {results[0].dataset}"
    tasks = progress.by_backend.total() or 1
    return Run(
        version=VERSION,
        command=command,
        name=name,
        title=title,
        finished=time.time(),
        plan=plan,
        provenance=provenance(),
        results=results,
        failures=failures,
        warnings=list(dict.fromkeys(warnings)),
        backends={backend.name: progress.by_backend[backend.name] / tasks for backend in BACKENDS},
    )


def _name_and_title(command: Command, plan: Plan) -> tuple[str, str]:
    if command == "compare":
        return "comparison", "Comparison"
    method = plan.method
    if plan.search.race:
        method = method.renamed("race")
    if plan.search.cost_matrix:
        method = method.renamed("cost")
    if plan.reshuffle is not None:
        method = method.renamed("reshuffled")
    if plan.decision.calibrate:
        method = method.renamed("calibrated")
    return method.name, method.heading


def _note_unused_parts(command: Command, sources: Sequence[Source], plan: Plan) -> None:
    has_test_parts = any(source.test is not None for source in sources)
    if has_test_parts and command in _ON_ALL_ROWS:
        log.info("Training and test parts are joined, and cross-validated as one dataset.")
    elif has_test_parts and plan.resampling:
        no_effect("The test part", "--outer-folds cross-validates the training part")
    if plan.independent and (plan.structure.group or plan.structure.time):
        no_effect("--independent", "--group and --time say how the rows depend on each other")
    elif plan.independent and command not in _ON_ALL_ROWS and all(source.test is not None for source in sources):
        no_effect("--independent", "the test part is given")
    if plan.reshuffle is not None and not has_test_parts:
        no_effect("--reshuffle", "there is no test part to join; --seed draws other held-out rows")


def _warn_of_shifted_columns(method: GridMethod, split: Split) -> None:
    """Weka numbers only the columns that it gets, so leaving one out shifts those after it."""
    in_file = split.schema.columns
    in_weka = [field.name for field in split.schema.fields]
    shifted = [
        f"{number} means {in_weka[number - 1]}"
        for number in method.column_numbers
        if number <= len(in_weka) and in_weka[number - 1] != in_file[number - 1]
    ]
    if shifted:
        log.warning(
            "%s: the column numbers in %s do not count those left out (%s), so %s.",
            split.name,
            method.heading,
            ", ".join(split.schema.left_out),
            ", ".join(shifted),
        )


def _warn_of_shared_text(plan: Plan, split: Split) -> None:
    others = [contender.name for contender in plan.contenders if not contender.reads_text]
    if others and split.train.texts is not None:
        log.warning(
            "%s: the words of its texts are features for %s too, through a StringToWordVector that wekatune adds.",
            split.name,
            listed(others, most=3),
        )


def _warn_of_data(results: list[Result]) -> None:
    skewed = [result.dataset for result in results if result.classes_differ]
    if skewed:
        log.warning(
            "The test part's classes differ sharply from the training part's in %s. Errors there may reflect "
            "a sorted file; --reshuffle 42 shuffles and splits again.",
            ", ".join(skewed),
        )
    twinned = [f"{result.twin_share:.0%} in {result.dataset}" for result in results if result.twin_share]
    if twinned:
        log.warning(
            "Many test rows have an exact twin among the training rows (%s). If these are repeats of one case, the "
            "scores are too good: remove them, or name the column that identifies a case in --group.",
            ", ".join(twinned),
        )


def _warn_of_skipped_work(plan: Plan, results: list[Result]) -> None:
    for result in results:
        for contender, entry in zip(plan.contenders, result.entries, strict=False):
            if entry.refusal:
                log.warning("%s has no score on %s: %s", contender.heading, result.dataset, entry.refusal)
            elif unclassified := result.about_unclassified(entry, contender.heading):
                log.warning("%s", unclassified)
    for refusal, (first, *others) in list(_refused_trials(results).items())[:_REFUSALS_SHOWN]:
        skipped = f"{first} and {len(others)} more" if others else first
        log.warning("Skipped %s: %s", skipped, refusal)
    partial = [result.dataset for result in results if result.partial]
    if partial:
        log.warning(
            "Time ran out, so the search is partial for %s. Repeat with more time to go on.", ", ".join(partial)
        )


def _refused_trials(results: list[Result]) -> dict[str, list[str]]:
    """For each of Weka's reasons, the settings or members that it refused so."""
    names: dict[str, list[str]] = defaultdict(list)
    trials = [trial for result in results if result.search for trial in result.search.trials]
    for trial in trials:
        if trial.state is State.REFUSED and trial.refusal:
            names[trial.refusal].append(trial.name)
    return {refusal: list(dict.fromkeys(refused)) for refusal, refused in names.items()}
