"""What several commands share."""

import argparse
import re
import sys
from pathlib import Path

from sm213.asm import InputError, Program
from sm213.files import replacing
from sm213.programs import read_program
from sm213.sim.cores import CORES


class DefaultName(str):
    """An option's default, which `isinstance` can tell from the same name typed by the user."""


def add_core(parser: argparse.ArgumentParser, *, blocks: bool = True) -> None:
    """--core and --block. `find_core(arguments.core)` gives the core that the two describe."""
    default = DefaultName("multicycle")
    parser.add_argument(
        "--core", choices=CORES, default=default, help="which CPU (default: %(default)s)"
    )
    if blocks:
        summary = "use the blocks in this Python file in place of ours; see `sm213 lab`"
        parser.add_argument("--block", metavar="FILE", action="append", help=summary)


def plug_in_blocks(arguments: argparse.Namespace) -> None:
    """With --block, replace the name in `arguments.core` by a core that has those blocks."""
    if not getattr(arguments, "block", None):
        return
    if getattr(arguments, "port", None):
        raise InputError(
            "error: a board runs the blocks that it was built with. Give --block to "
            "`sm213 build --flash`, and leave it out here"
        )
    from sm213.labs.plug import core_with

    for file in arguments.block:
        outputs = (getattr(arguments, name, None) for name in ("output", "vcd"))
        if Path(file).exists():
            spare(file, *(output for output in outputs if isinstance(output, Path)))
    arguments.core = core_with(*arguments.block, core=arguments.core)
    if arguments.command in ("build", "verilog"):  # elsewhere, a run finds it
        arguments.core.refuse_hang()
    notify(f"Using {' and '.join(map(str, arguments.core.blocks))}")


def add_program(parser: argparse.ArgumentParser, summary: str, *, optional: bool = False) -> None:
    """PROGRAM, and the further files of a C program. `program_of` reads them."""
    parser.add_argument("program", metavar="PROGRAM", nargs="?" if optional else None, help=summary)
    parser.add_argument(
        "more",
        metavar="FILE",
        nargs="*",
        default=[],
        help="more .c and .s files of a C program; words after -- go to its main",
    )


def program_of(arguments: argparse.Namespace, *outputs: Path, to_run: bool = True) -> Program:
    """Read the command's program, none of whose files may be among the `outputs`."""
    files = [arguments.program, *arguments.more]
    program = read_program(*files, arguments=arguments.for_main, to_run=to_run)
    for file in files:
        spare(file, *outputs)
    for warning in getattr(program, "warnings", ()):
        notify(warning)
    return program


def count(text: str) -> int:
    """An argument that is a positive whole number, such as 5000, 5,000, 5e3 or 0x1388."""
    if match := re.fullmatch(r"(\d{1,18})(?:e(\d\d?))?", re.sub("[_,]", "", text)):
        value: int = int(match[1]) * 10 ** int(match[2] or 0)
    else:
        value = int(text, 16) if re.fullmatch(r"0x[0-9a-fA-F]{1,16}", text) else 0
    if not 0 < value < 1 << 62:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to 4e18")
    return value


def spare(source: str | Path, *outputs: Path) -> None:
    """Refuse to write over the file that is being read."""
    for output in outputs:
        if output.exists() and output.samefile(source):
            raise InputError(f"{output}: error: that is the input; choose another name to write to")


def write_output(path: Path | None, data: bytes) -> None:
    """Write a whole file, or to standard output if no file is named."""
    if path is None:
        sys.stdout.buffer.write(data)
        return
    with replacing(path) as file:
        file.write(data)


def notify(message: str) -> None:
    """Say that slow work is starting."""
    print(message, file=sys.stderr, flush=True)


def show_status(line: str) -> None:
    """Replace the terminal's status line. Elsewhere it would only clutter a log."""
    if sys.stderr.isatty():
        print(f"\r{line:<79}\r", end="", file=sys.stderr, flush=True)
