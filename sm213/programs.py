"""Users' files to a `Program`, whether they hold C, assembly or an image."""

import os
from collections.abc import Sequence
from pathlib import Path

from . import asm
from .asm import InputError, Program
from .asm.errors import FilePath


def examples_folder() -> Path:
    """A wheel has the examples inside the package, and a clone has them beside it."""
    package = Path(__file__).resolve().parent
    return package / "examples" if (package / "examples").is_dir() else package.parent / "examples"


def is_c(path: FilePath) -> bool:
    return os.fspath(path).lower().endswith(".c")


def names_a_program(path: FilePath | None) -> bool:
    """Is this a name that `read_program` takes? Output of another kind must not replace one."""
    return path is not None and os.fspath(path).lower().endswith((".s", ".c", *asm.IMAGE_ENDINGS))


def read_program(
    path: FilePath, *more: FilePath, arguments: Sequence[str] = (), to_run: bool = True
) -> Program:
    """Read a C file, an assembly file or an image, as its ending says.

    Several `.c` and `.s` files make one program if one of them is C. `arguments` reach its
    `main` as `argv[1]` onwards. An image that does not say where a run starts is refused; to look
    at it or convert it instead, pass `to_run=False`.
    """
    names = [os.fspath(each) for each in (path, *more)]
    if "\n" in names[0] and not os.path.exists(names[0]):  # noqa: PTH110 (it never raises)
        raise InputError(
            "error: this is a program's text, not a file's name; "
            "pass it to `assemble` or `program_from_text` first"
        )
    _check_words(arguments)
    if not any(map(is_c, names)):
        _refuse_extras(names[0], [*names[1:], *arguments])
        return asm.read_program(path, to_run=to_run)
    from .cc.driver import compile_files

    return compile_files(names, arguments)


def program_from_text(
    text: str, name: str, *, arguments: Sequence[str] = (), folder: FilePath | None = None
) -> Program:
    """Compile `text` if `name` ends in `.c`, and otherwise assemble it.

    No file of the user's is read, unless `folder` says where `#include "file.h"` may look.
    """
    _check_words(arguments)
    if not is_c(name):
        _refuse_extras(name, arguments)
        return asm.assemble(text, name)
    from .cc.driver import compile_text

    return compile_text(text, name, arguments, folder)


def _check_words(arguments: Sequence[str]) -> None:
    """A string is a sequence of strings too, but each of its letters would become an argument."""
    if isinstance(arguments, str) or not all(isinstance(word, str) for word in arguments):
        raise InputError(
            f'error: arguments must be a list of strings, such as ["12"], not {arguments!r}'
        )


def _refuse_extras(name: str, extras: Sequence[str]) -> None:
    if extras:
        raise InputError(
            f"{name}: error: `{extras[0]}` is one too many; only a program with a .c file "
            "can have several files or take arguments"
        )
