import shutil

import pytest

from tests.support import STUDY
from wekatune.papers.page import write_report


@pytest.fixture(scope="session")
def remade_study(tmp_path_factory):
    """The committed study's records, with everything that `report` makes of them."""
    out = tmp_path_factory.mktemp("study")
    for folder in ("runs", "profiles"):
        shutil.copytree(STUDY / folder, out / folder)
    write_report(out, every_form=True)
    return out
