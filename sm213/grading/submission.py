"""Grading one student's file."""

from pathlib import Path
from typing import Literal, NamedTuple

from sm213.asm import InputError, read_text
from sm213.debugger.commands import NOT_REACHED, Assertion, Commands
from sm213.debugger.console import Tape
from sm213.debugger.language import Command, parse_script
from sm213.debugger.motion import Limits, Terminal
from sm213.debugger.session import Session
from sm213.debugger.targets import Simulation
from sm213.sim.cores import Core
from sm213.sim.engines import Notify
from sm213.sim.result import StopName

from .handed_in import find_file, read_submission

DEFAULT_CYCLES = 20_000_000
OUTPUT_LIMIT = 1 << 20
#: A system call takes the host as long as many cycles, so there is one for this many of the limit.
CYCLES_PER_CALL = 2000
#: How much of a submission's output, and of the message about it, a report holds.
KEPT_TEXT = 4096

#: Commands that only show things. Nobody is looking, so they are left out.
_SILENT = ("where", "examine", "info", "signals", "print", "backtrace", "help", "trace_program")

Status = Literal["passed", "failed", "error"]


class Script(NamedTuple):
    """What each submission is put through."""

    name: str
    commands: list[Command]
    program: str  #: the file that its `load`s name, if it has any
    stdin: bytes = b""
    max_cycles: int = DEFAULT_CYCLES  #: for all of the script's runs together

    @property
    def assertions(self) -> list[Command]:
        return [command for command in self.commands if command.action.startswith("assert")]


class Grade(NamedTuple):
    """How one submission did."""

    file: str
    #: What went wrong other than an assertion, if anything: a fault, a limit or "bad-input".
    problem: StopName | Literal["bad-input", ""]
    reason: str  #: the same in words
    assertions: list[Assertion]  #: one for each of the script's
    cycles: int = 0
    stdout: str = ""  #: the start of it, with one character for each byte

    @property
    def failures(self) -> list[Assertion]:
        return [assertion for assertion in self.assertions if assertion.failure]

    @property
    def passed(self) -> int:
        return len(self.assertions) - len(self.failures)

    @property
    def status(self) -> Status:
        return "error" if self.problem else "failed" if self.failures else "passed"


def read_script(path: Path) -> Script:
    """Raises InputError for a script that is wrong whatever the submission."""
    commands = []
    for command in parse_script(read_text(path), str(path)):
        if command.action == "quit":
            break
        if not (
            command.action.startswith(_SILENT) or command.arguments.get("listed", "b")[0] == "t"
        ):
            commands.append(command)

    loads = [command for command in commands if command.action == "load"]
    files = [load.arguments["file"].strip('"') for load in loads]
    for load, file in zip(loads, files, strict=True):
        if file != files[0]:
            raise InputError(
                f"{path}:{load.line}: error: each `load` stands for the submission, but line "
                f"{loads[0].line} names another file; make one script for each program"
            )
    script = Script(str(path), commands, files[0] if files else "")
    if not script.assertions:
        raise InputError(f"{path}: error: the script has no `assert`, so it would check nothing")
    return script


def unchecked(script: Script, after: int = 0) -> list[Assertion]:
    """The script's assertions below this line, as failures."""
    assertions, group = [], ""
    for command in script.commands:
        if command.action in ("group", "load"):
            group = command.arguments.get("text", "")
        elif command.action.startswith("assert") and command.line > after:
            assertions.append(Assertion.of(command, group, None, None, NOT_REACHED))
    return assertions


def refused(script: Script, file: str, reason: str) -> Grade:
    return Grade(file, "bad-input", reason[:KEPT_TEXT], unchecked(script))


class Grader:
    """Grades any number of submissions on one simulation, which each finds as new."""

    def __init__(self, script: Script, core: Core, notify: Notify | None = None) -> None:
        self._script, self._simulation = script, Simulation(core, notify)
        self._limits = Limits(
            cycles=script.max_cycles,
            calls=max(script.max_cycles, DEFAULT_CYCLES) // CYCLES_PER_CALL,
            output=OUTPUT_LIMIT,
            reports=0,
            advice="",
        )

    def grade(self, file: str) -> Grade:
        """Grade a file, or a student's folder."""
        script = self._script
        try:
            file = find_file(file, script.program)
            program = read_submission(file, script.program)
        except InputError as error:
            return refused(script, file, str(error))
        except OSError as error:
            return refused(script, file, f"{file}: error: cannot read it: {error.strerror}")

        output = bytearray()

        def keep(data: bytes) -> None:
            output.extend(data[: KEPT_TEXT - len(output)])

        session = Session(self._simulation, program, Tape(stdout=keep))
        if script.stdin:
            session.tape.feed(script.stdin)
        commands = Commands(session, Terminal(), self._limits, read=lambda name: program)
        troubles, grade = commands.motion.troubles, Grade(file, "", "", commands.assertions)

        # After a fault the script carries on, as it does on the official simulator.
        for command in script.commands:
            try:
                commands.execute(command)
            except InputError as error:
                reason = f"{script.name}:{command.line}: error: {error}"
                grade = grade._replace(problem="bad-input", reason=reason)
            if grade.problem or (troubles and troubles[-1].stop == "limit"):
                commands.assertions += unchecked(script, after=command.line)
                break
        if troubles:
            reasons = [*dict.fromkeys(trouble.message for trouble in troubles), grade.reason]
            grade = grade._replace(problem=troubles[0].stop, reason="\n".join(reasons).strip())
        return grade._replace(
            reason=grade.reason[:KEPT_TEXT],
            cycles=commands.motion.cycles,
            stdout=output.decode("latin-1"),
        )
