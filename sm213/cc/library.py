"""Finds the library's headers and routines, which ship as C and assembly."""

import re
from functools import cache
from pathlib import Path

HEADERS = Path(__file__).absolute().parent / "include"
RUNTIME = HEADERS.parent / "runtime"


def shown_name(path: Path) -> str:
    """What messages call one of the library's files. No name of a user's file ends so."""
    return f"<{path.name}>"


def is_library(name: str) -> bool:
    return name.endswith(">")


def _index(folder: Path, files: str, pattern: str) -> dict[str, Path]:
    return {
        name: path
        for path in sorted(folder.glob(files))
        for name in re.findall(pattern, path.read_text(encoding="utf-8"), re.M)
    }


@cache
def declarations() -> dict[str, Path]:
    """The header of each function and macro that a program may use."""
    return _index(HEADERS, "*.h", r"^(?:#define |\w[\w *]*?)\b([a-zA-Z]\w*)(?:\(| (?=[(\d]))")


@cache
def c_routines() -> dict[str, Path]:
    """The file of each function that is written in C."""
    return _index(RUNTIME, "*.c", r"^(?!static)\w[\w *]*?\b(\w+)\(.*\{")


@cache
def assembly_routines() -> dict[str, str]:
    """The text of each routine that is written in assembly. Blank lines part them."""
    routines = {}
    for path in sorted(RUNTIME.glob("*.s")):
        for paragraph in path.read_text(encoding="utf-8").split("\n\n"):
            if label := re.search(r"^(\w+):", paragraph, re.M):
                routines[label[1]] = paragraph.strip("\n")
    return routines
