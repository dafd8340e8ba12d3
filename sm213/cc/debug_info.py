"""From a compiled program back to its C: lines, functions, frames, variables and values.

    info = debug_info(program)                      # None unless it was made from C
    info.line_at(pc)                                # SourceLine(file, line, text)
    info.function("main").start                     # where to break on a function
    for frame in info.call_stack(pc, registers, machine.read):
        for variable in info.variables_at(frame.pc):
            print(variable.name, frame.value_text(variable, machine.read))

To step by line, run until the pc is in `info.statements`. To step over calls as well, pass by the
statements at which `call_stack` is deeper, or the frame's `base` lower, than at the start.

An `Item` of such a program has the line number and text of the generated assembly, which is
`program.assembly`. This module does not import the compiler.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from sm213.asm import Program
from sm213.asm.isa import MEMORY_BYTES, RETURN_ADDRESS, STACK_POINTER, WORD_MASK

from .c_types import WORD, Type

#: Gives `size` bytes at an address, as `Machine.read` does.
Reader = Callable[[int, int], bytes]

_MOST_VALUES = 200


class SourceLine(NamedTuple):
    file: str
    line: int  #: from 1
    text: str


class Function(NamedTuple):
    """A range of code. At `start` its arguments are on the stack, and can be read already."""

    name: str
    start: int
    end: int  #: the address after its last instruction
    origin: Literal["c", "assembly", "runtime"]  #: the start-up code, `start`, is runtime


class FrameRule(NamedTuple):
    """Where the frame is, just before an instruction runs.

    A frame's base is the r5 that its function was called with: the first argument's address.
    """

    depth: int = 0  #: base = r5 + depth
    return_slot: int | None = None  #: the return address is at base + this; if None, it is in r6


class Location(NamedTuple):
    kind: Literal["address", "frame", "register"]
    at: int  #: an address, an offset from the frame's base, or a register's number


class Variable(NamedTuple):
    name: str
    type: Type
    kind: Literal["global", "static", "parameter", "local"]
    #: None before its first assignment, or when its register has been reused after its last use.
    location: Location | None


class ReturnAddress(int):
    """A caller's pc. Its variables are those of the call, whose block may end right after it."""


class Frame(NamedTuple):
    """One call that has not yet returned."""

    function: Function
    pc: int  #: the next instruction; in a caller, the return address
    base: int
    line: SourceLine | None  #: in a caller, the line of the call
    registers: Sequence[int]

    def address_of(self, variable: Variable) -> int | None:
        """Where a variable of `variables_at(self.pc)` is, if it is in memory."""
        location = variable.location
        if location is None or location.kind == "register":
            return None
        return location.at + self.base * (location.kind == "frame") & WORD_MASK

    def value_text(self, variable: Variable, read: Reader, memory_bytes: int = MEMORY_BYTES) -> str:
        """The value of a variable of `variables_at(self.pc)`, as C would write it."""
        if variable.location is None:
            return "<no value here>"
        address = self.address_of(variable)
        if address is None:
            word = self.registers[variable.location.at]
            return format_scalar(variable.type, word, read, memory_bytes)
        return format_value(variable.type, address, read, memory_bytes)


class DebugInfo:
    """What the compiler knows about one program. The linker fills it in."""

    def __init__(self, memory_bytes: int = MEMORY_BYTES) -> None:
        self.memory_bytes = memory_bytes  #: the RAM that the program was laid out for
        self.stack_top = 0  #: r5 at the start; the stack grows down from here to address 0
        #: The lines of the user's files, the main one first.
        self.sources: dict[str, list[str]] = {}
        self.functions: list[Function] = []  #: lowest address first
        self.globals: list[Variable] = []
        #: For each instruction that comes from the user's C or assembly. The runtime has none.
        self.lines: dict[int, SourceLine] = {}
        self.statements: set[int] = set()  #: the addresses at which a line's work starts
        self.frame_rules: dict[int, FrameRule] = {}  #: for each instruction
        #: For each C function's start: the variables of its open blocks, given a pc.
        self.locators: dict[int, Callable[[int], list[Variable]]] = {}

    def line_at(self, address: int) -> SourceLine | None:
        """The line that the instruction at `address` comes from."""
        return self.lines.get(address)

    def function(self, name: str) -> Function | None:
        return next((function for function in self.functions if function.name == name), None)

    def function_at(self, address: int) -> Function | None:
        index = bisect_right(self.functions, address, key=lambda function: function.start)
        if index and address < self.functions[index - 1].end:
            return self.functions[index - 1]
        return None

    def variables_at(self, pc: int) -> list[Variable]:
        """The parameters and locals in scope, in the order of declaration, less hidden ones."""
        if isinstance(pc, ReturnAddress):
            pc = self._before(pc)
        function = self.function_at(pc)
        locate = function and self.locators.get(function.start)
        return locate(pc) if locate else []

    def variable(self, name: str, pc: int) -> Variable | None:
        """What `name` means at `pc`: a local if there is one, or else a global."""
        return next((v for v in (*self.variables_at(pc), *self.globals) if v.name == name), None)

    def call_stack(
        self, pc: int, registers: Sequence[int], read: Reader, limit: int = 1000
    ) -> list[Frame]:
        """The frames between two instructions, from the innermost out to `main`.

        It ends early at a frame that has been overwritten, and is empty outside the code.
        """
        frames: list[Frame] = []
        stack_pointer, call = registers[STACK_POINTER], pc
        while len(frames) < limit and call in self.frame_rules:
            function, rule = self.function_at(call), self.frame_rules[call]
            if function is None or (frames and function is self.functions[0]):
                break
            base = stack_pointer + rule.depth & WORD_MASK
            frames.append(Frame(function, pc, base, self.line_at(call), registers))
            if rule.return_slot is not None:
                slot = base + rule.return_slot & WORD_MASK
                if slot + WORD > self.memory_bytes:
                    break
                pc = int.from_bytes(read(slot, WORD))
            elif len(frames) == 1 and function is not self.functions[0]:
                pc = registers[RETURN_ADDRESS]
            else:
                break
            stack_pointer, pc, call = base, ReturnAddress(pc), self._before(pc)
        return frames

    def _before(self, address: int) -> int:
        """The address of the instruction before."""
        return address - 2 if address - 2 in self.frame_rules else address - 6


class CompiledProgram(Program):
    """A program made from C."""

    is_compiled = True
    debug: DebugInfo
    assembly: str  #: all of it, as `sm213 cc` prints it
    warnings: list[str]
    layout: Callable[[], str]  #: what `sm213 cc --layout` prints
    relink: Callable[[int], "CompiledProgram"]

    def source_at(self, address: int) -> SourceLine | None:
        item = self.item_at(address)
        return self.debug.line_at(item.address) if item else None

    def for_memory(self, memory_bytes: int) -> "CompiledProgram":
        return self if memory_bytes == self.debug.memory_bytes else self.relink(memory_bytes)


def debug_info(program: Program) -> DebugInfo | None:
    return program.debug if isinstance(program, CompiledProgram) else None


def quote(data: bytes, mark: str = '"') -> str:
    """Bytes as a C string or character."""
    escapes = {9: "\\t", 10: "\\n", 13: "\\r", 92: "\\\\", ord(mark): "\\" + mark}
    text = "".join(escapes.get(b) or (chr(b) if 32 <= b < 127 else f"\\{b:03o}") for b in data)
    return mark + text + mark


def _string(address: int, size: int, read: Reader) -> str:
    text, end, _ = read(address, min(size, _MOST_VALUES)).partition(b"\0")
    return quote(text) + "..." * (not end and size > _MOST_VALUES)


def format_scalar(type_: Type, word: int, read: Reader, memory_bytes: int = MEMORY_BYTES) -> str:
    """An integer or a pointer, such as `-3`, `65 'A'`, `RED` or `0x1000 "text"`."""
    value = type_.wrap(word)
    if type_.kind == "pointer":
        if type_.target.name == "char" and 0 < value < memory_bytes:
            return f"{value:#x} {_string(value, memory_bytes - value, read)}"
        return f"{value:#x}" if value else "NULL"
    if type_.name.endswith("char"):
        return f"{value} " + quote(bytes([value & 255]), "'")
    return type_.record.constants.get(value, str(value)) if type_.record else str(value)


def format_value(type_: Type, address: int, read: Reader, memory_bytes: int = MEMORY_BYTES) -> str:
    """The object at `address`, such as `{x = 1, y = {2, 3}}`. A large one is cut short."""
    budget = iter(range(_MOST_VALUES))

    def text(type_: Type, at: int) -> str:
        if type_.is_scalar:
            return format_scalar(type_, int.from_bytes(read(at, type_.size)), read, memory_bytes)
        if type_.kind == "array" and type_.target.name == "char":
            return _string(at, type_.size, read)
        if type_.kind == "array":
            count = min(type_.length or 0, _MOST_VALUES + 1)
            parts = [("", type_.target, n * type_.target.size) for n in range(count)]
        else:
            parts = [(f.name and f"{f.name} = ", f.type, f.offset) for f in type_.body.fields]
        shown = []
        for name, inner, offset in parts:
            if next(budget, None) is None:
                shown.append("...")
                break
            shown.append(name + text(inner, at + offset))
        return "{" + ", ".join(shown) + "}"

    if not type_.is_complete:
        return f"<{type_} at {address:#x}>"
    if address + type_.size > memory_bytes:
        return f"<{address:#x} is outside memory>"
    return text(type_, address)
