from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.printing import show
from wekatune.core.errors import InputError
from wekatune.options.commands import RecommendOptions
from wekatune.options.declaring import Options


def recommend(
    file: flags.File,
    options: Annotated[Options, RecommendOptions],
    output: flags.Output,
    readable: Annotated[bool, typer.Option("--readable", help="Keep to models that a person can read.")] = False,
    profiles: Annotated[Path | None, typer.Option(metavar="DIR", help="Use this output folder's profiles.")] = None,
) -> None:
    """Measure a dataset and rank learners for it, in seconds and without fitting."""
    from wekatune.cli.inputs import load_one_dataset
    from wekatune.report.resilience.advice import advice_blocks, advice_rows
    from wekatune.resilience.advice import advise
    from wekatune.resilience.profile import load_profiles
    from wekatune.resilience.track_record import shipped_track_records, track_records
    from wekatune.resilience.traits import measure_traits

    records = track_records(load_profiles(profiles)) if profiles else shipped_track_records()
    if not records:
        raise InputError(f"{profiles}: there are no profiles here. Run `wekatune profile` with this --out first.")
    split = load_one_dataset(file, options)
    traits = measure_traits(split.train)
    advice, unfit = advise(split.train, traits, records, readable=readable)
    if not advice:
        raise InputError(f"{file}: no profiled learner suits it. Profile more learners, or drop --readable.")
    show(output.format, advice_rows(advice), lambda: advice_blocks(split.name, traits, advice, unfit))
