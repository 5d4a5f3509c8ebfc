"""Measures the shipped learners on a folder of datasets, and writes the table that `recommend` learns from.

python scripts/teach_recommend.py DATASETS

The shipped table took about an hour on two cores. If it is stopped, the next run goes on from the finished fits.
"""

import subprocess
import sys
from io import StringIO
from pathlib import Path

import pandas as pd

from wekatune.core.files import write
from wekatune.data.splits import find_sources, load
from wekatune.resilience.survey import KNOWN_DATASETS, survey
from wekatune.resilience.track_record import shipped_track_records
from wekatune.resilience.traits import measure_traits

OUT = Path(__file__).parents[1] / "build/advice"
CAP_SECONDS = 90
"""The RBF network does not converge on some datasets. A learner that outlasts this has no error there."""
QUICK_SECONDS = 0.4
"""Learners this quick are also tried on the sample, which teaches what such a trial says of a user's own learner."""


def cross_validated_errors(folder: Path, folds: int) -> pd.DataFrame:
    """Return each learner's error in percent, in a row for each dataset."""
    names = {record.method.name: record.name for record in shipped_track_records()}
    command = [sys.executable, "-m", "wekatune", "compare", folder, *(f"--learner={name}" for name in names)]
    command += [f"--folds={folds}", "--repeats=1", "--independent", f"--task-cap={CAP_SECONDS}"]
    printed = subprocess.run([*command, f"--out={OUT}", "--format=csv"], stdout=subprocess.PIPE, text=True, check=True)
    errors = pd.read_csv(StringIO(printed.stdout)).pivot(index="dataset", columns="contender", values="mean")
    return 100 * errors.rename(columns=names)[list(names.values())]


def surveys(folder: Path) -> pd.DataFrame:
    rows = {}
    for source in find_sources([folder]):
        dataset = load(source).joined()
        traits = measure_traits(dataset)
        quick = [record for record in shipped_track_records() if record.expected_seconds(traits) < QUICK_SECONDS]
        rows[source.name] = survey(dataset, quick).as_row()
    return pd.DataFrame(rows).T.sort_index(axis="columns")


def measure(folder: Path, folds: int = 10) -> pd.DataFrame:
    errors = pd.concat({"error": cross_validated_errors(folder, folds)}, axis="columns")
    return surveys(folder).join(errors)


if __name__ == "__main__":
    write(KNOWN_DATASETS, measure(Path(sys.argv[1])).to_csv(float_format="%.4g", lineterminator="\n"))
