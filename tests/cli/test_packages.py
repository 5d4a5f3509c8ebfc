"""Java loads packages as it starts, so each command is a process of its own."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support import customers, own_package, program, records


@pytest.mark.parametrize(
    ("flags", "package"),
    [
        (["--learner", "ADTree"], "alternatingDecisionTrees"),
        (["--learner", "FilteredClassifier -F SMOTE"], "SMOTE"),
        (["--learner", 'Vote -B "FilteredClassifier -F weka.filters.supervised.instance.SMOTE"'], "SMOTE"),
    ],
)
def test_a_missing_class_names_its_package(cli, flags, package):
    assert f"`wekatune packages install {package}`" in cli("tune", customers(Path("a.csv")), *flags, code=2).err


def test_a_file_that_is_no_package(cli):
    assert "not a Weka package" in cli("packages", "install", customers(Path("a.zip")), code=2).err


def test_a_zip_installs_and_its_version_is_part_of_the_key(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WEKA_HOME", str(tmp_path / "home"))
    data = customers(Path("a.csv"))
    for version in ("1.0.0", "1.0.1"):
        archive = shutil.make_archive(version, "zip", own_package(tmp_path / version, version))
        assert program("packages", "install", archive).stdout == f"Installed ownRules {version}.\n"
        log = program(
            "compare", data, "--learner", "OwnR", "--learner", "OneR", "--folds", "3", "--repeats", "1"
        ).stderr
    assert "Ran 3 tasks; 6 came from the store" in log
    [row] = records(program("packages", "list", "--format", "csv").stdout)
    assert (row["name"], row["version"], row["loaded"]) == ("ownRules", "1.0.1", "True")


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def test_a_name_installs_from_the_repository_with_what_it_needs(tmp_path, monkeypatch):
    monkeypatch.setenv("WEKA_HOME", str(tmp_path / "home"))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path)) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        for name, needs in (("ownRules", "weka (>=3.7.1), helper (>=1.0.0)"), ("helper", "weka (>=3.7.1)")):
            description = f"PackageName={name}\nVersion=1.0.0\nDepends={needs}\nPackageURL={address}/{name}.zip\n"
            for file, text in {
                "versions.txt": "1.0.0",
                "1.0.0.props": description,
                "Latest.props": description,
            }.items():
                (tmp_path / "repo" / name).mkdir(parents=True, exist_ok=True)
                (tmp_path / "repo" / name / file).write_text(text)
            (tmp_path / name).mkdir()
            (tmp_path / name / "Description.props").write_text(description)
            shutil.make_archive(tmp_path / name, "zip", tmp_path / name)
        (tmp_path / "repo/packageListWithVersion.txt").write_text("ownRules:1.0.0\nhelper:1.0.0\n")
        shutil.make_archive(tmp_path / "repo", "zip", tmp_path / "repo")
        (tmp_path / "home/props").mkdir(parents=True)
        (tmp_path / "home/props/PackageRepository.props").write_text(f"weka.core.wekaPackageRepositoryURL={address}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert (
            program("packages", "install", "ownRules").stdout == "Installed helper 1.0.0.\nInstalled ownRules 1.0.0.\n"
        )
        assert "Did you mean ownRules" in program("packages", "install", "ownrule", code=2).stderr
        (tmp_path / "repo.zip").unlink()
        assert "repository failed" in program("packages", "install", "ownRules", code=1).stderr
        server.shutdown()
