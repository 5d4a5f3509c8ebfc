from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli import flags, printing
from wekatune.cli.groups import Command, Commands, flattened
from wekatune.cli.profile import CORRUPTION_NAMES
from wekatune.core.errors import InputError, WekatuneError
from wekatune.core.notices import log, no_effect

app = typer.Typer(help="Fetch, split, describe and corrupt datasets.", cls=Commands, no_args_is_help=True)
_SUITES = Path("arff")
_STUDY_SEED = 42


@app.command(cls=Command)
@flattened
def fetch(
    messages: flags.Messages,
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", help="The same as --out.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder that gets dev/ and eval/.")] = _SUITES,
    base: Annotated[
        str | None, typer.Option("--from", metavar="URL|DIR", help="A mirror of the public sources.")
    ] = None,
    only: flags.Only = None,
) -> None:
    """Download the published study's 44 datasets, as training and test parts, and verify them."""
    from wekatune.papers.fetch import PUBLIC_BASE, fetch

    if folder and out != _SUITES:
        no_effect("--out", f"the folder is {folder}")
    failed = ready = 0
    for name, status in fetch(folder or out, base or PUBLIC_BASE, flags.options(only=only).only):
        if isinstance(status, WekatuneError):
            log.error("error: %s: %s", name, status)
            failed += 1
        else:
            log.info("%s: %s", name, status)
            ready += 1
    print(f"{ready} of {ready + failed} splits are in {folder or out}.")
    raise typer.Exit(1 if failed else 0)


@app.command(cls=Command)
@flattened
def split(
    file: flags.File,
    messages: flags.Messages,
    reading: flags.Reading,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for NAME_train.arff and NAME_test.arff.")
    ] = Path(),
    shuffle: Annotated[bool, typer.Option(help="Shuffle first, as for the study's evaluation suite.")] = True,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="The shuffle's seed.")] = _STUDY_SEED,
) -> None:
    """Split a table by the study's recipe: the first 33% of the rows are the test part."""
    from wekatune.data.arff_output import write_arff
    from wekatune.data.splits import load, split_by_recipe

    if seed != _STUDY_SEED and not shuffle:
        no_effect("--seed", "--no-shuffle keeps the order")
    loaded = load(flags.one_source(file, flags.options(reading)))
    targets = [_unused(out / f"{loaded.name}_{part}.arff") for part in ("train", "test")]
    for target, part in zip(targets, split_by_recipe(loaded.joined(), seed if shuffle else None), strict=True):
        write_arff(target, part, loaded.name)
        print(target)
    if loaded.train.class_index != len(loaded.train.attributes) - 1:
        log.info("The class is not the last column, so these files need --class too.")


@app.command(cls=Command)
@flattened
def show(paths: flags.Paths, output: flags.Output, reading: flags.Reading, only: flags.Only = None) -> None:
    """Print sizes, kinds of attribute, classes and missing values."""
    from wekatune.data.batch import for_each
    from wekatune.data.splits import Split, sources_for
    from wekatune.execution.runner import complete
    from wekatune.papers.catalogue import part_of_suite, recognise
    from wekatune.report.sections import datasets

    async def keep(loaded: Split) -> Split:
        return loaded

    splits, failures = complete(for_each(sources_for(paths, flags.options(reading, only=only)), keep))
    if splits:
        known = [recognise(each) for each in splits]
        title = "Table 2. The datasets" if any(known) else "The datasets"
        rows = [datasets.dataset_row(each) for each in splits]
        printing.show(output.format, rows, lambda: datasets.describe(splits, title, part_of_suite(known)))
    printing.exit_on(failures)


@app.command(cls=Command)
@flattened
def corrupt(
    file: flags.File,
    messages: flags.Messages,
    reading: flags.Reading,
    corruption: Annotated[str, typer.Option(metavar="NAME", help=f"The damage: {CORRUPTION_NAMES}.")] = "irrelevant",
    level: Annotated[int, typer.Option(min=0, max=99, metavar="PERCENT", help="How much damage, in percent.")] = 50,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Sets the damage.")] = 1,
    out: Annotated[Path | None, typer.Option(metavar="FILE|DIR", help="Default: NAME-CORRUPTION-LEVEL.arff.")] = None,
) -> None:
    """Write a corrupted copy of a dataset as ARFF. A split's two parts are joined first."""
    from wekatune.data.arff_output import write_arff
    from wekatune.data.splits import load
    from wekatune.resilience.corruptions import find_corruption

    damage, loaded = find_corruption(corruption), load(flags.one_source(file, flags.options(reading)))
    name = f"{loaded.name}-{corruption}-{level}"
    target = _unused(out if out and out.suffix and not out.is_dir() else (out or Path()) / f"{name}.arff")
    write_arff(target, damage.apply(loaded.joined(), level, seed), name)
    print(target)


def _unused(path: Path) -> Path:
    if path.exists():
        raise InputError(f"{path}: already exists. Remove it, or name another place with --out.")
    return path
