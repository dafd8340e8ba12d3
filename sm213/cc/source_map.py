"""Fills in a linked program's `DebugInfo`."""

from itertools import pairwise, takewhile

from sm213.asm import Item

from .assembly import Assembly, frame_rules
from .back_end import Code
from .debug_info import CompiledProgram, FrameRule, Function, Location, SourceLine, Variable
from .emit import Line
from .gather import Parts
from .library import is_library
from .locations import Locator
from .tree import Label, Statement, Symbol

#: An instruction's line in the assembly, the statement that it counts under, and if it begins that.
Origin = tuple[int, Statement, bool]


class SourceMap:
    def __init__(self, parts: Parts, program: CompiledProgram, addresses: dict[Label, int]) -> None:
        self.parts, self.program, self.addresses = parts, program, addresses
        self.info = program.debug
        self.by_line = {item.line: item for item in program.items if item.is_code}

    def record(
        self, origins: dict[Line, Origin], first_lines: dict[Assembly, int], start_end: int
    ) -> None:
        parts, info, entry = self.parts, self.info, self.program.entry
        info.stack_top = entry
        info.sources = {
            name: lines for name, lines in parts.sources.items() if not is_library(name)
        }
        info.sources |= {file.name: file.lines for file in parts.files}
        info.globals = [
            Variable(s.name, s.type, s.kind, Location("address", self.addresses[s]))
            for unit in parts.units
            for s in unit.objects
            if s.kind == "global" or (s.kind == "static" and not s.in_function)
        ]
        info.functions.append(Function("start", entry, start_end, "runtime"))
        start = takewhile(lambda item: item.address < start_end, self.program.items)
        info.frame_rules |= {item.address: FrameRule() for item in start}

        called = {"main"}
        for symbol, code in parts.functions.items():
            self.function(symbol, code, origins)
            called.update(
                line.target.name for line in code.lines if isinstance(line.target, Symbol)
            )
        for part, first in first_lines.items():
            self.assembly(part, first, called)
        info.functions.sort(key=lambda function: function.start)

    def note_line(self, item: Item, file: str, line: int, begins: bool) -> None:
        self.info.lines[item.address] = SourceLine(file, line, self.info.sources[file][line - 1])
        if begins:
            self.info.statements.add(item.address)

    def function(self, symbol: Symbol, code: Code, origins: dict[Line, Origin]) -> None:
        info, start = self.info, self.addresses[symbol]
        locator, ours = Locator(code, self.addresses), symbol not in self.parts.in_runtime
        for line in code.lines:
            if line.mnemonic:
                number, statement, begins = origins[line]
                item = self.by_line[number]
                locator.lines[item.address], info.frame_rules[item.address] = line, line.rule
                if ours:
                    self.note_line(item, statement.place.file, statement.place.line, begins)
        info.functions.append(Function(symbol.name, start, item.end, "c" if ours else "runtime"))
        if ours:
            info.locators[start] = locator

    def assembly(self, part: Assembly, first_line: int, called: set[str]) -> None:
        """A function starts at each label that is called, from C or after a `gpc`."""
        numbers = range(first_line, first_line + len(part.lines))
        items = sorted(self.by_line[number] for number in numbers if number in self.by_line)
        if not items:
            return
        code = [statement for _, statement in part.statements if statement]
        called = called | {b.split()[-1] for a, b in pairwise(code) if a.lower().startswith("gpc")}
        labels, ours = self.program.labels, part in self.parts.files
        starts = {items[0].address: self.program.describe(items[0].address)}
        starts |= {labels[name]: name for name in sorted(called & part.labels) if name in labels}
        code_starts = sorted(starts.keys() & {item.address for item in items})
        for start, end in pairwise([*code_starts, items[-1].end]):
            origin = "assembly" if ours else "runtime"
            self.info.functions.append(Function(starts[start], start, end, origin))  # type: ignore[arg-type]
        self.info.frame_rules |= frame_rules(items, starts)
        for item in items if ours else ():
            self.note_line(item, part.name, item.line - first_line + 1, True)
