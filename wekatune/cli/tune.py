from wekatune.cli import flags
from wekatune.cli.scoring import Searching, run_and_print


def tune(
    paths: flags.Paths, output: flags.Output, searching: Searching, reading: flags.Reading, work: flags.Work
) -> None:
    """Choose options by cross-validation, refit, and score against the baseline and Naive Bayes."""
    from wekatune.study.planning import plan_tuning

    sources = reading.sources(paths, searching.only, searching.test)
    run_and_print("tune", sources, plan_tuning(searching.request()), searching, work, output)
