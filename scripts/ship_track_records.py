"""Puts what `recommend` needs of an output folder's profiles into the package.

python scripts/ship_track_records.py reports/study
"""

import sys
from pathlib import Path

import msgspec

from wekatune.core.files import write
from wekatune.resilience.profile import load_profiles
from wekatune.resilience.track_record import SHIPPED, track_records

records = track_records(load_profiles(Path(sys.argv[1])))
most = max(len(record.errors) for record in records)
write(SHIPPED, msgspec.json.Encoder().encode_lines(record for record in records if len(record.errors) == most))
