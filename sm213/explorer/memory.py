"""Registers, data and the stack, with the names that the source gives them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise

from sm213.asm.isa import MEMORY_BYTES, STACK_POINTER
from sm213.cc.c_types import WORD, Type, round_up
from sm213.cc.debug_info import Frame, debug_info
from sm213.model.reference import signed

from .bench import Bench
from .fields import Json

ROWS = 64
_MOST_FRAMES = 24
_LONGEST = 80  # letters of a variable and its value
_BLOCK = 1024
_NEAR_STACK = 1 << 14  # a word that points this near the top of the stack is taken for a pointer
_LOAD_R5, _INCA_R5 = b"\x05\x00", b"\x64\x05"
_GPC = 0x6F

#: Where a C object is, its name and its type.
_Object = tuple[int, str, Type]


def member(name: str, type_: Type, offset: int) -> tuple[str, Type] | None:
    """The scalar that holds this byte of an object, such as `parts[1].grade`; None for padding."""
    if type_.kind == "array":
        index, offset = divmod(offset, type_.target.size or 1)
        return member(f"{name}[{index}]", type_.target, offset)
    if type_.kind != "struct":
        return name, type_
    for field in type_.body.fields:
        if 0 <= offset - field.offset < field.type.size:
            inner = f"{name}.{field.name}" if field.name else name
            return member(inner, field.type, offset - field.offset)
    return None


def _small_values(members: list[tuple[str, Type, int]]) -> str:
    """The chars and shorts of a word, given the name, the type and the value of each byte."""
    data = bytes(byte for _, _, byte in members)
    if all(type_.size == 1 for _, type_, _ in members) and any(32 <= b < 127 for b in data):
        return "'" + "".join(chr(b) if 32 <= b < 127 else "·" for b in data) + "'"
    scalars = groupby(members, key=lambda member: member[:2])
    values = (type_.wrap(int.from_bytes(b for _, _, b in run)) for (_, type_), run in scalars)
    return ",".join(map(str, values))


def _differences(old: bytes, new: bytes, start: int = 0) -> Iterator[int]:
    """The addresses of the words that differ, from `start` up."""
    if old == new:
        return
    for block in range(start - start % _BLOCK, MEMORY_BYTES, _BLOCK):
        if old[block : block + _BLOCK] != new[block : block + _BLOCK]:
            words = range(max(block, start), block + _BLOCK, WORD)
            yield from (at for at in words if old[at : at + WORD] != new[at : at + WORD])


def _after_rows(words: Sequence[int]) -> int | None:
    """The first of these words that a list has no room for."""
    return words[ROWS] if len(words) > ROWS else None


class Memory:
    """What is known of one program's memory before it runs."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        program = self._program = bench.program
        self._info = debug_info(program)
        code = [item for item in program.items if item.is_code]
        self._returns = {b.end for a, b in pairwise(code) if a.data[0] == _GPC}
        self._globals: list[_Object] = []
        self._stack_top = 0
        if self._info:
            self._stack_top = self._info.stack_top
            placed = [(v.location.at, v.name, v.type) for v in self._info.globals if v.location]
            self._globals = sorted(placed, key=lambda found: found[0])
            spans = (range(at & ~3, at + type_.size, WORD) for at, _, type_ in self._globals)
            self._data = sorted({at for span in spans for at in span})
        else:
            self._data = program.data_words()
            # The course's programs start their stack with `ld $end, r5`, and often `inca r5`.
            uses = [item.data for item in code]
            if any(_is_stack_access(data) for data in uses):
                for first, second in pairwise(uses):
                    if first.startswith(_LOAD_R5) and not self._stack_top:
                        self._stack_top = int.from_bytes(first[2:]) + WORD * (second == _INCA_R5)
        self._start = 0

    def _in_object(self, address: int, objects: list[_Object]) -> _Object | None:
        index = bisect_right(objects, address, key=lambda found: found[0])
        found = objects[index - 1] if index else None
        return found if found and address < found[0] + found[2].size else None

    def _name(self, address: int) -> str:
        if found := self._in_object(address, self._globals):
            start, name, type_ = found
            return (member(name, type_, address - start) or (name,))[0]
        name = self._program.describe(address)
        return "" if name.startswith("0x") else name[:60]

    def _meaning(self, value: int) -> str:
        """A word in decimal or, if it is the address of something with a name, as that."""
        if self._info and 0 <= self._stack_top - value < _NEAR_STACK:
            return "stack"
        if self._info and (function := self._info.function_at(value)):
            return f"&{function.name}+{value - function.start}".removesuffix("+0")
        name = self._name(value) if value >= 0x100 else ""
        if name and self._info and (found := self._in_object(value, self._globals)):
            name = found[1] if found[0] == value and found[2].kind == "struct" else name
        return f"&{name}" if name else str(signed(value))

    def registers(self) -> list[Json]:
        pairs = zip(self._bench.session.machine.registers, self._bench.last_registers, strict=True)
        return [
            {"value": new, "meaning": self._meaning(new), "was": None if new == old else old}
            for new, old in pairs
        ]

    def _row(self, address: int, objects: list[_Object]) -> Json:
        bench = self._bench
        value = int.from_bytes(bench.image[address : address + WORD])
        old = int.from_bytes(bench.last_image[address : address + WORD])
        members, padding = [], []
        for byte in range(WORD):
            if found := self._in_object(address + byte, objects):
                start, name, type_ = found
                if inner := member(name, type_, address + byte - start):
                    members.append((*inner, bench.image[address + byte]))
                else:
                    padding.append(byte)
        names = list(dict.fromkeys(name for name, _, _ in members))
        meaning = self._meaning(value)
        if members and members[0][1].size < WORD:
            meaning = _small_values(members)
        elif members and members[0][1].kind == "integer":
            meaning = str(members[0][1].wrap(value))
        return {
            "address": address,
            "name": ", ".join(names[:1] + [name.rpartition(".")[2] for name in names[1:]])
            if names
            else self._name(address),
            "value": value,
            "meaning": meaning,
            "padding": padding,
            "was": None if value == old else old,
        }

    def _is_shown(self, address: int) -> bool:
        """A changed word is, unless it belongs to C's stack or to its library."""
        if not self._info or self._in_object(address, self._globals):
            return True
        return address >= self._stack_top and self._program.item_at(address) is None

    def _words_from(self, start: int) -> list[int]:
        bench = self._bench
        low = max(start, self._stack_top) if self._info else start
        changed = filter(self._is_shown, _differences(bench.first_image, bench.image, low))
        first = bisect_right(self._data, start - 1)
        return sorted({*self._data[first : first + ROWS + 1], *islice(changed, ROWS + 1)})

    def data(self, start: int | None) -> Json:
        """Each word from `start`. Without one, the program's data and all that it has written."""
        if start is not None:
            words = list(range(start & ~3, MEMORY_BYTES, WORD)[: ROWS + 1])
        else:
            bench = self._bench
            low = self._stack_top if self._info else 0
            changes = _differences(bench.last_image, bench.image, low)
            latest = next(filter(self._is_shown, changes), None)
            words = self._words_from(self._start)
            if latest is not None and latest not in words[:ROWS]:  # follow the program
                self._start = 0
                if latest not in (words := self._words_from(0))[:ROWS]:
                    self._start = max(latest - 4 * WORD, 0)
                    words = self._words_from(self._start)
        return {
            "rows": [self._row(address, self._globals) for address in words[:ROWS]],
            "next": _after_rows(words),
        }

    def stack(self) -> Json | None:
        """The innermost frames and the word after theirs, or None if the program has no stack."""
        if not self._stack_top:
            return None
        bench, pointer = self._bench, self._bench.session.machine.registers[STACK_POINTER]
        top = min(self._stack_top, MEMORY_BYTES) & ~3
        # After a halt, no call is left to return.
        in_call = self._info and not bench.session.halted
        frames = bench.source.frames(_MOST_FRAMES) if in_call else []
        objects = sorted(
            (found for frame in frames for found in self._objects(frame)), key=lambda o: o[0]
        )
        words = range(pointer & ~3, top, WORD) if pointer else range(0)
        rows = [self._row(address, objects) for address in words[:ROWS]]
        for row in rows:
            if row["value"] in self._returns and not self._in_object(row["address"], objects):
                row |= {"name": "return to", "meaning": row["meaning"].lstrip("&")}
        groups = []
        for frame in frames:
            # The caller pushed the arguments, but they are easier to read with the callee.
            variables = bench.source.info.variables_at(frame.pc)
            sizes = (round_up(v.type.size, WORD) for v in variables if v.kind == "parameter")
            end = frame.base + sum(sizes)
            mine = [row for row in rows if row["address"] < end]
            for row in mine:
                row["name"] = row["name"] or "argument" * (row["address"] >= frame.base)
            rows = rows[len(mine) :]
            groups.append(
                {"name": frame.function.name, "variables": self._values(frame), "rows": mine}
            )
        groups += [{"name": "", "variables": [], "rows": rows}] * bool(rows)
        return {"frames": groups, "next": _after_rows(words)}

    def _objects(self, frame: Frame) -> Iterator[_Object]:
        for variable in self._bench.source.info.variables_at(frame.pc):
            if (address := frame.address_of(variable)) is not None:
                yield address, variable.name, variable.type

    def _values(self, frame: Frame) -> list[str]:
        read = self._bench.session.machine.read
        variables = self._bench.source.info.variables_at(frame.pc)[:16]
        texts = (f"{v.name} = {frame.value_text(v, read)}" for v in variables if v.location)
        return [text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…" for text in texts]


def _is_stack_access(data: bytes) -> bool:
    """Is it `ld o(r5), rd`, `st rs, o(r5)` or `deca r5`?"""
    digits = data.hex()
    return digits[0] + digits[2] == "15" or digits[0] + digits[3] == "35" or digits == "6605"
