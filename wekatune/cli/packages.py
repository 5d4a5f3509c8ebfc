from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli import flags, printing
from wekatune.cli.command import Command, Commands, with_flags
from wekatune.core.errors import InputError
from wekatune.core.notices import log

app = typer.Typer(
    help="List and install Weka packages, which add learners and filters.", cls=Commands, no_args_is_help=True
)


@app.command("list", cls=Command)
@with_flags
def list_(output: flags.Output) -> None:
    """Print the installed packages. Plain Weka has the same ones."""
    from wekatune.backends.weka.packages import installed
    from wekatune.report.render.blocks import ReportTable

    packages = installed()
    rows = [[package.name, package.version, package.title, "yes" if package.loaded else "no"] for package in packages]
    table = ReportTable("packages", "Installed Weka packages", ["name", "version", "title", "loaded"], rows)
    nothing = "No Weka package is installed. Add one with `wekatune packages install NAME`."
    printing.show(output.format, [asdict(package) for package in packages], lambda: [table if packages else nothing])


@app.command(cls=Command)
@with_flags
def install(
    package: Annotated[str, typer.Argument(metavar="NAME|ZIP", help="A public package, such as SMOTE, or a file.")],
    messages: flags.Messages,
) -> None:
    """Install a package with Weka's own manager. A name is fetched online, with the packages that it needs."""
    from wekatune.backends.weka import packages

    if Path(package).is_file():
        added = [packages.install_archive(Path(package))]
    elif package.lower().endswith(".zip"):
        raise InputError(f"{package}: no such file. Check the path.")
    else:
        added = packages.install_public(package)
    for each in added:
        print(f"Installed {each.name} {each.version}.")
        if not each.loaded:
            log.warning("%s cannot be loaded yet. Install the packages that its Description.props names.", each.name)
