"""Writes a whole program as one assembly text, assembles it, and records the way back to the C.

Memory, from address 0: the stack, code, data, the heap. The stack grows down, so when it
overflows it leaves memory and the machine faults. Nothing has to check for that.
"""

import os
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from sm213.asm import InputError, assemble
from sm213.asm.errors import printable
from sm213.asm.syntax import REGISTER_NUMBERS

from . import layout
from .assembly import Assembly
from .back_end import Code
from .c_types import WORD, round_up
from .check import diagnostic, refusal
from .debug_info import CompiledProgram, DebugInfo
from .emit import Line
from .gather import HEAP, Parts
from .source_map import Origin, SourceMap
from .text import INDENT, data_rows, row
from .tree import CError, Data, Label, Statement, Symbol

_START_BYTES = 6 + 2 + 6 + 2
_ARGUMENT_BYTES = 2 * (6 + 2 + 2)
_LEAST_STACK = 256
_MOST_QUOTED_LINES = 6


def link(parts: Parts, arguments: Sequence[str], memory_bytes: int) -> CompiledProgram:
    return _Linker(parts, arguments, memory_bytes).link()


class _Linker:
    def __init__(self, parts: Parts, arguments: Sequence[str], memory_bytes: int) -> None:
        self.parts, self.arguments, self.memory_bytes = parts, arguments, memory_bytes
        self.objects = dict(parts.objects)
        self.text: list[str] = []
        self.taken = {*parts.exported, *REGISTER_NUMBERS}
        self.taken.update(name for helper in parts.helpers.values() for name in helper.labels)
        self.counts: dict[str, int] = {}
        self.names: dict[Label | str, str] = {}
        self.origins: dict[Line, Origin] = {}
        self.first_lines: dict[Assembly, int] = {}

        main = parts.exported["main"]
        self.argv = None
        if isinstance(main, Symbol) and main.type.parameters:
            self.argv = Label("argv")
            own_name = parts.units[0].name
            words = {Label(f"argv{n}"): word for n, word in enumerate([own_name, *arguments])}
            pointers = {WORD * n: (label, 0) for n, label in enumerate(words)}
            self.objects[self.argv] = Data(bytes(WORD * len(words) + WORD), pointers)
            self.objects |= {label: Data(os.fsencode(w) + b"\0", {}) for label, w in words.items()}
        elif arguments:
            raise InputError(
                f"{parts.units[0].name}: error: `main` takes no arguments; to receive "
                f"`{printable(arguments[0])}`, make it `int main(int argc, char *argv[])`"
            )
        self.start_bytes = _START_BYTES + _ARGUMENT_BYTES * bool(self.argv)

    def name(self, label: Label | str) -> str:
        """A global keeps its name if that is a valid one. Other labels get a suffix if need be."""
        key = label.name if isinstance(label, Symbol) and label.kind == "global" else label
        if key not in self.names:
            if isinstance(key, Label):
                self.names[key] = self.fresh(key.name)
            else:
                self.names[key] = self.fresh(key) if key in REGISTER_NUMBERS or "$" in key else key
        return self.names[key]

    def fresh(self, wish: str) -> str:
        name = wish = wish.replace("$", "_")
        while name in self.taken:
            self.counts[wish] = self.counts.get(wish, 1) + 1
            name = f"{wish}_{self.counts[wish]}"
        self.taken.add(name)
        return name

    def link(self) -> CompiledProgram:
        parts = self.parts
        code_bytes = self.start_bytes + sum(
            line.size for code in parts.functions.values() for line in code.lines
        )
        code_bytes = round_up(
            code_bytes + sum(helper.size for helper in parts.helpers.values()), 16
        )
        size = code_bytes + sum(round_up(len(data.image)) for data in self.objects.values()) + WORD
        size += sum(round_up(file.size, 256) + 256 for file in parts.files)
        top = self.stack_size(size)

        for symbol in (*parts.functions, *self.objects):  # these get the first choice of names
            self.name(symbol)
        self.write_start(top)
        for code in parts.functions.values():
            self.write_function(code)
        for helper in parts.helpers.values():
            self.text.append("")
            self.first_lines[helper] = len(self.text) + 1
            self.text += helper.lines
        address = top + code_bytes
        for file in parts.files:
            address = round_up(address, 256)
            self.text += ["", f"# {printable(file.name)}", f".pos {address:#x}"]
            self.first_lines[file] = len(self.text) + 1
            self.text += file.moved_to(address)
            address = round_up(address + file.size)
        self.write_data(address)
        return self.finish()

    def stack_size(self, program_bytes: int) -> int:
        """The stack has what the program leaves over, or half of that if there is a heap."""
        free = self.memory_bytes - program_bytes
        if free < _LEAST_STACK:
            raise InputError(
                f"{self.parts.units[0].name}: error: the code and data take {program_bytes:,} "
                f"bytes and the stack at least {_LEAST_STACK}, "
                f"but memory has only {self.memory_bytes:,}"
            )
        free //= 2 if HEAP in self.parts.exported else 1
        return free & -(0x1000 if free >= 0x10000 else 0x10)

    def write_start(self, top: int) -> None:
        files = [unit.name for unit in self.parts.units] + [file.name for file in self.parts.files]
        self.text += [
            f"# Compiled from {printable(', '.join(files))}.",
            "# r5 is the stack pointer, r6 the return address, and r0 a function's result.",
            "",
            f".pos {top:#x}",
            f"{self.fresh('start')}:",
            row("ld", f"${top:#x}, r5", "the stack grows down from here to address 0"),
        ]
        if self.argv:
            for value, note in ((self.name(self.argv), "argv"), (len(self.arguments) + 1, "argc")):
                self.text += [row("ld", f"${value}, r0"), row("deca", "r5")]
                self.text.append(row("st", "r0, (r5)", note))
        self.text += [
            row("gpc", "$6, r6"),
            row("j", "main"),
            row("halt", "", "r0 = main's result"),
        ]

    def write_function(self, code: Code) -> None:
        text, statement = self.text, code.routine.enter
        text += ["", *self.quoted(statement)]
        shown, begun = statement.place[:2], set()
        for first, second in pairwise(code.lines):  # the official assembler keeps only one label
            if first.target and second.target and not (first.mnemonic or second.mnemonic):
                self.names[second.target] = self.name(first.target)
        for line in code.lines:
            name = self.name(line.target) if line.target else ""
            if not line.mnemonic:
                text += [f"{name}:"] * (text[-1] != f"{name}:")
                continue
            implied = line.statement.kind == "goto" and line.statement.value
            if implied != "unplaced":
                statement = line.statement
            if statement.place[:2] != shown:
                shown = statement.place[:2]
                text += [INDENT + comment for comment in self.quoted(statement)]
            text.append(row(line.mnemonic, line.operands.replace("{}", name), line.note))
            self.origins[line] = len(text), statement, not implied and statement not in begun
            begun.add(statement)

    def quoted(self, statement: Statement) -> list[str]:
        file, first, _ = statement.place
        lines = self.parts.sources[file][first - 1 : statement.last_line][:_MOST_QUOTED_LINES]
        return [f"# {printable(line.strip()[:200])}" for line in lines]

    def write_data(self, address: int) -> None:
        heap = HEAP in self.parts.exported
        if self.objects or heap:
            self.text += ["", f".pos {address:#x}"]
        addresses = {}
        for label, data in self.objects.items():
            addresses[self.name(label)] = address
            address += round_up(len(data.image))
        for label, data in self.objects.items():
            try:
                self.text += data_rows(label, data, self.name, addresses)
            except CError as error:
                raise refusal([error], self.parts.sources) from None
        if heap:
            self.text += [
                f"{HEAP}:",
                row(".long", hex(self.memory_bytes), "the heap follows this word"),
            ]

    def finish(self) -> CompiledProgram:
        parts, text = self.parts, "\n".join(self.text) + "\n"
        assembled = assemble(text, f"the assembly of {parts.units[0].name}")
        program = CompiledProgram(
            parts.units[0].name, assembled.entry, assembled.items, assembled.labels
        )
        addresses = {label: program.labels[self.name(label)] for label in self.objects}
        program.debug, program.assembly = DebugInfo(self.memory_bytes), text
        starts = {symbol: program.labels[self.name(symbol)] for symbol in parts.functions}
        SourceMap(parts, program, addresses | starts).record(
            self.origins, self.first_lines, program.entry + self.start_bytes
        )
        program.warnings = [
            str(diagnostic(warning, parts.sources)).replace(": error: ", ": warning: ", 1)
            for warning in parts.warnings
        ]
        program.layout = partial(
            layout.describe, parts, addresses, program.debug, program.by_address[-1].end
        )
        program.relink = partial(link, parts, self.arguments)
        return program
