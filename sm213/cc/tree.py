"""A checked program: what the front end makes and the back end reads."""

from typing import Any, Literal, NamedTuple

from .c_types import Type


class Place(NamedTuple):
    file: str
    line: int
    column: int


class CError(Exception):
    """One mistake in the C. Without a place, it gets that of the node being checked."""

    def __init__(self, message: str, hint: str = "", place: Place | None = None) -> None:
        super().__init__(message)
        self.message, self.hint, self.place = message, hint, place


def too_deep(place: Place) -> CError:
    """What a `RecursionError` means."""
    return CError("the code is nested too deeply", place=place)


class Label:
    """A name for an address. The linker adds a suffix where two would be spelled alike."""

    def __init__(self, name: str) -> None:
        self.name = name


class Data(NamedTuple):
    """The first contents of an object that is not on the stack."""

    image: bytes
    pointers: dict[int, tuple[Label, int]]  #: at an offset: the label's address plus a number


Kind = Literal["global", "static", "parameter", "local", "string", "typedef", "constant", "broken"]


class Symbol(Label):
    """What a name means. A function is a `global` or a `static` with a function's type."""

    def __init__(self, name: str, type_: Type, kind: Kind, place: Place) -> None:
        super().__init__(name)
        self.type, self.kind, self.place = type_, kind, place
        self.value = 0  #: of an enum's constant
        self.register = False
        self.in_function = False  #: of a `static`
        self.addressed = False  #: `&` is applied to it, so it must stay in memory
        self.defined = False
        self.data: Data | None = None
        self.used_at: Place | None = None

    @property
    def on_stack(self) -> bool:
        return self.kind in ("parameter", "local")


class Expr:
    """A typed expression, in which each conversion is a node of its own.

    | op                         | args              | value                            |
    |----------------------------|-------------------|----------------------------------|
    | number, bytes              |                   | the constant                     |
    | name                       |                   | a Symbol                         |
    | literal                    |                   | a Symbol and its Initialiser     |
    | address, deref, cast, ~    | x                 |                                  |
    | member                     | struct            | a Field                          |
    | index                      | pointer, integer  |                                  |
    | + - * / % & ^ << >> == > … | a, b              |                                  |
    | ?:                         | test, yes, no     |                                  |
    | =                          | target, source    |                                  |
    | update                     | target, new value | is the result the old value?     |
    | old                        |                   | (the target, inside that update) |
    | call                       | function, ...     |                                  |
    | varargs                    |                   | (the first unnamed argument)     |
    """

    __slots__ = ("args", "calls", "op", "type", "value")

    def __init__(self, op: str, type_: Type, *args: "Expr", value: Any = None) -> None:
        self.op, self.type, self.args, self.value = op, type_, args, value
        self.calls: bool = op in ("call", "literal")  #: might evaluating it call a function?
        for arg in args:
            self.calls |= arg.calls

    def text(self, depth: int = 3) -> str:
        """Short C for a comment, such as `p->x` or `b[a]`; empty if there is none."""
        if self.op in ("name", "number"):
            return str(self.value.name if self.op == "name" else self.value)
        if self.op not in ("cast", "address", "deref", "member") or not depth:
            return ""
        first = self.args[0]
        if self.op == "deref" and first.op == "index":
            base, index = first.args[0].text(depth - 1), first.args[1].text(depth - 1)
            return (base and base[0] not in "*&" and f"{base}[{index or '...'}]") or ""
        if self.op == "member" and first.op == "deref" and first.args[0].op == "name":
            return f"{first.args[0].text()}->{self.value.name}"
        inner = first.text(depth - (self.op != "address"))
        if self.op == "member":
            return inner and (f"({inner})" if inner[0] == "*" else inner) + f".{self.value.name}"
        mark = {"deref": "*", "address": "&" * (first.type.kind != "array")}.get(self.op, "")
        return inner and mark + inner


#: Values, each with its offset in an object. What they leave out is zero.
Initialiser = list[tuple[int, Expr]]
#: The locals in scope, latest first, as a linked list that statements share.
Visible = tuple[Symbol, "Visible"] | None


class Statement:
    """One step of a function, whose loops and blocks have been flattened into labels and jumps.

    | kind     | expr       | targets                  | value                    |
    |----------|------------|--------------------------|--------------------------|
    | enter    |            |                          |                          |
    | label    |            | the label                |                          |
    | goto     |            | where to                 | a word, if not written   |
    | if       | the test   | where to if true, if not |                          |
    | switch   | the choice | the default              | a Label for each number  |
    | evaluate | any        |                          |                          |
    | declare  | a name     |                          | its Initialiser          |
    | return   | or None    |                          | is it the function's `}`? |
    """

    __slots__ = ("expr", "kind", "last_line", "loops", "place", "targets", "value", "visible")

    def __init__(self, kind: str, place: Place, visible: Visible, loops: int) -> None:
        self.kind, self.place, self.visible = kind, place, visible
        self.last_line = place.line
        self.loops = loops  #: how many are around it
        self.expr: Expr | None = None
        self.targets: tuple[Label, ...] = ()
        self.value: Any = None


class Definition(NamedTuple):
    """A function with its body."""

    symbol: Symbol
    parameters: list[Symbol]
    statements: list[Statement]


class Unit(NamedTuple):
    """One checked `.c` file."""

    name: str
    functions: dict[Symbol, Definition]
    objects: list[Symbol]  #: each has its `data`
    records: list[tuple[Type, Place]]  #: the structs and unions that it defines
    sources: dict[str, list[str]]  #: the lines of each file that was read
    warnings: list[CError]
