"""What a student handed in, as a course platform exports it, to a `Program`."""

from pathlib import Path, PurePath

from sm213.asm import InputError, Program, read_text
from sm213.programs import is_c, names_a_program, program_from_text, read_program

MAX_SUBMISSION_BYTES = 1 << 20
_LISTED_FILES = 3


def find_file(submission: str, wanted: str) -> str:
    """The file itself or, in a student's folder, the one that is likeliest to be `wanted`."""
    folder = Path(submission)
    if folder.is_symlink() or not folder.is_dir():
        return submission
    paths = (file.relative_to(folder) for file in folder.rglob("*") if not file.is_dir())
    ranks = {str(path): _rank(path.name, wanted) for path in paths if not _is_hidden(path)}
    top = max(ranks.values(), default=0)
    best = sorted(path for path, rank in ranks.items() if rank == top)
    listed = ", ".join(best[:_LISTED_FILES])
    if not top:
        kind = "C program" if is_c(wanted) else "assembly program" if wanted else "program"
        what = f"has no {kind}, only such files as: {listed}" if best else "is empty"
        raise InputError(f"error: the folder {what}")
    if len(best) > 1:
        raise InputError(
            f"error: a folder is one submission, but {len(best):,} of its files could be the "
            f"program, such as: {listed}"
        )
    return str(folder / best[0])


def _is_hidden(path: PurePath) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _rank(name: str, wanted: str) -> int:
    """3 for the wanted name, 2 for that with another ending, and 1 for any other program.

    A file in the other language gets 0: it is what the student was given to translate.
    """
    meant, goal = name.lower().removesuffix(".txt"), PurePath(wanted.lower())
    if not names_a_program(meant):
        return 2 * (name.lower() == f"{goal.stem}.txt")
    if wanted and is_c(meant) != is_c(wanted):
        return 0
    return 3 if meant == goal.name else 2 if PurePath(meant).stem == goal.stem else 1


def read_submission(file: str, wanted: str) -> Program:
    """A `.txt` file is of the kind that the ending before that says, or else of `wanted`'s."""
    path = Path(file)
    # A link might lead to someone else's answer, and a pipe might never end.
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise InputError(f"{file}: error: this is a link, a pipe or a device, not a plain file")
    if path.exists() and path.stat().st_size > MAX_SUBMISSION_BYTES:
        raise InputError(
            f"{file}: error: a submission has at most {MAX_SUBMISSION_BYTES >> 20} MiB"
        )
    name, ending = path.name, path.suffix.lower()
    if ending not in (".s", ".c", ".txt"):
        return read_program(file)
    if ending == ".txt" and is_c(path.stem if names_a_program(path.stem) else wanted):
        name = path.stem if is_c(path.stem) else f"{path.stem}.c"
    # As text, C cannot `#include` the files that lie beside it.
    return program_from_text(read_text(file), name)
