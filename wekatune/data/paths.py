"""Finds data files in a folder, and tells from their names which dataset and which part they hold."""

import re
from pathlib import Path

from wekatune.core.errors import InputError

_SUFFIXES = (".arff", ".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".arff.gz", ".csv.gz", ".tsv.gz")
_ANY_SUFFIX = re.compile(r"(\.\w{1,4}|\.parquet)?(\.gz)?$", re.IGNORECASE)


def list_data_files(path: Path) -> list[Path]:
    """List the data files directly in a folder. A path that is a file gives that file, whatever its suffix."""
    try:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Check the path.")
        if not path.is_dir():
            return [path]
        entries = sorted(path.iterdir())
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}). Check the path.") from error

    files = [entry for entry in entries if _is_data_file(entry)]
    if files:
        return files
    folders = [entry for entry in entries if entry.is_dir() and not entry.name.startswith(".")]
    remedy = f"Try a folder inside it, such as {folders[0]}." if folders else "`wekatune data fetch` gets the study's."
    raise InputError(f"{path}: no ARFF, CSV, TSV or xlsx files, nor Parquet, in this folder. {remedy}")


def _is_data_file(path: Path) -> bool:
    """Hidden files hold no data, and neither does the lock file ~$NAME.xlsx that Excel keeps beside an open one."""
    return path.name.lower().endswith(_SUFFIXES) and not path.name.startswith((".", "~$"))


def dataset_name(file: Path) -> str:
    """Name a dataset after its training file: both iris.csv and iris_train.arff.gz give iris."""
    return _stem(file).removesuffix("_train") or "train"


def find_test_file(train: Path) -> Path | None:
    """Find the NAME_test file beside a NAME_train file. One with the same suffix is preferred."""
    stem = _stem(train)
    if not stem.endswith("_train"):
        return None
    test_stem = stem.removesuffix("_train") + "_test"
    own_suffix = train.name.removeprefix(stem)
    for suffix in (own_suffix, *_SUFFIXES):
        test = train.with_name(test_stem + suffix)
        if test.exists():
            return test
    return None


def _stem(path: Path) -> str:
    """Strip a suffix such as .csv or .csv.gz. Bytes of the name that are not valid text become question marks."""
    stem = _ANY_SUFFIX.sub("", path.name) or path.name
    return stem.encode(errors="replace").decode()
