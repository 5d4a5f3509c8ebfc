"""Lays out the study's suites from their public sources."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
import requests
import urllib3

from wekatune.core.errors import InputError, WekatuneError, near_match
from wekatune.core.files import make_folder, write
from wekatune.core.notices import silenced
from wekatune.data.arff_output import write_arff
from wekatune.data.splits import Source, load, split_by_recipe
from wekatune.papers import catalogue

PUBLIC_BASE = "https://raw.githubusercontent.com/"
_EVALUATION_SEED = 42
_RETRIES = urllib3.Retry(total=3, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))
_ATTEMPTS_AT_A_CHECKSUM = 3
_MAX_BYTES = 64 * 2**20


class UnreachableError(WekatuneError):
    """The base does not answer at all, so no other file is worth trying."""


def fetch(folder: Path, base: str, only: Sequence[str] = ()) -> Iterator[tuple[str, str | WekatuneError]]:
    """Yield each split's name, with what became of it. A split that is already right is left alone."""
    suite_of = {row["dataset"]: row["suite"] for row in catalogue.shipped_rows("splits")}
    for name in only:
        if name not in suite_of:
            raise InputError(f"--only names no dataset of the study: {name}. {near_match(name, suite_of)}")
    if not _is_web_address(base):
        base = _local_folder(base)

    for name, suite in suite_of.items():
        if only and name not in only:
            continue
        make_folder(folder / suite)
        try:
            yield f"{suite}/{name}", _fetch_split(folder / suite, suite, name, base)
        except UnreachableError:
            raise
        except WekatuneError as error:
            yield f"{suite}/{name}", error


def _is_web_address(base: str) -> bool:
    return base.startswith(("http://", "https://"))


def _local_folder(base: str) -> str:
    if base.startswith("file:"):
        base = url2pathname(urlsplit(base).path)
    if not Path(base).is_dir():
        raise InputError(f"--from {base}: neither a folder nor an http(s) address. Check it.")
    return base


@silenced()  # advice on fitting these tables is out of place, and would name scratch files
def _fetch_split(folder: Path, suite: str, name: str, base: str) -> str:
    train = folder / f"{name}_train.arff"
    test = folder / f"{name}_test.arff"
    if train.exists() and test.exists() and _recognise(train, test) == f"{suite}/{name}":
        return "present"

    train_content, test_content = _contents(name, base)
    for path, content in ((train, train_content), (test, test_content)):
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path}: exists, and is not the study's file. Move it away, then fetch again.")
    # The test part goes first: a training part without it would pass for a whole dataset.
    write(test, test_content)
    write(train, train_content)
    return "fetched"


def _contents(name: str, base: str) -> tuple[bytes, bytes]:
    """The split's training file and its test file."""
    sources = [row for row in catalogue.shipped_rows("sources") if row["dataset"] == name]
    with tempfile.TemporaryDirectory() as scratch:
        files = {}  # by role: train, test, and for some splits labels
        for source in sources:
            path = Path(scratch) / f"{source['role']}.arff"
            write(path, _verified(base, source["path"], source["sha256"]))
            files[source["role"]] = path
        if "labels" in files:
            _restore_labels(name, files)
        return files["train"].read_bytes(), files["test"].read_bytes()


def _recognise(train: Path, test: Path) -> str | None:
    try:
        return catalogue.recognise(load(Source("", train, test)))
    except InputError:
        return None


def _restore_labels(name: str, files: dict[str, Path]) -> None:
    """The published test part has a dummy class. The true ones are those of the same rows of the source."""
    test = load(Source(name, files["train"], files["test"])).test
    assert test is not None
    whole = load(Source(name, files["labels"])).train
    _, labelled = split_by_recipe(whole, _EVALUATION_SEED)
    # The two files may list the labels in different orders.
    code_in_test = np.array([test.labels.index(label) if label in test.labels else np.nan for label in labelled.labels])
    values = test.values.copy()
    values[:, test.class_index] = code_in_test[labelled.classes.astype(int)]
    write_arff(files["test"], replace(test, values=values), name)


def _verified(base: str, path: str, checksum: str) -> bytes:
    place = f"{base.rstrip('/')}/{path}"
    for _ in range(_ATTEMPTS_AT_A_CHECKSUM):
        content = _download(place) if _is_web_address(base) else _read(Path(place))
        if hashlib.sha256(content).hexdigest() == checksum:
            return content
    raise WekatuneError(f"{place}: its checksum is wrong. Try again later, or name another source with --from.")


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise WekatuneError(f"{path}: cannot read it ({error.strerror}). Check --from.") from error


def _download(url: str) -> bytes:
    try:
        with requests.Session() as session:
            session.mount(url, requests.adapters.HTTPAdapter(max_retries=_RETRIES))
            response = session.get(url, timeout=30, stream=True)
            if response.status_code != 200:
                raise WekatuneError(f"{url}: the server answered {response.status_code}. Check --from.")
            return bytes(response.raw.read(_MAX_BYTES, decode_content=True))
    except urllib3.exceptions.HTTPError:
        return b""  # cut off: the checksum fails, and it is fetched again
    except requests.exceptions.RetryError as error:
        raise WekatuneError(f"{url}: the server keeps failing. Try again later.") from error
    except (requests.RequestException, ValueError) as error:
        raise UnreachableError(
            f"{url}: no connection. Check the network and any proxy, or name a mirror or a folder with --from."
        ) from error
