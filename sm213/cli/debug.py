"""`sm213 debug`."""

import argparse
import io
import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, cast

from sm213.asm import InputError, Program, read_text
from sm213.asm.errors import printable, split_lines
from sm213.debugger.commands import NO_PROGRAM, Commands
from sm213.debugger.console import NoInputYet, Tape
from sm213.debugger.language import MAX_LINE, parse
from sm213.debugger.motion import Limits, Terminal
from sm213.debugger.prompt import PROMPT, line_editing
from sm213.debugger.session import Session
from sm213.debugger.targets import Simulation, Target
from sm213.programs import read_program
from sm213.sim.cores import find_core
from sm213.sim.machine import SYSTEM_CALL_LIMIT
from sm213.sim.runner import INPUT_LIMIT, OUTPUT_LIMIT
from sm213.sim.streams import Streams

from . import BAD_INPUT, INTERRUPTED
from .common import add_core, add_program, count, notify, program_of, show_status

#: At the prompt, an empty line repeats one of these.
_REPEATED = ("step", "cycle", "back", "line", "next")
_FORWARDS = ("run", "step", "cycle", "line", "next", "finish")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_program(parser, "a .s file, a .c file or a memory image", optional=True)
    add("--script", metavar="FILE", type=Path, help="take the commands from this file")
    add("--input", metavar="FILE", type=Path, help="the program's input (default: standard input)")
    add_core(parser)
    add("--port", metavar="SERIAL", help="debug on the FPGA board at this serial port")
    add("--max-cycles", metavar="N", type=count, help="the limit for each command")


class _Lines:
    """Standard input, shared with the commands: each read of the program's takes one line."""

    def read(self, size: int) -> bytes:
        return sys.stdin.buffer.readline(INPUT_LIMIT >> 6) if sys.stdin else b""


class _Debugger:
    def __init__(self, arguments: argparse.Namespace, stack: ExitStack) -> None:
        self.script: Path | None = arguments.script
        program = program_of(arguments) if arguments.program else NO_PROGRAM
        if arguments.input:
            stdin = stack.enter_context(arguments.input.open("rb"))
        else:
            stdin = sys.stdin.buffer if self.script and sys.stdin else cast(IO[bytes], _Lines())
        self.streams = Streams(stdin, sys.stdout.buffer, sys.stderr.buffer)
        self.status_shown = False

        if arguments.port is None:
            target: Target = Simulation(find_core(arguments.core), notify)
            self.title = f"the {arguments.core} core"
        else:
            from .port import open_board

            board = stack.enter_context(open_board(arguments))
            target, self.title = Target(board), board.describe()
        machine, given = target.machine, arguments.max_cycles
        limits = Limits(
            cycles=given or machine.default_limit,
            calls=given or machine.default_calls,
            output=sys.maxsize if given else OUTPUT_LIMIT,
            reports=given or SYSTEM_CALL_LIMIT,
            advice="`run` carries on from here, and --max-cycles sets another limit.",
        )
        terminal = Terminal(self.say, self.note, self.status, lambda: self.streams.interrupted)
        session = Session(target, program, Tape(self.read, self.write, self.write_error))
        self.commands = Commands(session, terminal, limits, self.read_program)
        self.bad_command = False
        self.last = ""

    def read_program(self, name: str) -> Program:
        """A script's program may also lie beside it."""
        name = os.path.expanduser(name)  # noqa: PTH111 (`Path`'s raises for an unknown user)
        if self.script and not Path(name).exists() and (self.script.parent / name).exists():
            return read_program(self.script.parent / name)
        return read_program(name)

    def read(self, size: int) -> bytes:
        self.status("")
        try:
            return self.streams.console.read(size)
        except KeyboardInterrupt:
            self.streams.interrupted = True
            raise NoInputYet from None

    def write(self, data: bytes) -> None:
        self.status("")
        self.streams.console.write(data)

    def write_error(self, data: bytes) -> None:
        self.status("")
        self.streams.console.write_error(data)

    def status(self, line: str) -> None:
        if (line or self.status_shown) and not self.streams.mid_line:
            show_status(line)
            self.status_shown = bool(line)

    def fresh_line(self) -> None:
        self.status("")
        if self.streams.mid_line:
            self.write(b"\n")

    def say(self, line: str) -> None:
        self.fresh_line()
        print(line, flush=True)

    def note(self, text: str) -> None:
        self.fresh_line()
        notify(text)

    def obey(self, line: str, place: str = "") -> None:
        """`place` is that of a script's line. A line that was typed has none."""
        self.streams.interrupted = False
        self.commands.motion.renew()
        try:
            if command := parse(line):
                self.last = line if command.action in _REPEATED else ""
                if not place and command.action in _FORWARDS:
                    self.warn_of_running_on()
                with self.streams.deferring_ctrl_c():
                    self.commands.execute(command)
        except InputError as error:
            self.bad_command = True
            placed = "error: " in str(error)  # as a file's own errors are
            self.note(str(error) if placed else f"{place}error: {error}")
        self.fresh_line()

    def follow(self, lines: Iterable[str], name: str) -> int:
        """Obey a script, and echo it, so that the output reads as a session at the prompt does."""
        commands = self.commands
        for number, line in enumerate(lines, 1):
            if line.strip():
                self.say(PROMPT + printable(line.strip()[:MAX_LINE]))
                self.obey(line, f"{name}:{number}: ")
            if self.streams.interrupted:
                return INTERRUPTED
            if commands.finished:
                break
        return BAD_INPUT if self.bad_command else int(self.failed or bool(commands.motion.troubles))

    def converse(self) -> int:
        self.say("`help` lists the commands, and Tab completes them.")
        self.commands.motion.guards_null = True
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")
        with line_editing(self.commands):
            while not self.commands.finished:
                try:
                    line = input(PROMPT)
                except KeyboardInterrupt:
                    self.say("")
                    continue
                except EOFError:
                    self.say("")
                    break
                self.obey(line.strip() or self.last)
        return int(self.failed)

    def warn_of_running_on(self) -> None:
        """Scripts mean to run on past a stop, but at the prompt it is usually a slip."""
        session = self.commands.session
        if session.stop and not self.commands.has_ended:
            stop = "`halt`" if session.halted else "fault"
            self.note(f"Running on past the {stop}. To start afresh, write `restart`.")

    @property
    def failed(self) -> bool:
        return any(assertion.failure for assertion in self.commands.assertions)


def _piped_lines() -> Iterator[str]:
    """One at a time, as the program may read the next, or whoever writes them may be waiting."""
    for number in itertools.count(1):
        line = sys.stdin.buffer.readline(4 * MAX_LINE) if sys.stdin else b""
        if b"\0" in line or len(line) == 4 * MAX_LINE:
            raise InputError(f"<stdin>:{number}: error: this is not a line of UTF-8 commands")
        if not line:
            return
        yield line.decode("utf-8-sig", errors="replace")


def main(arguments: argparse.Namespace) -> int:
    script = arguments.script
    lines = split_lines(str(script), read_text(script)) if script else None
    with ExitStack() as stack:
        debugger = _Debugger(arguments, stack)
        debugger.say(f"SM213 debugger on {debugger.title}")
        if lines is not None:
            return debugger.follow(lines, str(script))
        if sys.stdin and sys.stdin.isatty():
            return debugger.converse()
        return debugger.follow(_piped_lines(), "<stdin>")
