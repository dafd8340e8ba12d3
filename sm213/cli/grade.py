"""`sm213 grade`."""

import argparse
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from sm213.asm import InputError
from sm213.asm.errors import read_bytes
from sm213.debugger.targets import Simulation
from sm213.files import replacing
from sm213.grading.pool import grade_all
from sm213.grading.reports import FORMATS, summary
from sm213.grading.submission import DEFAULT_CYCLES, Grade, read_script
from sm213.programs import names_a_program
from sm213.sim.cores import find_core

from .common import add_core, count, notify, show_status, spare

#: How often progress is shown on a terminal, and how often elsewhere.
_STATUS_SECONDS, _LOG_SECONDS = 0.1, 5.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("script", metavar="SCRIPT", type=Path, help="debugger commands, with `assert`")
    add("programs", metavar="PROGRAM", nargs="+", help="a file or a folder for each student")
    formats = parser.add_mutually_exclusive_group()
    for name, what in (("json", "JSON"), ("csv", "CSV"), ("junit", "JUnit XML")):
        formats.add_argument(
            f"--{name}", dest="format", action="store_const", const=name, help=f"report as {what}"
        )
    add("-o", "--output", metavar="FILE", type=Path, help="a .txt, .json, .csv or .xml to write")
    add("--input", metavar="FILE", type=Path, help="each program's input (default: none)")
    add_core(parser)
    add(
        "--max-cycles",
        metavar="N",
        type=count,
        default=DEFAULT_CYCLES,
        help=f"the limit for each submission (default: {DEFAULT_CYCLES:,})",
    )
    add("-j", "--jobs", metavar="N", type=count, help="how many at once (default: one a processor)")


def _format(arguments: argparse.Namespace) -> str:
    output: Path | None = arguments.output
    if names_a_program(output):
        raise InputError(f"{output}: error: that is a program's name, not a report's")
    if arguments.format or output is None:
        return arguments.format or "table"
    for name, (ending, _) in FORMATS.items():
        if output.suffix.lower() == ending:
            return name
    raise InputError(f"{output}: error: the report's name must end in .txt, .json, .csv or .xml")


def _expanded(names: list[str]) -> list[str]:
    """Windows's shells leave `*.s` to the program."""
    if sys.platform != "win32":
        return names
    from glob import glob

    return [file for name in names for file in ("*" in name and sorted(glob(name))) or [name]]  # noqa: PTH207


def main(arguments: argparse.Namespace) -> int:
    if names_a_program(arguments.script):
        raise InputError(
            f"{arguments.script}: error: that is a program, but the script of checks comes first: "
            "sm213 grade SCRIPT PROGRAM..."
        )
    report, files = FORMATS[_format(arguments)][1], _expanded(arguments.programs)
    script = read_script(arguments.script)._replace(max_cycles=arguments.max_cycles)
    given: Path | None = arguments.input
    if given and not (given.is_file() and given.stat().st_size == 0):  # which is no mistake here
        script = script._replace(stdin=read_bytes(given))
    Simulation(find_core(arguments.core), notify)  # so that the workers find it compiled

    with ExitStack() as stack:
        file = sys.stdout.buffer
        if arguments.output:  # opened first, so that a wrong name is not found out last
            for source in filter(None, (arguments.script, arguments.input, *files)):
                if Path(source).exists():
                    spare(source, arguments.output)
            file = stack.enter_context(replacing(arguments.output))
        stack.callback(show_status, "")
        show, gap = (
            (show_status, _STATUS_SECONDS) if sys.stderr.isatty() else (notify, _LOG_SECONDS)
        )
        done: dict[int, Grade] = {}
        shown = time.monotonic()
        for index, grade in grade_all(script, files, arguments.core, arguments.jobs):
            done[index] = grade
            if time.monotonic() - shown > gap:
                show(f"Graded {len(done):,} of {len(files):,}")
                shown = time.monotonic()
        show_status("")
        grades = [done[index] for index in range(len(files))]
        file.write(report(grades).encode())
    if arguments.output:
        notify(summary(grades))
    return int(any(grade.status != "passed" for grade in grades))
