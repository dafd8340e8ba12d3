"""What a compiled design's `Print` and `Assert` statements say."""

import re
import sys
from collections.abc import Iterable
from typing import NamedTuple

from .simulator import UnsupportedError

#: A brace, or a value: its bits, and then how to show it. See `$print` in the Yosys manual.
_FIELD = re.compile(r"\{\{|\}\}|\{(\d+):(?:U|([<>=])(.)(\d*)([bodhHc])([-+ ]?#?)(_?)([us]?))\}")
_VIOLATED = {"assert": "Assertion violated", "assume": "Assumption violated"}


class Message(NamedTuple):
    """One statement."""

    kind: str  #: "print", "assert" or "assume"
    source: str  #: its line of Python
    template: str
    words: int  #: of 64 bits, which hold its values side by side

    def text(self, values: int) -> str:
        def fill_in(field: re.Match[str]) -> str:
            nonlocal values
            bits, align, fill, width, type_, prefix, grouping, signed = field.groups()
            if bits is None:
                return field[0][0]
            values, value = divmod(values, 1 << int(bits))
            if type_ is None:
                return chr(value)
            if type_ == "c":
                text = value.to_bytes(int(bits) // 8).replace(b"\0", b"").decode(errors="replace")
                return f"{text:{fill}{align}{width}}"
            if signed == "s":
                value -= value >> int(bits) - 1 << int(bits)
            type_ = {"h": "x", "H": "X"}.get(type_, type_)
            return f"{value:{fill}{align}{prefix}{width}{grouping}{type_}}"

        return _FIELD.sub(fill_in, self.template)


class Listener:
    """The compiled code calls this with a message's number and each of its words, highest first."""

    def __init__(self, messages: Iterable[tuple[str, str, str, int]]) -> None:
        self._messages = [Message(*fields) for fields in messages]
        self._values = self._words = 0

    def __call__(self, number: int, word: int) -> None:
        message = self._messages[number]
        self._values, self._words = self._values << 64 | word % (1 << 64), self._words + 1
        if self._words == message.words:
            values, self._values, self._words = self._values, 0, 0
            if message.kind != "print":
                parts = message.source, _VIOLATED[message.kind], message.text(values)
                raise UnsupportedError(": ".join(filter(None, parts)))
            sys.stderr.write(message.text(values))
