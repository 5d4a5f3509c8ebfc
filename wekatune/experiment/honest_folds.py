"""Acts on a dependence between rows: keeps to it where the run is about one table, and otherwise warns of it."""

from dataclasses import replace

from wekatune.core.errors import counted
from wekatune.core.notices import log, silenced, with_value
from wekatune.data.splits import Source, Split, load
from wekatune.experiment.dependence import Finding
from wekatune.experiment.record import Dependence
from wekatune.options.groups import Structure


def keeping_to(finding: Finding, split: Split, source: Source) -> Split:
    """The split as if --group or --time had been given."""
    dependence = finding.dependence
    log.info("%s: %s, so %s", split.name, dependence.cause, _action(finding))
    if finding.candidate.blanks:
        rows = counted(finding.candidate.blanks, "row")
        log.warning("%s: %s is empty in %s, which may still flatter the scores.", split.name, dependence.column, rows)
    if finding.hides_column:
        with silenced():  # all has been said of this table
            return load(replace(source, roles=replace(source.roles, group=dependence.column)))
    structure = Structure(time=dependence.column) if dependence.kind == "time" else Structure(group=dependence.column)
    return replace(split, train=finding.candidate.imposed_on(split.train), structure=structure)


def _action(finding: Finding) -> str:
    """What is done about it, and when that would be wrong."""
    dependence = finding.dependence
    if dependence.kind == "twins":
        return "twins stay on one side of every cut. If new rows will repeat these as often, give --independent."
    if dependence.kind == "time":
        return (
            f"every model is tested on later rows, as with {_flag(dependence)}. If new rows will have dates from "
            "the same span, give --independent."
        )
    unused = ", and the model does not use that column" if finding.hides_column else ""
    return (
        f"they stay on one side of every cut{unused}, as with {_flag(dependence)}. The estimate is then for a new "
        f"{dependence.column}. If new rows will come from the same ones, give --independent."
    )


def warn_of(dependence: Dependence, dataset: str) -> None:
    remedy = "Remove the repeats." if dependence.kind == "twins" else f"Add {_flag(dependence)}."
    log.warning("%s: the scores are too good, since %s: %s. %s", dataset, dependence.cause, dependence.evidence, remedy)


def _flag(dependence: Dependence) -> str:
    return with_value(f"--{dependence.kind}", dependence.column or "")
