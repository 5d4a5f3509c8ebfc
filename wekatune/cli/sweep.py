from wekatune.cli import flags
from wekatune.cli.printing import exit_on, show, write_page


def sweep(
    paths: flags.Paths,
    output: flags.Output,
    reading: flags.Reading,
    structure: flags.Structure,
    work: flags.Work,
    only: flags.Only = None,
    method: flags.MethodName = None,
    learner: flags.LearnerText = None,
    grid: flags.GridAxes = None,
    folds: flags.Folds = 10,
    seed: flags.Seed = 1,
) -> None:
    """Vary one option at a time, and rank the options by their effect. Default: the paper's sweeps."""
    from wekatune.data.splits import sources_for
    from wekatune.experiment.sweep import axes_to_sweep, run_sweep
    from wekatune.papers.catalogue import part_of_suite, recognise
    from wekatune.papers.sweeps import papers_axes
    from wekatune.report.sections.rows import sweep_rows
    from wekatune.report.sections.sweeps import effect_table, value_table
    from wekatune.search.choice import Rules
    from wekatune.search.grid import parse_axes
    from wekatune.search.method import compose

    options = flags.options(reading, structure, work, only=only, folds=folds, seed=seed)
    sources, chosen = sources_for(paths, options), compose(method, learner)
    axes = axes_to_sweep(chosen, parse_axes(grid or []), papers_axes(chosen))
    with flags.resources(options) as resources:
        swept = run_sweep(sources, chosen, axes, Rules.of(options), resources, recognise)
    if swept.datasets:
        show(
            output.format,
            sweep_rows(swept),
            lambda: [value_table(swept), effect_table(swept, part_of_suite(swept.known_as))],
        )
        write_page(work.out)
    exit_on(swept.failures)
