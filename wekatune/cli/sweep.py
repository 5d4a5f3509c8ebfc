from wekatune.cli import flags
from wekatune.cli.printing import exit_on, show, write_page


def sweep(
    paths: flags.Paths,
    output: flags.Output,
    reading: flags.Reading,
    work: flags.Work,
    only: flags.Only = None,
    method: flags.MethodName = None,
    learner: flags.LearnerText = None,
    grid: flags.GridAxes = None,
    folds: flags.Folds = 10,
    seed: flags.Seed = 1,
) -> None:
    """Vary one option at a time, and rank the options by their effect. Default: the paper's sweeps."""
    from wekatune.report.records import sweep_records
    from wekatune.report.sweeps import effect_table, value_table
    from wekatune.search.choice import Rules
    from wekatune.search.grid import parse_axes
    from wekatune.search.method import compose
    from wekatune.study.sweep import run_sweep

    sources, axes = reading.sources(paths, only), parse_axes(grid or [])
    with work.resources() as resources:
        swept = run_sweep(sources, compose(method, learner), axes, Rules(folds, seed), resources, flags.typed_command())
    if swept.datasets:
        show(output.format, sweep_records(swept), lambda: [value_table(swept), effect_table(swept)])
        write_page(work.out)
    exit_on(swept.failures)
