"""Says in terms of the C where a compiled program stopped, and what its fault means."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import groupby

from sm213.asm import Program
from sm213.asm.isa import RETURN_ADDRESS, STACK_POINTER

from .c_types import INT, WORD
from .debug_info import DebugInfo, Reader, SourceLine, debug_info

_MOST_CALLS_SHOWN = 8
_PAGE = 256
_CALL_BY_POINTER = re.compile(r"\s*j\s+\(r[0-47]\)")
#: The runtime faults on purpose just after these labels.
_DELIBERATE = {
    "__division_by_zero": ("Division by zero", ""),
    "__assertion_failed": ("Assertion failed", ""),
    "__bad_free": ("Bad free", "The pointer is not from `malloc`, or was freed already."),
    "__damaged_heap": (
        "Damaged heap",
        "Earlier, the program wrote past the end of a block from `malloc`, or into a freed one.",
    ),
    "abort": ("Aborted", ""),
}


def _info(program: Program) -> DebugInfo:
    info = debug_info(program)
    assert info
    return info


def whereabouts(
    program: Program, pc: int, registers: Sequence[int], read: Reader
) -> tuple[SourceLine | None, str]:
    """The user's innermost line, and a line of text for each call, with repeats counted."""
    info = _info(program)
    page = cache(lambda start: read(start, min(_PAGE, info.memory_bytes - start)))

    def read_by_pages(address: int, size: int) -> bytes:
        """An overflowed stack has many thousands of frames, and each read of a board is slow."""
        return page(address & -_PAGE)[address % _PAGE :][:size]

    frames = info.call_stack(pc, registers, read_by_pages, info.stack_top // WORD + 2)
    calls = [(frame.function.name, frame.line) for frame in frames if frame.line]
    lines = []
    for (name, (file, line, _)), same in groupby(calls):
        count = sum(1 for _ in same)
        lines.append(f"\n  in {name}, at {file}:{line}" + f" ({count:,} times)" * (count > 1))
    if len(lines) > _MOST_CALLS_SHOWN:
        lines[_MOST_CALLS_SHOWN - 2 : -1] = ["\n  ..."]
    return calls[0][1] if calls else None, "".join(lines) if len(calls) > 1 else ""


def cause(
    program: Program, pc: int, address: int, registers: Sequence[int]
) -> tuple[str, str] | None:
    """What a bad address means, if it is more than that, and some advice."""
    stack_pointer = registers[STACK_POINTER]
    if not program.source_at(pc) and (known := _DELIBERATE.get(program.describe(pc).split("+")[0])):
        return known
    if stack_pointer >> 31 and address >= stack_pointer:
        return "Stack overflow", (
            f"The stack has {_info(program).stack_top:,} bytes. Look for a recursion that never "
            "ends, or make a large local array `static`."
        )
    return None


def failed_call(program: Program, registers: Sequence[int]) -> SourceLine | None:
    """For a pc outside the code: the line of the call through a pointer that led there, if any."""
    after = registers[RETURN_ADDRESS]
    jump = program.item_at(after - 2)
    called = jump and jump.end == after and _CALL_BY_POINTER.match(jump.source)
    return _info(program).line_at(after - 2) if called else None


def ending(program: Program, pc: int, registers: Sequence[int]) -> str:
    """The message for a `halt` of the runtime's."""
    function = _info(program).function_at(pc)
    how = "`exit` was called with" if function and function.name == "exit" else "`main` returned"
    return f"Halted: {how} {INT.wrap(registers[0])}"


def words_of_globals(program: Program, memory: dict[int, int]) -> dict[int, int]:
    """The part of `memory` that holds the user's global variables."""
    return {
        address: memory[address]
        for _, type_, _, location in _info(program).globals
        if location
        for address in range(location.at, location.at + type_.size, WORD)
    }
