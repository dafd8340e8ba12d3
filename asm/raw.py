"""Programs from images that hold only bytes: where a run starts, and which bytes are code."""

import re
from bisect import bisect_right

from .encoding import Instruction, decode_at
from .errors import InputError
from .program import Item, Program

#: Six zero bytes are `ld $0, r0`, which a program may well start with. It never does so twice.
BLANK = bytes(12)
_ZEROS = re.compile(rb"\0{12,}")


def from_segments(name: str, segments: list[tuple[int, bytes]], entry: int | None) -> Program:
    """A program of these (address, bytes) runs, lowest first. `entry` is None if not recorded."""
    if not segments:
        raise InputError(f"{name}: error: the image holds no bytes")
    base, data = segments[0]
    guessed = entry is None and (base != 0 or data.startswith(BLANK))
    if entry is None:
        # Code is usually placed at a round address, and may itself begin with a few zero bytes.
        first = base + len(data) - len(data.lstrip(b"\0")) if any(data) else base
        entry = max(base, first - first % 16) if guessed else 0
    if not any(base <= entry < base + len(data) for base, data in segments):
        raise InputError(f"{name}: error: the image holds nothing at its entry, {entry:#x}")
    return Program(name, entry, _Sorter(segments).items(entry), entry_is_guess=guessed)


class _Sorter:
    """Tells code from data. A wrong answer changes how bytes are shown, never the bytes."""

    def __init__(self, segments: list[tuple[int, bytes]]) -> None:
        self.segments = segments
        self.code: dict[int, int] = {}  # the size of the instruction at each address
        self.taken = bytearray(segments[-1][0] + len(segments[-1][1]))

    def items(self, entry: int) -> list[Item]:
        # First what a run can be seen to reach.
        starts = [entry]
        while starts:
            block, _ = self.block(starts.pop())
            self.take(block)
            targets = (instruction.target(address) for address, instruction in block)
            starts += (target for target in targets if target is not None)
        # Then what only a return or a table reaches: instructions that end in a jump or in code.
        for base, data in self.segments:
            address = base + base % 2
            while address < base + len(data):
                if zeros := _ZEROS.match(data, address - base):
                    address += (len(zeros[0]) - 4) // 2 * 2  # `ld $v, r0` may start with four more
                    continue
                block, closed = self.block(address)
                if closed:
                    self.take(block)
                address += sum(instruction.layout.size for _, instruction in block) or 2
        return [item for base, data in self.segments for item in self.split(base, data)]

    def block(self, address: int) -> tuple[list[tuple[int, Instruction]], bool]:
        """The new instructions from `address` on, and whether they end as real code does."""
        base, data = self.segments[bisect_right(self.segments, address, key=lambda s: s[0]) - 1]
        block: list[tuple[int, Instruction]] = []
        while base <= address < len(self.taken) and not self.taken[address]:
            if data.startswith(BLANK, address - base):
                break
            instruction = decode_at(data, address - base, address)
            if instruction is None or any(self.taken[address : address + instruction.layout.size]):
                break
            block.append((address, instruction))
            address += instruction.layout.size
            if not instruction.layout.form.falls_through:
                return block, True
        return block, address in self.code

    def take(self, block: list[tuple[int, Instruction]]) -> None:
        for address, instruction in block:
            size = self.code[address] = instruction.layout.size
            self.taken[address : address + size] = b"\1" * size

    def split(self, base: int, data: bytes) -> list[Item]:
        items = []
        address, end = base, base + len(data)
        while address < end:
            if address in self.code:
                stop = address + self.code[address]
            elif (stop := self.taken.find(1, address, end)) < 0:
                stop = end
            items.append(Item(address, data[address - base : stop - base], address in self.code))
            address = stop
        return items
