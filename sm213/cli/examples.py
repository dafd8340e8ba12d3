"""`sm213 examples`."""

import argparse
import shutil
from pathlib import Path

from sm213.asm import InputError
from sm213.programs import examples_folder

from .common import notify


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="FOLDER",
        nargs="?",
        type=Path,
        default=Path("examples"),
        help="a new folder to put them in (default: %(default)s)",
    )


def main(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    if folder.exists():
        raise InputError(f"{folder}: error: this exists already; name a new folder")
    source = examples_folder()
    # File by file, so that the copies can be edited even if the install is read-only.
    for file in sorted(source.rglob("*")):
        if file.is_file() and file.suffix != ".pyc":
            copy = folder / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    notify(f"Copied the examples to {folder}")
    return 0
