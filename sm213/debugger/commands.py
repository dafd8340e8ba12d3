"""What each command does. `language.RULES` names these methods and their arguments."""

from collections.abc import Callable, Iterable, MutableSet
from typing import NamedTuple, Self

from sm213.asm import InputError, Program
from sm213.asm.errors import Mistake, printable
from sm213.asm.isa import REGISTERS
from sm213.asm.syntax import string_bytes
from sm213.sim.result import counted

from . import language, views
from .language import Command
from .motion import Limits, Motion, Terminal
from .points import Kind, Point
from .session import INSTRUCTION, ONWARDS, Goal, Session
from .source import Source

#: What a debugger holds until a program is loaded.
NO_PROGRAM = Program("the empty memory", 0, [])

_ACCESSES: dict[str, tuple[Kind, ...]] = {
    "x": ("execute",),
    "r": ("read",),
    "w": ("write",),
    "a": ("read", "write"),
}
_AS_REGISTER: dict[Kind, Kind] = {"read": "read-register", "write": "write-register"}
_SHOWN_OUTPUT = 200
_PAGE = 4096

NOT_REACHED = "not reached"
Compared = int | str | None


class Assertion(NamedTuple):
    """An `assert` that has been carried out. Values are None where there were none to compare."""

    line: int
    command: str
    text: str  #: its group's text and its own
    subject: str  #: what it checks, as the script names it
    expected: Compared
    actual: Compared
    failure: str  #: what is wrong, or "" if it holds

    @classmethod
    def of(
        cls, command: Command, group: str, expected: Compared, actual: Compared, failure: str
    ) -> Self:
        parts = command.arguments
        text = " - ".join(filter(None, (group, parts.get("text"))))
        subject = parts.get("register") or parts.get("address", "output")
        return cls(command.line, command.source, text, subject, expected, actual, failure)

    @property
    def reached(self) -> bool:
        return self.failure != NOT_REACHED


class Commands:
    """Carries out commands on a session. A command that cannot be carried out raises InputError."""

    def __init__(
        self, session: Session, terminal: Terminal, limits: Limits, read: Callable[[str], Program]
    ) -> None:
        self.session, self.terminal, self._read = session, terminal, read
        self.motion = Motion(session, terminal, limits)
        self.source = Source(session)
        self.assertions: list[Assertion] = []
        self.finished = False
        self._group = ""
        self._added: set[int] = set()  # the words outside the program that `m` has set

    def execute(self, command: Command) -> None:
        self._command = command
        try:
            getattr(self, f"do_{command.action}")(**command.arguments)
        except InputError as error:
            if command.action.startswith("assert"):  # what cannot be checked does not hold
                self._record(command, None, None, str(error))
            else:
                raise

    def _value(self, text: str) -> int:
        try:
            return language.evaluate(text, self.session)
        except InputError:
            if text in self.source.local_names():
                raise InputError(
                    f"`{text}` is a local variable, not a label; `print &{text}` gives its address"
                ) from None
            raise

    def _say(self, lines: Iterable[str]) -> None:
        for line in lines:
            if self.terminal.interrupted():
                return
            self.terminal.say(line)

    # Programs

    def do_load(self, file: str) -> None:
        session, program = self.session, self._read(file.removeprefix('"').removesuffix('"'))
        fresh = program is session.program and not session.cycles and not session.history.edits
        if not fresh:
            # The official simulator loads over what is there, and scripts may count on that.
            registers, size = session.machine.registers, session.machine.memory_bytes
            before = bytearray(session.read(0, size))
            self._start(program)
            if not self.source.is_c:
                self._carry_over(registers, before)
        self._group = ""

    def _carry_over(self, registers: list[int], memory: bytearray) -> None:
        session = self.session
        image = session.program.image().ljust(len(memory), b"\0")
        for address, data in session.program.segments():
            memory[address : address + len(data)] = data
        for start in range(0, len(memory), _PAGE):
            if (page := memory[start : start + _PAGE]) != image[start : start + _PAGE]:
                session.write(start, bytes(page))
        for number, value in enumerate(registers):
            if value:
                session.set_register(number, value)

    def _start(self, program: Program) -> None:
        self.session.load(program)
        self.source, self._added = Source(self.session), set()

    def do_restart(self) -> None:
        self._start(self.session.program)
        self.do_where()

    def do_input(self, data: str) -> None:
        self.session.tape.feed(_bytes(data))

    def do_help(self) -> None:
        self._say(language.help_lines())

    def do_quit(self) -> None:
        self.finished = True

    # Moving

    def _need_program(self) -> None:
        if self.session.program is NO_PROGRAM:
            raise InputError("no program is loaded; start with `load FILE`")

    def _repeat(self, count: str, move: Callable[[Goal], bool], goal: Callable[[], Goal]) -> None:
        self._need_program()
        for _ in range(int(count)):
            if not move(goal()):
                break
        self.do_where()

    def _forwards(self, goal: Goal, cycles: int | None = None) -> bool:
        self._need_program()
        if self.has_ended:
            raise InputError("the program has ended; use `back` or `restart`")
        return self.motion.forwards(goal, cycles)

    @property
    def has_ended(self) -> bool:
        """Scripts run assembly on past a `halt`, but nothing follows the one that ends C."""
        return self.source.is_c and self.session.halted

    def do_run(self) -> None:
        self._forwards(ONWARDS)
        if not self.session.stop:
            self._say(self.source.here())

    def do_step(self, count: str = "1") -> None:
        self._repeat(count, self._forwards, lambda: INSTRUCTION)

    def do_line(self, count: str = "1") -> None:
        self._repeat(count, self._forwards, self.source.any_line)

    def do_next(self, count: str = "1") -> None:
        self._repeat(count, self._forwards, self.source.next_line)

    def do_finish(self) -> None:
        self._repeat("1", self._forwards, self.source.caller)

    def do_cycle(self, count: str = "1") -> None:
        _ = self.session.simulation
        self._forwards(ONWARDS, int(count))
        self.do_signals()

    def do_back(self, unit: str = "step", count: str = "1") -> None:
        if unit == "cycle":
            self.do_goto_cycle(str(max(self.session.cycles - int(count), 0)))
        else:
            goal = self.source.any_line if unit == "line" else lambda: INSTRUCTION
            self._repeat(count, self.motion.backwards, goal)

    def do_back_run(self) -> None:
        self._need_program()
        self.motion.backwards(ONWARDS)
        self._say(self.source.here())
        if not self.session.cycles:
            self.terminal.say(views.where(self.session))

    def do_goto_cycle(self, count: str) -> None:
        self.session.go_to(int(count))
        self.do_signals()

    def do_goto(self, address: str) -> None:
        self.session.set_pc(self._value(address))

    # Looking

    def do_where(self) -> None:
        self._need_program()
        if self.has_ended:
            self.terminal.say("The program has ended.")
        else:
            self._say([*self.source.here(), views.where(self.session)])

    def do_examine_registers(self, register: str, count: str = "1", raw: str = "") -> None:
        values = self.session.machine.registers
        numbers = range(REGISTERS)[int(register[-1]) :][: self._value(count)]
        self._say(views.register(f"%r{n}", values[n]) for n in numbers)

    def do_info_registers(self) -> None:
        self.do_examine_registers("r0", str(REGISTERS))

    def do_examine(self, address: str, count: str = "1", raw: str = "") -> None:
        size = self._value(count)
        self._say(views.memory(self.session, self._value(address), size, raw=bool(raw)))

    def do_info_memory(self, part: str, raw: str = "") -> None:
        spans = [(i.address, len(i.data), i.is_code) for i in self.session.program.items]
        for address, size, is_code in sorted([*spans, *((a, 4, False) for a in self._added)]):
            if part == "mem" or is_code == (part == "ins"):
                self._say(
                    views.memory(self.session, address, 1 if is_code else size, raw=bool(raw))
                )

    def do_info_cpu(self) -> None:
        machine = self.session.machine
        self.terminal.say(views.register("PC  ", machine.pc))
        instructions = counted(machine.instructions, "instruction")
        self.terminal.say(f"{counted(machine.cycles, 'cycle')} for {instructions}")
        if self.session.simulated:
            self._say(views.signal_lines(self.session, []))

    def do_signals(self, names: str = "") -> None:
        lines = list(views.signal_lines(self.session, names.replace(",", " ").split()))
        self._say([f"In cycle {self.session.cycles:,}:", *lines])

    def do_print(self, expression: str) -> None:
        self.terminal.say(f"{printable(expression)} = {self.source.value(expression)}")

    def do_info_locals(self) -> None:
        self._say(self.source.locals())

    def do_backtrace(self) -> None:
        self._say(self.source.backtrace())

    # Changing

    def do_set_register(self, register: str, value: str) -> None:
        self.session.set_register(int(register[-1]), self._value(value))

    def do_set_word(self, address: str, value: str) -> None:
        at = self._value(address)
        if at % 4:
            raise InputError(f"{at:#x} is not a multiple of 4")
        self.session.set_word(at, self._value(value))
        if not self.session.program.item_at(at):
            self._added.add(at)

    # Breakpoints and traces

    def _listed(self, listed: str) -> MutableSet[Point]:
        return self.motion.breaks if listed[0] == "b" else self.motion.traces

    def _mark(self, points: list[Point], listed: str, remove: str) -> None:
        chosen = self._listed(listed)
        if remove and chosen.isdisjoint(points):
            self.terminal.note("Nothing was set there.")
        for point in points:
            (chosen.discard if remove else chosen.add)(point)

    def do_watch(self, listed: str, how: str, address: str, remove: str = "") -> None:
        at = self._value(address)
        self.session.read(at, 1)
        if how == "x" and at % 2:
            raise InputError(f"no instruction starts at the odd address {at:#x}")
        at = at if how == "x" else at & ~3
        self._mark([Point(kind, at) for kind in _ACCESSES[how]], listed, remove)

    def do_watch_register(self, listed: str, how: str, register: str, remove: str = "") -> None:
        if how == "x":
            self.do_watch(listed, how, register, remove)
        else:
            number = int(register[-1])
            self._mark([Point(_AS_REGISTER[k], number) for k in _ACCESSES[how]], listed, remove)

    def do_break_line(self, listed: str, line: str, file: str = "", remove: str = "") -> None:
        addresses = self.source.line_addresses(int(line), file)
        self._mark([Point("execute", address) for address in addresses], listed, remove)

    def do_break_function(self, listed: str, function: str, remove: str = "") -> None:
        self._mark([Point("execute", self.source.function_address(function))], listed, remove)

    def do_trace_program(self, remove: str = "") -> None:
        self.motion.trace_program = not remove

    def do_clear(self, listed: str) -> None:
        self._listed(listed).clear()

    def do_info_points(self, listed: str) -> None:
        self._say(views.points("BREAK" if listed[0] == "b" else "TRACE", self._listed(listed)))

    # Assertions

    def do_group(self, text: str) -> None:
        self._group = text

    def do_assert_register(self, register: str, value: str, text: str = "") -> None:
        number = int(register[-1])
        self._compare(f"%r{number}", self.session.machine.registers[number], self._value(value))

    def do_assert_word(self, address: str, value: str, text: str = "") -> None:
        session, at, expected = self.session, self._value(address), self._value(value)
        placed = session.program.item_at(at) or at in self._added or self.source.is_c
        if at % 4 == 0 and at < session.machine.memory_bytes and placed:
            self._compare(f"*({at:#x})", session.word(at), expected)
        else:
            self._record(self._command, expected, None, views.OUT_OF_BOUNDS)
            self.terminal.note(f"{at:#x} is not an aligned word that the program or `m` has placed")

    def do_assert_output(self, data: str, text: str = "") -> None:
        tape, wanted = self.session.tape, _bytes(data)
        holds = tape.position.written == len(wanted) and tape.output == wanted
        expected = wanted.decode("latin-1")
        actual = tape.output[: len(wanted) + _SHOWN_OUTPUT].decode("latin-1")
        failure = "" if holds else f"output == {actual!a} != {expected!a}"
        self._record(self._command, expected, actual, failure)

    def _compare(self, subject: str, actual: int, expected: int) -> None:
        failure = "" if actual == expected else f"{subject} == {actual:#x} != {expected:#x}"
        self._record(self._command, expected, actual, failure)

    def _record(self, command: Command, expected: Compared, actual: Compared, failure: str) -> None:
        assertion = Assertion.of(command, self._group, expected, actual, failure)
        self.assertions.append(assertion)
        if failure:
            named = assertion.text and failure != views.OUT_OF_BOUNDS  # as in the official line
            about = f" ({assertion.text})" if named else ""
            self.terminal.say(printable(f"XXX ASSERTION FAILURE{about}: {failure}"))


def _bytes(literal: str) -> bytes:
    try:
        return string_bytes(literal)
    except Mistake as mistake:
        raise InputError(f"{mistake.message}. {mistake.hint}".strip()) from None
