"""What the names mean at the point that the checker has reached."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sm213.asm.errors import MAX_ERRORS

from .c_types import Type
from .library import is_library
from .tree import CError, Data, Place, Symbol, Unit, Visible

#: A node of pycparser's, which has no type annotations to speak of.
Node = Any


#: Work grows with the square of each of these. C99 asks for 511, 127 and 1,023.
_MOST_OF_A_KIND = 1024


def need_few(count: int, what: str) -> None:
    """For the variables in scope, the arguments of a call, and the fields of a struct."""
    if count > _MOST_OF_A_KIND:
        raise CError(f"there are more than the limit of {_MOST_OF_A_KIND:,} {what}")


class AlreadyReported(Exception):
    """A name is used whose declaration had the error."""


class Scopes:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.errors: list[CError] = []
        self.names: list[dict[str, Symbol]] = [{}]
        self.tags: list[dict[str, Type]] = [{}]
        self.linked: dict[str, Symbol] = {}  #: functions and globals, in whichever scope declared
        self.bodies: dict[Node, Type] = {}  #: `struct {...} a, b;` has one node for both
        self.strings: dict[bytes, Symbol] = {}
        #: Calls of a function declared as `f()`, each with its number of arguments.
        self.unchecked_calls: list[tuple[Symbol, int, Place]] = []
        self.function: Symbol | None = None
        self.unassigned: dict[Symbol, None] = {}  #: its scalar locals that no `=` has set yet
        self.visible: Visible = None
        self.visible_count = 0
        self.place = Place(unit.name, 1, 1)  #: of the latest node
        self.evaluated = True  #: False inside `sizeof`

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.names.append({})
        self.tags.append({})
        outer = self.visible, self.visible_count
        try:
            yield
        finally:
            self.names.pop()
            self.tags.pop()
            self.visible, self.visible_count = outer

    def make_visible(self, symbol: Symbol) -> None:
        self.visible, self.visible_count = (symbol, self.visible), self.visible_count + 1
        need_few(self.visible_count, "local variables in scope")

    def warn(self, message: str, hint: str = "", place: Place | None = None) -> None:
        self.unit.warnings.append(CError(message, hint, place or self.place))

    def suggestion(self, name: str, names: Iterable[str]) -> str:
        from difflib import get_close_matches

        shown = len(self.errors) < MAX_ERRORS
        close = shown and get_close_matches(name, list(names), 1, 0.7)
        return f"Did you mean `{close[0]}`?" if close else ""

    @contextmanager
    def reporting(self, node: Node) -> Iterator[None]:
        """Note an error in this statement or declaration, and go on to the next."""
        self.place = node.coord or self.place
        try:
            yield
        except (CError, AlreadyReported) as error:
            if len(self.errors) >= MAX_ERRORS:
                return
            if isinstance(error, CError):
                error.place = error.place or self.place
                self.errors.append(error)
            if hasattr(node, "storage") and node.name and node.name not in self.names[-1]:
                self.give_up_on(node.name)

    def give_up_on(self, name: str) -> None:
        self.names[-1][name] = Symbol(name, Type("void"), "broken", self.place)

    def find(self, name: str) -> Symbol | None:
        for names in reversed(self.names):
            if symbol := names.get(name):
                if symbol.kind == "broken":
                    raise AlreadyReported
                return symbol
        return None

    def declare(self, symbol: Symbol) -> Symbol:
        earlier = self.names[-1].get(symbol.name)
        if earlier and earlier is not symbol and earlier.kind != "broken":
            raise CError(
                f"`{symbol.name}` is already declared, {self.where(earlier)}", "Rename one of them."
            )
        self.names[-1][symbol.name] = symbol
        return symbol

    def where(self, symbol: Symbol) -> str:
        file, line, _ = symbol.place
        if file == self.place.file:
            return f"on line {line}"
        return f"in {file}" if is_library(file) else f"at {file}:{line}"

    def string(self, type_: Type, text: bytes) -> Symbol:
        """The array that a string stands for."""
        if text not in self.strings:
            symbol = Symbol(f"string{len(self.strings) + 1}", type_, "string", self.place)
            symbol.data = Data(text, {})
            self.strings[text] = symbol
            self.unit.objects.append(symbol)
        return self.strings[text]
