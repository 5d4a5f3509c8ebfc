"""Weka's package manager. Packages add classes to Weka, and live in the folder that plain Weka uses too."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from wekatune.backends.weka.jvm import Java, java, translated
from wekatune.backends.weka.learners import classes
from wekatune.core.errors import InputError, RefusedError, WekatuneError, near_match
from wekatune.core.learner import Learner

_MANAGER = "weka.core.WekaPackageManager"


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    title: str
    loaded: bool
    """False if it is switched off, or needs a package or a Weka that is not here."""


def _described(package: Java) -> Package:
    version, title = (str(package.getPackageMetaDataElement(key) or "") for key in ("Version", "Title"))
    return Package(
        str(package.getName()), version, title, _loaders().getPackageClassLoader(package.getName()) is not None
    )


def _loaders() -> Java:
    return java("weka.core.WekaPackageClassLoaderManager").getWekaPackageClassLoaderManager()


def _installed(name: str) -> Package:
    return _described(java(_MANAGER).getUnderlyingPackageManager().getInstalledPackageInfo(name))


def installed() -> list[Package]:
    with translated():
        home = Path(str(java(_MANAGER).getPackageHome()))
        return [_installed(file.parent.name) for file in sorted(home.glob("*/Description.props"))]


@cache
def versions(learner: Learner) -> str:
    """` with SMOTE 1.0.3` for each package that the learner has a class from. Nothing for plain Weka's."""
    if not _any_installed():
        return ""
    try:
        with translated():
            loaders = [_loaders().getLoaderForClass(name) for name in classes(learner)]
            used = {str(each.getPackageName()) for each in loaders if hasattr(each, "getPackageName")}
            return "".join(f" with {name} {_installed(name).version}" for name in sorted(used))
    except RefusedError:
        return " with a class that is missing"


@cache
def _any_installed() -> bool:
    return bool(installed())


def install_archive(path: Path) -> Package:
    try:
        with translated():
            name = java(_MANAGER).getPackageArchiveInfo(str(path)).getPackageMetaDataElement("PackageName")
            if name is None or Path(str(name)).name != str(name) or str(name) in ("", ".."):
                raise RefusedError("it has no plain PackageName")
            return _installed(java(_MANAGER).installPackageFromArchive(str(path)))
    except RefusedError as error:
        raise InputError(f"{path}: not a Weka package ({error}). Give a zip that holds a Description.props.") from error


def install_public(name: str) -> list[Package]:
    """The latest version that suits this Weka, after any packages that it needs. This goes online."""
    manager = java(_MANAGER)
    try:
        with translated():
            if (failure := manager.refreshCache()) is not None:
                raise failure
            known = [str(each) for each in manager.getPackageList(True) or ()]
            if name not in known:
                raise InputError(f"Weka has no package {name}, and it is no file. {near_match(name, sorted(known))}")
            if (wanted := manager.getLatestCompatibleVersion(name)) is None:
                raise InputError(f"No version of {name} suits this Weka. Choose another package.")
            needed = [
                each.getTarget() for each in manager.getAllDependenciesForPackage(wanted, java("java.util.HashMap")())
            ]
            lacking = [manager.mostRecentVersionWithRespectToConstraint(each) for each in needed if not _is_met(each)]
            for package in (*reversed(lacking), wanted):
                manager.installPackageFromRepository(package.getName(), package.getPackageMetaDataElement("Version"))
            return [_installed(package.getName()) for package in (*reversed(lacking), wanted)]
    except RefusedError as error:
        raise WekatuneError(
            f"{name}: Weka's package repository failed ({error}). Check the network, or download the package's zip "
            "and name that file."
        ) from error


def _is_met(constraint: Java) -> bool:
    package = constraint.getPackage()
    return bool(
        package.isInstalled() and constraint.checkConstraint(java(_MANAGER).getInstalledPackageInfo(package.getName()))
    )
