from wekatune.cli import flags
from wekatune.cli.scoring import Searching, run_and_print, searching_options


def tune(
    paths: flags.Paths,
    output: flags.Output,
    searching: Searching,
    reading: flags.Reading,
    structure: flags.Structure,
    work: flags.Work,
) -> None:
    """Choose options by cross-validation, refit, and score against the baseline and Naive Bayes."""
    run_and_print("tune", paths, searching_options(searching, reading, structure, work), output.format)
