"""A program in memory: its bytes, and where each of them came from."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from .isa import form_of


class Item(NamedTuple):
    """One instruction, or the bytes of one data directive."""

    address: int
    data: bytes
    is_code: bool
    line: int = 0  #: from 1; 0 if the item comes from an image that has no source lines
    source: str = ""  #: the whole line, with its label and comment

    @property
    def end(self) -> int:
        """The address after the last byte."""
        return self.address + len(self.data)


def merge(items: Iterable[Item]) -> list[tuple[int, bytes]]:
    """Join items, given in address order, into (address, bytes) runs without gaps."""
    runs: list[tuple[int, list[bytes]]] = []
    end = -1
    for item in items:
        if item.address != end:
            runs.append((item.address, []))
        runs[-1][1].append(item.data)
        end = item.end
    return [(address, b"".join(pieces)) for address, pieces in runs]


class Program:
    """Items that do not overlap, in file order, and the address at which a run starts."""

    #: Made from C, so that it is a `sm213.cc.debug_info.CompiledProgram`.
    is_compiled = False

    def __init__(
        self,
        name: str,
        entry: int,
        items: list[Item],
        labels: dict[str, int] | None = None,
        *,
        entry_is_guess: bool = False,
    ) -> None:
        self.name = name
        self.entry = entry
        self.items = items
        self.labels = labels or {}
        #: The image did not record its entry. `read_program` lets such a program be read, not run.
        self.entry_is_guess = entry_is_guess

    def __repr__(self) -> str:
        return f"<Program {self.name}: {len(self.items)} items, entry {self.entry:#x}>"

    @cached_property
    def by_address(self) -> list[Item]:
        """The items, lowest address first."""
        return sorted(self.items)

    @cached_property
    def _segments(self) -> list[tuple[int, bytes]]:
        return merge(self.by_address)

    @cached_property
    def _names(self) -> list[tuple[int, str]]:
        # Of two labels at one address, the one written nearer to the item names it.
        return sorted({address: name for name, address in self.labels.items()}.items())

    def for_memory(self, memory_bytes: int) -> "Program":
        """The program for a RAM of this size. Assembly stays where its `.pos` lines put it."""
        return self

    def segments(self) -> list[tuple[int, bytes]]:
        """What to load: (address, bytes) for each run of bytes, lowest address first."""
        return list(self._segments)

    def image(self) -> bytes:
        """Memory from address 0 to the program's last byte, with zeros in the gaps."""
        memory = bytearray()
        for address, data in self._segments:
            memory += bytes(address - len(memory)) + data
        return bytes(memory)

    def item_at(self, address: int) -> Item | None:
        """The source map: the item that holds the byte at `address`."""
        index = bisect_right(self.by_address, address, key=lambda item: item.address)
        if index and address < self.by_address[index - 1].end:
            return self.by_address[index - 1]
        return None

    def is_call(self, item: Item) -> bool:
        """Does a `gpc` just before this instruction make a return address just after it?"""
        before = self.item_at(item.address - 2)
        if not (before and before.is_code):
            return False
        head = int.from_bytes(before.data[:2])
        form = form_of(head)
        return bool(form and form.name == "gpc" and form.scale * (head >> 4 & 15) == len(item.data))

    def source_at(self, address: int) -> tuple[str, int, str] | None:
        """The file, number and text of the user's line that made the byte at `address`."""
        item = self.item_at(address)
        return (self.name, item.line, item.source) if item and item.line else None

    def describe(self, address: int) -> str:
        """`b` or `b+8`, or hex if no label covers `address`. A label covers no gap."""
        if index := bisect_right(self._names, address, key=lambda name: name[0]):
            start, name = self._names[index - 1]
            if start == address:
                return name
            if index := bisect_right(self._segments, start, key=lambda segment: segment[0]):
                base, data = self._segments[index - 1]
                if address < base + len(data):
                    return f"{name}+{address - start}"
        return f"{address:#x}"

    def data_words(self) -> list[int]:
        """The addresses of the aligned words of data, lowest first."""
        words: list[int] = []
        for address, data in merge(item for item in self.by_address if not item.is_code):
            # The tail of an aligned string counts as a word; half of a misaligned `.long` does not.
            end = address + len(data) - (3 if address % 4 else 0)
            words += range(address + -address % 4, end, 4)
        return words
