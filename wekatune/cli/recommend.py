from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.printing import show
from wekatune.core.errors import InputError
from wekatune.options.commands import ReadOptions, RecommendOptions
from wekatune.options.declaring import Options


def recommend(
    file: flags.File,
    options: Annotated[Options, RecommendOptions],
    output: flags.Output,
    readable: Annotated[bool, typer.Option("--readable", help="Keep to models that a person can read.")] = False,
    profiles: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also rank the learners that were profiled into this folder.")
    ] = None,
) -> None:
    """Predict in seconds which learners suit a dataset, and say why."""
    from wekatune.cli.inputs import load_one_dataset
    from wekatune.report.resilience.advice import advice_blocks, advice_rows
    from wekatune.resilience.advice import advise
    from wekatune.resilience.profile import load_profiles
    from wekatune.resilience.track_record import track_records

    profiled = track_records(load_profiles(profiles)) if profiles else []
    if profiles and not profiled:
        raise InputError(f"{profiles}: there are no profiles here. Run `wekatune profile` with this --out first.")
    split = load_one_dataset(file, options)
    advice = advise(split.train, profiled, readable=readable)
    if not advice.candidates:
        raise InputError(f"{file}: no profiled learner suits it. Profile more learners, or drop --readable.")
    data_words: list[str | Path] = [file, *options.as_flags(ReadOptions)]
    show(output.format, advice_rows(advice), lambda: advice_blocks(split.name, advice, data_words))
