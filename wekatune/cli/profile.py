from typing import TYPE_CHECKING, Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.printing import exit_on, show, write_page
from wekatune.core.errors import InputError, WekatuneError, near_match
from wekatune.core.notices import log

if TYPE_CHECKING:
    from wekatune.search.method import Method

CORRUPTION_NAMES = "irrelevant, label-noise, attribute-noise, missing, redundant or size"


def profile(
    paths: flags.Paths,
    output: flags.Output,
    reading: flags.Reading,
    structure: flags.Structure,
    work: flags.Work,
    only: flags.Only = None,
    learner: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A Weka learner or a method. Repeatable.")
    ] = None,
    method: Annotated[list[str] | None, typer.Option(metavar="NAME|FILE", help="A method. Repeatable.")] = None,
    learners: Annotated[
        str | None, typer.Option(metavar="SET", help="A set of learners: default (five quick ones) or study (twelve).")
    ] = None,
    corruption: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help=f"The damage: {CORRUPTION_NAMES}; or all. Default: irrelevant."),
    ] = None,
    task_cap: Annotated[
        str | None, flags.work("End any fit that takes longer, and list it as missed.", metavar="TIME")
    ] = None,
    folds: flags.Folds = 10,
    seed: Annotated[int, typer.Option(metavar="N", help="Sets the folds and the damage.")] = 1,
) -> None:
    """Measure how learners' error and time grow as data gets worse."""
    from wekatune.data.splits import sources_for
    from wekatune.report.sections import resilience as shown
    from wekatune.resilience.corruptions import CORRUPTIONS, find_corruption
    from wekatune.resilience.profiling import run_profiles
    from wekatune.resilience.slopes import comparisons
    from wekatune.search.choice import Rules

    names = [name.strip() for entry in corruption or ["irrelevant"] for name in entry.split(",") if name.strip()]
    names = list(CORRUPTIONS if names == ["all"] else dict.fromkeys(names or ["irrelevant"]))
    corruptions = [find_corruption(name) for name in names]
    options = flags.options(reading, structure, work, only=only, folds=folds, seed=seed, task_cap=task_cap)
    sources, methods = sources_for(paths, options), _methods(learners, learner or [], method or [])
    with flags.resources(options) as resources:
        profiles, failures = run_profiles(sources, methods, corruptions, Rules.of(options), resources)
    for name, damage, datasets, cause in shown.missed_table(profiles).rows:
        log.warning("%s missed %s (%s): %s", name, datasets, damage, cause)
    if found := [each for name in names for each in comparisons(profiles, name)[:1]]:
        records = [record for each in found for record in shown.slope_rows(each)]
        show(output.format, records, lambda: shown.for_the_terminal(found, profiles))
        write_page(work.out)
    exit_on(failures)
    if not found:
        raise WekatuneError("No dataset was finished by every learner. Drop a learner, or raise --task-cap.")


def _methods(named_set: str | None, learners: list[str], methods: list[str]) -> list["Method"]:
    from wekatune.papers.stand_ins import LEARNER_SETS
    from wekatune.search.method import load_method, method_for, with_distinct_names

    if named_set is not None and named_set not in LEARNER_SETS:
        raise InputError(f"--learners {named_set}: no such set. {near_match(named_set, LEARNER_SETS)}")
    from_set = LEARNER_SETS[named_set or "default"] if named_set or not (learners or methods) else ()
    chosen = [*map(method_for, (*from_set, *learners)), *map(load_method, methods)]
    return with_distinct_names([each for at, each in enumerate(chosen) if each not in chosen[:at]])
