import shutil
import threading
from base64 import b64encode
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from wekatune.data.splits import find_sources, load


def digests(folder):
    splits = [load(source) for source in find_sources([folder])]
    return {each.name: (each.train.digest, each.test.digest) for each in splits}


class Unreliable(SimpleHTTPRequestHandler):
    """Fails each file once, then cuts it off once, then serves it."""

    def do_GET(self):
        self.server.asked[self.path] += 1
        if self.server.asked[self.path] == 1:
            self.send_error(503)
        else:
            super().do_GET()

    def copyfile(self, source, output):
        output.write(source.read(100 if self.server.asked[self.path] == 2 else -1))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(shared, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Unreliable, directory=shared / "study/mirror")) as running:
        running.asked = Counter()
        threading.Thread(target=running.serve_forever).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_a_folder_gives_all_44_splits_with_their_labels(cli, shared):
    done = cli("data", "fetch", "--from", shared / "study/mirror")
    assert "44 of 44" in done.out and "warning" not in done.err
    for suite in ("dev", "eval"):
        assert digests(Path("arff") / suite) == digests(shared / "study" / suite)


def test_an_unreliable_server_is_retried_and_a_second_fetch_does_nothing(cli, shared, server):
    assert "eval/haberman: fetched" in cli("data", "fetch", "here", "--from", server, "--only", "haberman").err
    expected = load(find_sources([shared / "study/eval/haberman_train.arff"])[0])
    assert digests(Path("here/eval")) == {"haberman": (expected.train.digest, expected.test.digest)}
    assert "present" in cli("data", "fetch", "here", "--from", server, "--only", "haberman").err
    assert "404" in cli("data", "fetch", "--from", f"{server}/nowhere", "--only", "zoo", code=1).err


def test_a_wrong_checksum_leaves_no_file_and_stops_no_other(cli, shared):
    for file in [*shared.glob("study/mirror/**/zoo_*"), *shared.glob("study/mirror/**/labor_*")]:
        copy = Path("mirror") / file.relative_to(shared / "study/mirror")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    next(Path("mirror").rglob("labor_test.arff")).write_text("changed")
    assert "checksum" in cli("data", "fetch", "--from", "mirror", "--only", "zoo,labor", code=1).err
    assert sorted(file.name for file in Path("arff/dev").iterdir()) == ["zoo_test.arff", "zoo_train.arff"]


def test_a_users_own_file_is_not_overwritten(cli, shared):
    Path("arff/dev").mkdir(parents=True)
    Path("arff/dev/zoo_train.arff").write_text("mine")
    assert (
        "zoo_train.arff: exists" in cli("data", "fetch", "--from", shared / "study/mirror", "--only", "zoo", code=1).err
    )
    assert Path("arff/dev/zoo_train.arff").read_text() == "mine"


class Proxy(SimpleHTTPRequestHandler):
    """Serves the mirror for any host, to those who know the password."""

    def do_GET(self):
        asked_as_proxy = self.path.startswith("http://")
        if not asked_as_proxy or self.headers["Proxy-Authorization"] != self.server.authorisation:
            self.send_error(407)
        else:
            self.path = urlsplit(self.path).path
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(("opening", "password"), [("", None), ("http://me:p%40ss@", b"me:p@ss")])
def test_a_proxy(cli, shared, monkeypatch, opening, password):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Proxy, directory=shared / "study/mirror")) as proxy:
        proxy.authorisation = password and f"Basic {b64encode(password).decode()}"
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", f"{opening}127.0.0.1:{proxy.server_port}")
        assert "1 of 1" in cli("data", "fetch", "--from", f"http://127.0.0.1:{proxy.server_port}", "--only", "zoo").out
        proxy.shutdown()
