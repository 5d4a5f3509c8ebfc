"""Puts what `recommend` needs of an output folder's profiles into the package.

python scripts/ship_track_records.py reports/study
"""

import sys
from pathlib import Path

import msgspec
from msgspec.structs import replace

from wekatune.core.files import write
from wekatune.resilience.profile import load_profiles
from wekatune.resilience.track_record import SHIPPED, track_records


def main(out: Path) -> None:
    records = track_records(load_profiles(out))
    # Slopes are comparable only between learners that were profiled on all the datasets.
    most_datasets = max(len(record.errors) for record in records)
    complete_records = [replace(record, errors={}) for record in records if len(record.errors) == most_datasets]
    write(SHIPPED, msgspec.json.Encoder().encode_lines(complete_records))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
