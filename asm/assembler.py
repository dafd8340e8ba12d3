"""The assembler, in two passes: place every line and label, then encode."""

from collections.abc import Callable

from . import isa
from .encoding import Field, Layout, layout_of, spellings
from .errors import InputError, Mistake, Report, quoted
from .program import Item, Program
from .symbols import AlreadyReported, Symbols, word
from .syntax import REGISTER_NUMBERS, Operands, string_bytes, without_comment

#: How each directive is written. `Assembler` has a method for it, such as `dot_pos`.
DIRECTIVES = {
    ".pos": (".pos address",),
    ".long": (".long value", ".long value, count"),
    ".byte": (".byte value, value, ...",),
    ".ascii": ('.ascii "text"',),
    ".asciz": ('.asciz "text"',),
    ".space": (".space bytes",),
    ".align": (".align bytes",),
    ".equ": (".equ name, value",),
    ".entry": (".entry address",),
}
ALIASES = {".address": ".pos", ".data": ".long"}
_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_SHAPES = {
    name: [Operands(usage[len(name) :]).shape for usage in usages]
    for name, usages in DIRECTIVES.items()
}

#: Makes an item's bytes in the second pass, given its address.
Encoder = Callable[[int], bytes]


def assemble(source: str, name: str = "<source>") -> Program:
    """Assemble `source`, or raise an `InputError` with all that is wrong with it."""
    return Assembler(source, name).run()


class Assembler:
    def __init__(self, source: str, name: str) -> None:
        self.report = Report(name, source)
        self.symbols = Symbols(self.report)
        self.line = 0
        self.column = 0  # where the line's instruction or directive starts
        self.address = 0
        self.lost = False  # an error has made `address` meaningless until the next `.pos`
        self.code_end = -1  # the address after the latest instruction
        self.total_bytes = 0
        self.waiting: list[str] = []  # labels that will name the next item
        # For each item: address, size, line, column, whether it is code, and its encoder.
        self.placed: list[tuple[int, int, int, int, bool, Encoder]] = []
        self.entry: tuple[Operands, int, int] | None = None
        self.parsed: dict[str, tuple[int, Encoder]] = {}  # programs repeat their instructions

    def run(self) -> Program:
        for text in self.report.lines:
            self.line += 1
            try:
                self.read_line(text)
            except Mistake as mistake:
                self.report.add(self.line, mistake.moved(self.column))
            except AlreadyReported:
                self.lost = True
        self.name_this_address()
        self.symbols.finish()
        self.check_overlaps()
        items = self.encode()
        entry = self.find_entry(items)
        self.report.check()
        if entry is None:
            raise InputError(
                f"{self.report.name}: error: the file has no instruction; "
                "a program needs at least a `halt`"
            )
        return Program(self.report.name, entry, items, self.symbols.labels)

    # The first pass

    def read_line(self, text: str) -> None:
        code = without_comment(text).rstrip()
        start = 0
        while (colon := code.find(":", start)) >= 0:
            label = code[start:colon].strip()
            if len(label.split()) > 1 or "'" in label or '"' in label:
                break
            try:
                self.symbols.declare(label, self.line)
                self.waiting.append(label)
            except Mistake as mistake:
                self.report.add(self.line, mistake.moved(code.index(label, start)))
            start = colon + 1
        statement = code[start:].lstrip()
        self.column = len(code) - len(statement)
        if statement.startswith("."):
            self.directive(statement)
        elif statement:
            self.instruction(statement)

    def instruction(self, statement: str) -> None:
        if statement not in self.parsed:
            mnemonic, operands = _split(statement)
            row = spellings(mnemonic).get(operands.shape)
            if row is None:
                from . import advice

                self.name_this_address()
                self.address += 2  # at least, and later branches should not be measured short
                raise advice.bad_instruction(statement, mnemonic, operands)
            self.parsed[statement] = row[0].size, _Instruction(self.symbols, *row, operands)
        size, encoder = self.parsed[statement]
        if self.address % 2 and not self.lost:
            odd = Mistake(
                f"an instruction cannot run from the odd address {self.address:#x}",
                "Put `.align 2` before it.",
                self.column,
            )
            self.report.add(self.line, odd)
            self.address += 1
        self.name_this_address()
        self.place(size, encoder, is_code=True)

    def directive(self, statement: str) -> None:
        written, operands = _split(statement)
        name = ALIASES.get(written, written)
        if name == ".byte":
            shapes = [",".join("_" * max(1, len(operands.values)))]
        else:
            shapes = _SHAPES.get(name, [])
        try:
            if operands.shape not in shapes:
                from . import advice

                raise advice.bad_directive(written, operands, shapes)
            action = getattr(self, f"dot_{name[1:]}")(operands)
        except Mistake:
            self.lost = True
            raise
        if action:
            self.name_this_address()
            self.place(*action)

    def name_this_address(self) -> None:
        for label in self.waiting:
            self.symbols.labels[label] = self.address
        self.waiting.clear()

    def place(self, size: int, encoder: Encoder, is_code: bool = False) -> None:
        address = self.address
        self.address += size
        if is_code:
            self.code_end = self.address
        if self.address > isa.MEMORY_BYTES:
            if not self.lost:
                self.lost = True
                raise Mistake(
                    f"{size:,} bytes at {address:#x} reach outside the 1 MiB of memory",
                    f"The last address is {isa.MEMORY_BYTES - 1:#x}.",
                )
        elif size:
            # Where an item's true address is unknown, it is still encoded to find its errors.
            known_size = 0 if self.lost else size
            self.placed.append((address, known_size, self.line, self.column, is_code, encoder))
            self.total_bytes += size
            if self.total_bytes > isa.MEMORY_BYTES:  # more than memory holds: no need to go on
                self.check_overlaps()
                self.report.check()

    # A directive that stands for data returns its size and its encoder.

    def dot_pos(self, operands: Operands) -> None:
        self.address = self.bounded(operands, 0, "address", 0, isa.WORD_MASK)  # `place` checks it
        self.lost = False
        self.symbols.carried.update(self.waiting)

    def dot_long(self, operands: Operands) -> tuple[int, Encoder]:
        count = 1
        if len(operands.values) == 2:
            hint = "The second number repeats the first. For two values, write two lines."
            count = self.bounded(operands, 1, "count", 1, isa.MEMORY_BYTES // 4, hint)
        return 4 * count, lambda _: self.number(operands, 0, 4) * count

    def dot_byte(self, operands: Operands) -> tuple[int, Encoder]:
        indices = range(len(operands.values))
        return len(indices), lambda _: b"".join(self.number(operands, n, 1) for n in indices)

    def dot_ascii(self, operands: Operands, end: bytes = b"") -> tuple[int, Encoder]:
        try:
            if not operands.values[0].startswith('"'):
                raise Mistake("expected text in double quotes", 'Write it as "text".')
            data = string_bytes(operands.values[0]) + end
        except Mistake as mistake:
            raise mistake.moved(operands.column(0)) from None
        return len(data), lambda _: data

    def dot_asciz(self, operands: Operands) -> tuple[int, Encoder]:
        return self.dot_ascii(operands, b"\0")

    def dot_space(self, operands: Operands) -> tuple[int, Encoder]:
        size = self.bounded(operands, 0, "size", 0)
        return size, lambda _: bytes(size)

    def dot_align(self, operands: Operands) -> None:
        boundary = self.bounded(operands, 0, "alignment", 1)
        if boundary & boundary - 1:
            raise Mistake(
                f"the alignment {boundary} is not a power of two",
                "It counts bytes: `.align 4` for words, `.align 2` for instructions.",
                operands.column(0),
            )
        # Code may run on into the gap, where zeros would load r0 and split the next instruction.
        nop = layout_of(isa.FORM["nop"]).fixed_bits.to_bytes(2)
        while self.address == self.code_end and self.address % boundary and not self.lost:
            self.place(2, lambda _: nop, is_code=True)
        self.address += -self.address % boundary

    def dot_equ(self, operands: Operands) -> None:
        self.symbols.define(operands, self.line, self.column)

    def dot_entry(self, operands: Operands) -> None:
        if self.entry:
            raise Mistake(f"line {self.entry[1]} already sets the entry", "Remove one of them.")
        self.entry = operands, self.line, self.column

    def bounded(
        self,
        operands: Operands,
        index: int,
        what: str,
        low: int,
        high: int = isa.MEMORY_BYTES,
        hint: str = "",
    ) -> int:
        value = self.symbols.value(operands, index)
        column = operands.column(index)
        if value < low:
            message = f"the {what} {value} is below {low}"
            raise Mistake(message, hint or f"Use {low} or more.", column)
        if value > high:
            message = (
                f"the {what} {quoted(operands.values[index])} goes outside the 1 MiB of memory"
            )
            raise Mistake(
                message, hint or f"The last address is {isa.MEMORY_BYTES - 1:#x}.", column
            )
        return value

    # The second pass

    def check_overlaps(self) -> None:
        """Blame the later line of each clash, once for a block that runs over another."""
        end = owner = blamed_end = 0
        owner_column = 0
        for address, size, line, column, _, _ in sorted(self.placed, key=lambda item: item[0]):
            if size and address < end:
                if address > blamed_end or not blamed_end:
                    later, at = max((line, column), (owner, owner_column))
                    clash = Mistake(
                        f"this overwrites the bytes that line {min(line, owner)} "
                        f"put at {address:#x}",
                        "Move one of the two blocks with `.pos`, so that they do not overlap.",
                        at,
                    )
                    self.report.add(later, clash)
                blamed_end = max(end, address + size)
            if size and address + size > end:
                end, owner, owner_column = address + size, line, column

    def encode(self) -> list[Item]:
        items = []
        lines = self.report.lines
        for address, _, line, column, is_code, encoder in self.placed:
            try:
                items.append(Item(address, encoder(address), is_code, line, lines[line - 1]))
            except Mistake as mistake:
                self.report.add(line, mistake.moved(column))
            except AlreadyReported:
                continue
        return items

    def number(self, operands: Operands, index: int, size: int) -> bytes:
        value = self.symbols.value(operands, index)
        try:
            return (word(value, 0, 8 * size) % (1 << 8 * size)).to_bytes(size)
        except Mistake as mistake:
            raise mistake.moved(operands.column(index)) from None

    def find_entry(self, items: list[Item]) -> int | None:
        if self.entry is None:
            return next((item.address for item in items if item.is_code), None)
        operands, line, column = self.entry
        try:
            entry = self.symbols.value(operands, 0)
            if any(item.address <= entry < item.end for item in items) or self.report.diagnostics:
                return entry
            raise Mistake(
                f"the program puts nothing at the entry {entry:#x}",
                "Name the label of an instruction.",
                operands.column(0),
            )
        except Mistake as mistake:
            self.report.add(line, mistake.moved(column))
        except AlreadyReported:
            pass
        return None


def _split(statement: str) -> tuple[str, Operands]:
    """The mnemonic or directive in lower case, and what follows it."""
    first = statement.split(None, 1)[0]
    if not first.isalpha():  # no space is needed in `ld$1,r0`, `j(r6)` or `.pos0x100`
        rest = first[1:].lstrip(_LETTERS if first[0] == "." else _LETTERS + "0123456789_")
        first = first[: len(first) - len(rest)]
    return first.lower(), Operands(statement[len(first) :], len(first))


class _Instruction:
    """The encoder of one instruction's text. Only a branch depends on where it stands."""

    __slots__ = ("data", "fields", "layout", "operands", "symbols")

    def __init__(
        self, symbols: Symbols, layout: Layout, fields: tuple[Field, ...], operands: Operands
    ) -> None:
        self.symbols = symbols
        self.layout = layout
        self.fields = fields
        self.operands = operands
        self.data = b""

    def __call__(self, address: int) -> bytes:
        if self.data and not self.layout.is_branch:
            return self.data
        bits = self.layout.fixed_bits
        for index, field in enumerate(self.fields):
            if field.kind == "register":
                value = REGISTER_NUMBERS.get(self.operands.values[index], -1)
            else:
                value = self.symbols.value(self.operands, index)
                if field.kind == "branch":
                    value -= address + self.layout.size
            if not field.holds(value):
                from . import advice

                text = self.operands.values[index]
                mistake = advice.bad_value(self.layout, field, text, value)
                if field.kind == "branch" and text in self.symbols.carried:
                    mistake.hint = advice.carried_label(text)
                raise mistake.moved(self.operands.column(index))
            bits |= field.pack(value)
        self.data = bits.to_bytes(self.layout.size)
        return self.data
