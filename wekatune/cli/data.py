from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli import flags, printing
from wekatune.cli.command import Command, Commands, with_flags
from wekatune.core.errors import InputError, WekatuneError
from wekatune.core.notices import log, no_effect
from wekatune.options.commands import ApplyOptions, ReadOptions, ShowOptions
from wekatune.options.declaring import Options
from wekatune.options.groups import Dialect, Selection

app = typer.Typer(help="Fetch, split, describe, corrupt and convert datasets.", cls=Commands, no_args_is_help=True)
_SUITES = Path("arff")
_STUDY_SEED = 42


@app.command(cls=Command)
@with_flags
def fetch(
    options: Annotated[Options, Selection],
    messages: flags.Messages,
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", help="The same as --out.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder that gets dev/ and eval/.")] = _SUITES,
    base: Annotated[
        str | None, typer.Option("--from", metavar="URL|DIR", help="A mirror of the public sources.")
    ] = None,
) -> None:
    """Download the published study's 44 datasets, as training and test parts, and verify them."""
    from wekatune.papers.fetch import PUBLIC_BASE, fetch

    if folder and out != _SUITES:
        no_effect("--out", f"the folder is {folder}")
    failed = 0
    ready = 0
    for name, status in fetch(folder or out, base or PUBLIC_BASE, options.part(Selection).only):
        if isinstance(status, WekatuneError):
            log.error("error: %s: %s", name, status)
            failed += 1
        else:
            log.info("%s: %s", name, status)
            ready += 1
    print(f"{ready} of {ready + failed} splits are in {folder or out}.")
    raise typer.Exit(1 if failed else 0)


@app.command(cls=Command)
@with_flags
def split(
    file: flags.File,
    messages: flags.Messages,
    options: Annotated[Options, ReadOptions],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for NAME_train.arff and NAME_test.arff.")
    ] = Path(),
    shuffle: Annotated[bool, typer.Option(help="Shuffle first, as for the study's evaluation suite.")] = True,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="The shuffle's seed.")] = _STUDY_SEED,
) -> None:
    """Split a table by the study's recipe: the first 33% of the rows are the test part."""
    from wekatune.cli.inputs import load_one_dataset
    from wekatune.data.arff_output import write_arff
    from wekatune.data.splits import split_by_recipe

    if seed != _STUDY_SEED and not shuffle:
        no_effect("--seed", "--no-shuffle keeps the order")
    loaded = load_one_dataset(file, options)
    targets = [_new_file(out / f"{loaded.name}_{part}.arff") for part in ("train", "test")]
    parts = split_by_recipe(loaded.joined(), seed if shuffle else None)
    for target, part in zip(targets, parts, strict=True):
        write_arff(target, part, loaded.name)
        print(target)
    if loaded.train.class_index != len(loaded.train.attributes) - 1:
        log.info("The class is not the last column, so these files need --class too.")


@app.command(cls=Command)
@with_flags
def show(paths: flags.Paths, options: Annotated[Options, ShowOptions], output: flags.Output) -> None:
    """Print sizes, kinds of attribute, classes and missing values."""
    from wekatune.data.batch import for_each
    from wekatune.data.splits import Split, sources_for
    from wekatune.execution.event_loop import complete
    from wekatune.papers.page import dataset_blocks
    from wekatune.report.datasets import dataset_row

    async def keep(loaded: Split) -> Split:
        return loaded

    splits, failures = complete(for_each(sources_for(paths, options), keep))
    if splits:
        printing.show(output.format, [dataset_row(split) for split in splits], lambda: dataset_blocks(splits))
    printing.exit_on_failures(failures)


@app.command(cls=Command)
@with_flags
def corrupt(
    file: flags.File,
    messages: flags.Messages,
    options: Annotated[Options, ReadOptions],
    corruption: Annotated[
        str, typer.Option(metavar="NAME", help=f"The damage: {flags.CORRUPTION_NAMES}.")
    ] = "irrelevant",
    level: Annotated[int, typer.Option(min=0, max=99, metavar="PERCENT", help="How much damage, in percent.")] = 50,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Sets the damage.")] = 1,
    out: Annotated[Path | None, typer.Option(metavar="FILE|DIR", help="Default: NAME-CORRUPTION-LEVEL.arff.")] = None,
) -> None:
    """Write a corrupted copy of a dataset as ARFF. A split's two parts are joined first."""
    from wekatune.cli.inputs import load_one_dataset
    from wekatune.data.arff_output import write_arff
    from wekatune.resilience.corruptions import find_corruption

    damage = find_corruption(corruption)
    loaded = load_one_dataset(file, options)
    name = f"{loaded.name}-{corruption}-{level}"
    out = out or Path()
    names_a_file = out.suffix and not out.is_dir()
    target = _new_file(out if names_a_file else out / f"{name}.arff")
    write_arff(target, damage.apply(loaded.joined(), level, seed), name)
    print(target)


@app.command(cls=Command)
@with_flags
def convert(
    file: flags.File,
    like: Annotated[Path, typer.Option(metavar="MODEL", help="The model that the rows are for.")],
    messages: flags.Messages,
    options: Annotated[Options, ApplyOptions],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A new .arff file. Default: NAME.arff.")] = None,
) -> None:
    """Write new rows as the ARFF that plain Weka needs to apply a saved model to them."""
    from wekatune.cli.inputs import load_model, refuse_as_output
    from wekatune.data.arff_output import write_arff_in_chunks
    from wekatune.data.paths import dataset_name
    from wekatune.data.reading import read_chunks
    from wekatune.data.schema import UnreadCells
    from wekatune.model.file import read_bytes, weka_command

    target = _new_file(out or Path(f"{dataset_name(file)}.arff"))
    refuse_as_output(target, [".arff"], inputs=[])
    schema = load_model(like, options).schema
    if not schema.columns and any(field.kind == "date" for field in schema.fields):
        raise InputError(f"{like}: Weka saved it, with a date that has a format of its own. Convert the rows in Weka.")
    unread = UnreadCells()
    chunks = (schema.encode(table, unread) for table in read_chunks(file, options.part(Dialect), schema))
    write_arff_in_chunks(target, chunks, dataset_name(file))
    unread.report(str(file))
    print(target)
    log.info("Plain Weka applies the model to it with:\n%s", weka_command(read_bytes(like), schema, like, target))


def _new_file(path: Path) -> Path:
    if path.exists():
        raise InputError(f"{path}: already exists. Remove it, or name another place with --out.")
    return path
