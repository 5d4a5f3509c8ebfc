"""Weka's package manager. Packages add classes to Weka, and live in the folder that plain Weka uses too."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from wekatune.backends.weka.jvm import Java, java, translating_errors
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


def _describe(package: Java) -> Package:
    return Package(
        name=str(package.getName()),
        version=str(package.getPackageMetaDataElement("Version") or ""),
        title=str(package.getPackageMetaDataElement("Title") or ""),
        loaded=_loaders().getPackageClassLoader(package.getName()) is not None,
    )


def _loaders() -> Java:
    return java("weka.core.WekaPackageClassLoaderManager").getWekaPackageClassLoaderManager()


def _installed(name: str) -> Package:
    return _describe(java(_MANAGER).getUnderlyingPackageManager().getInstalledPackageInfo(name))


def installed() -> list[Package]:
    with translating_errors():
        home = Path(str(java(_MANAGER).getPackageHome()))
        return [_installed(file.parent.name) for file in sorted(home.glob("*/Description.props"))]


@cache
def versions(learner: Learner) -> str:
    """` with SMOTE 1.0.3` for each package that the learner has a class from. Nothing for plain Weka's."""
    if not _any_installed():
        return ""
    try:
        with translating_errors():
            loaders = [_loaders().getLoaderForClass(name) for name in classes(learner)]
            used = {str(loader.getPackageName()) for loader in loaders if hasattr(loader, "getPackageName")}
            return "".join(f" with {name} {_installed(name).version}" for name in sorted(used))
    except RefusedError:
        return " with a class that is missing"


@cache
def _any_installed() -> bool:
    return bool(installed())


def install_archive(path: Path) -> Package:
    try:
        with translating_errors():
            name = java(_MANAGER).getPackageArchiveInfo(str(path)).getPackageMetaDataElement("PackageName")
            if name is None or Path(str(name)).name != str(name) or str(name) in ("", ".."):
                raise RefusedError("it has no plain PackageName")
            return _installed(java(_MANAGER).installPackageFromArchive(str(path)))
    except RefusedError as error:
        raise InputError(f"{path}: not a Weka package ({error}). Give a zip that holds a Description.props.") from error


def install_public(name: str) -> list[Package]:
    """Install the latest version that suits this Weka, after any packages that it needs. This goes online."""
    manager = java(_MANAGER)
    try:
        with translating_errors():
            failure = manager.refreshCache()
            if failure is not None:
                raise failure
            known = [str(each) for each in manager.getPackageList(True) or ()]
            if name not in known:
                raise InputError(f"Weka has no package {name}, and it is no file. {near_match(name, sorted(known))}")
            wanted = manager.getLatestCompatibleVersion(name)
            if wanted is None:
                raise InputError(f"No version of {name} suits this Weka. Choose another package.")
            in_order = [*reversed(_lacking_dependencies(wanted)), wanted]
            for package in in_order:
                manager.installPackageFromRepository(package.getName(), package.getPackageMetaDataElement("Version"))
            return [_installed(package.getName()) for package in in_order]
    except RefusedError as error:
        raise WekatuneError(
            f"{name}: Weka's package repository failed ({error}). Check the network, or download the package's zip "
            "and name that file."
        ) from error


def _lacking_dependencies(package: Java) -> list[Java]:
    manager = java(_MANAGER)
    dependencies = manager.getAllDependenciesForPackage(package, java("java.util.HashMap")())
    unmet = [dependency.getTarget() for dependency in dependencies if not _is_met(dependency.getTarget())]
    return [manager.mostRecentVersionWithRespectToConstraint(constraint) for constraint in unmet]


def _is_met(constraint: Java) -> bool:
    package = constraint.getPackage()
    if not package.isInstalled():
        return False
    return bool(constraint.checkConstraint(java(_MANAGER).getInstalledPackageInfo(package.getName())))
