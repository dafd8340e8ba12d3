"""A session in terms of its source: lines, and for C also functions, calls and variables."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import PurePath

from sm213.asm import InputError
from sm213.asm.errors import printable, quoted
from sm213.asm.isa import STACK_POINTER, WORD_MASK
from sm213.cc.debug_info import DebugInfo, Frame, Function, debug_info

from . import language, views
from .c_values import Evaluator
from .session import INSTRUCTION, Goal, Session

_MOST_FRAMES = 1000


class Source:
    """It belongs to the program that the session has loaded now."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._info = debug_info(session.program)
        self.is_c = self._info is not None
        self._starts = cache(self._starts_in)
        self._statements = lru_cache(maxsize=8)(self._statements_in)

    @property
    def info(self) -> DebugInfo:
        if self._info is None:
            raise InputError(f"this needs a C program, and {self._session.program.name} is not one")
        return self._info

    def frames(self, limit: int = _MOST_FRAMES) -> list[Frame]:
        """The call stack, innermost first."""
        machine = self._session.machine
        # What follows a halt or a fault may be another line, or another function.
        pc = machine.stopped_at if self._session.stop else machine.pc
        return self.info.call_stack(pc, machine.registers, machine.read, limit)

    # Places

    def line_addresses(self, line: int, file: str = "") -> list[int]:
        """Where to break on a line or, if it has no code, on the next one that has."""
        program = self._session.program
        names = list(self._info.sources) if self._info else [program.name]
        files = [name for name in names if file in ("", name, PurePath(name).name)]
        if not files:
            raise InputError(f"the program has no file {quoted(file)}")
        starts = self._starts(files[0])
        first = bisect_left(starts, (max(line, 1),))
        if first == len(starts):
            raise InputError(f"{files[0]} has no code on line {line} or after it")
        return [at for _, at in starts[first : bisect_left(starts, (starts[first][0] + 1,))]]

    def _starts_in(self, file: str) -> list[tuple[int, int]]:
        """The line and the address of each statement or instruction, in order."""
        if self._info is None:
            items = self._session.program.items
            return sorted((item.line, item.address) for item in items if item.is_code)
        lines = ((self._info.lines[at], at) for at in self._info.statements)
        return sorted((place.line, at) for place, at in lines if place.file == file)

    def function_address(self, name: str) -> int:
        if function := self._info and self._info.function(name):
            return function.start
        address = self._session.address(name)
        if (item := self._session.program.item_at(address)) and not item.is_code:
            raise InputError(
                f"{quoted(name)} is data; to stop when it is written: `break w {name}`"
            )
        return address

    def functions(self) -> list[str]:
        return [function.name for function in self._info.functions] if self._info else []

    # Goals, for `Session.run` and `Session.run_back`

    def any_line(self) -> Goal:
        """The start of a line. In assembly, each instruction is one."""
        return Goal(addresses=self._statements(None)) if self._info else INSTRUCTION

    def next_line(self) -> Goal:
        """The start of a line that is not in a call made from here."""
        if self._info is None:
            return self._next_instruction()
        frames = self.frames()
        if not frames or frames[0].function.origin == "runtime":
            return self.any_line()
        addresses = self._statements(frozenset(frame.function for frame in frames))
        return Goal(addresses=addresses, when=lambda: self._base() >= frames[0].base)

    def _next_instruction(self) -> Goal:
        """In a recursion, deeper calls return to the same place, but with a lower r5."""
        program, machine = self._session.program, self._session.machine
        item, top = program.item_at(machine.pc), machine.registers[STACK_POINTER]
        if not (item and program.is_call(item)):
            return INSTRUCTION
        return Goal(
            addresses=frozenset([item.end]), when=lambda: machine.registers[STACK_POINTER] >= top
        )

    def _statements_in(self, functions: frozenset[Function] | None) -> frozenset[int]:
        """Where the statements of these functions start, or those of all."""
        if functions is None:
            return frozenset(self.info.statements)
        code = (at for function in functions for at in range(function.start, function.end, 2))
        return frozenset(self.info.statements.intersection(code))

    def caller(self) -> Goal:
        """The return of the present call."""
        frames = self.frames(2)
        if len(frames) < 2:
            raise InputError(
                "this function has no caller to return to; `run` carries on to the end"
            )
        return Goal(
            addresses=frozenset([frames[1].pc]), when=lambda: self._base() >= frames[1].base
        )

    def _base(self) -> int:
        machine = self._session.machine
        depth = self.info.frame_rules[machine.pc].depth
        return machine.registers[STACK_POINTER] + depth & WORD_MASK

    # Text

    def here(self) -> list[str]:
        """The present line of C, if there is one."""
        line = self._info and self._info.line_at(self._session.machine.pc)
        if not line:
            return []
        return [printable(f"{line.file}:{line.line}: {line.text.strip()[:200]}")]

    def names(self) -> list[str]:
        """What `value` knows here."""
        if self._info is None:
            return list(self._session.program.labels)
        return [*self.local_names(), *(variable.name for variable in self._info.globals)]

    def local_names(self) -> list[str]:
        frame = self._info and self._frame()
        return [variable.name for variable in self.info.variables_at(frame.pc)] if frame else []

    def value(self, expression: str) -> str:
        """A C expression's value. In assembly, that of a VALUE as other commands take it."""
        if self._info:
            return Evaluator(self._session, self._info, self._frame()).text(expression)
        if not language.is_value(expression):
            raise InputError(f"cannot read {quoted(expression)}; write a sum such as *total + 4")
        session = self._session
        value = language.evaluate(expression, session)
        item = session.program.item_at(value) if expression in session.program.labels else None
        if item and not item.is_code and value % 4 == 0:  # a label is only the data's address
            return f"{views.both_ways(value)}, which holds {views.both_ways(session.word(value))}"
        return views.both_ways(value)

    def _frame(self) -> Frame | None:
        """The innermost call of one of the user's C functions."""
        return next((frame for frame in self.frames() if frame.function.origin == "c"), None)

    def _variables(self, frame: Frame, *kinds: str) -> Iterator[str]:
        machine = self._session.machine
        for variable in self.info.variables_at(frame.pc):
            if variable.kind in kinds:
                value = frame.value_text(variable, machine.read, machine.memory_bytes)
                yield f"{variable.name} = {value}"

    def locals(self) -> list[str]:
        frame = self._frame()
        lines = list(self._variables(frame, "parameter", "local", "static")) if frame else []
        return lines or ["No local variables here."]

    def backtrace(self) -> Iterator[str]:
        frames = self.frames(_MOST_FRAMES + 1)
        for depth, frame in enumerate(frames[:_MOST_FRAMES]):
            arguments = ", ".join(self._variables(frame, "parameter"))
            place = f"{frame.line.file}:{frame.line.line}" if frame.line else f"{frame.pc:#x}"
            yield printable(f"#{depth:<2} {frame.function.name}({arguments}) at {place}")
        if len(frames) > _MOST_FRAMES:
            yield f"These are only the innermost {_MOST_FRAMES:,} calls."
        if not frames:
            yield "The pc is not in any function."
