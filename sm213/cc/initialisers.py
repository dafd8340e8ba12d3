"""Matches the values in an initialiser's braces to the parts of its object."""

from pycparser import c_ast

from sm213.asm.isa import MEMORY_BYTES

from . import declarators, expressions, literals
from . import operators as rules
from .c_types import WORD, Type, array_of
from .scopes import Node, Scopes
from .tree import CError, Data, Expr, Initialiser, Label, Symbol


def read(scopes: Scopes, symbol: Symbol, node: Node) -> Initialiser:
    """The values for `symbol`. An array without a length gets it from them."""
    if symbol.type.kind != "array":
        declarators.need_complete(symbol.type, f"`{symbol.name}`")
    elif not isinstance(node, c_ast.InitList) and not _is_text_for(symbol.type, node):
        raise CError(f"the array `{symbol.name}` needs its values in braces")
    reader = _Reader(scopes, f"`{symbol.name}`")
    length = reader.fill(symbol.type, 0, node)
    if not symbol.type.is_complete:
        symbol.type = array_of(symbol.type.target, length)
    need_room(symbol)
    return [v for n, v in enumerate(reader.values) if n >= reader.overridden.get(v[0], 0)]


def need_room(symbol: Symbol) -> None:
    if symbol.type.size >= MEMORY_BYTES:
        raise CError(f"`{symbol.name}` takes {symbol.type.size:,} bytes, but memory is 1 MiB")


def _is_text_for(type_: Type, node: Node) -> bool:
    is_text = isinstance(node, c_ast.Constant) and node.type == "string"
    return is_text and type_.kind == "array" and type_.target.name.endswith("char")


class _Cursor:
    """A position among the parts of an array, a struct or a union."""

    def __init__(self, type_: Type, offset: int) -> None:
        self.type, self.offset, self.index = type_, offset, 0

    def part(self) -> tuple[Type, int]:
        if self.type.kind == "array":
            return self.type.target, self.offset + self.index * self.type.target.size
        field = self.type.body.fields[self.index]
        if not field.type.is_complete:
            raise CError(f"`{field.name}` has no length, so it cannot be given values")
        return field.type, self.offset + field.offset

    def advance(self) -> None:
        is_union = self.type.record and self.type.body.keyword == "union"
        self.index = len(self.type.body.fields) if is_union else self.index + 1

    def is_done(self) -> bool:
        count = len(self.type.body.fields) if self.type.record else self.type.length
        return count is not None and self.index >= count


class _Reader:
    def __init__(self, scopes: Scopes, name: str) -> None:
        self.scopes, self.name = scopes, name
        self.values: Initialiser = []
        self.furthest = -1  #: the highest offset that has been given a value
        self.overridden: dict[int, int] = {}  #: at an offset, the values before this one are void

    def fill(self, type_: Type, offset: int, node: Node) -> int:
        """Give one object its values. For an array, the result is how many it needs."""
        self.scopes.place = node.coord or self.scopes.place
        if _is_text_for(type_, node):
            text = literals.text_bytes(node.value)
            if len(text) > (type_.length or len(text)):
                raise CError(f"this string has {len(text)} characters, too many for `{type_}`")
            self.values.append((offset, Expr("bytes", type_, value=text.ljust(type_.size, b"\0"))))
            return len(text) + 1
        if not isinstance(node, c_ast.InitList):
            self.put(type_, offset, expressions.value(self.scopes, node))
            return 1
        if not node.exprs:
            raise CError("C99 has no empty initialiser", "To make everything zero, write {0}.")
        if type_.is_scalar or _is_text_for(type_, node.exprs[0]):
            if len(node.exprs) > 1:
                raise CError(f"there are too many values for `{type_}`")
            return self.fill(type_, offset, node.exprs[0])
        return self.fill_parts(_Cursor(type_, offset), node.exprs)

    def put(self, type_: Type, offset: int, x: Expr) -> None:
        self.values.append((offset, rules.assigned(x, type_, self.name)))

    def fill_parts(self, root: _Cursor, nodes: list[Node]) -> int:
        path, length = [root], 0
        for node in nodes:
            if isinstance(node, c_ast.NamedInitializer):
                path, node = self.designated(root, node.name), node.expr
            while path[-1].is_done():
                path.pop()
                if not path:
                    raise CError(f"there are too many values for `{root.type}`", place=node.coord)
                path[-1].advance()
            length = max(length, root.index + 1)
            type_, offset = path[-1].part()
            x = None
            while not isinstance(node, c_ast.InitList) and not _is_text_for(type_, node):
                if type_.kind != "array":
                    x = x or expressions.value(self.scopes, node)
                    if type_.is_scalar or type_.record is x.type.record:
                        self.put(type_, offset, x)
                        break
                path.append(_Cursor(type_, offset))  # its braces were left out
                type_, offset = path[-1].part()
            else:
                if offset <= self.furthest:
                    part = range(offset, offset + type_.size)
                    self.overridden |= dict.fromkeys(part, len(self.values))
                self.fill(type_, offset, node)
            self.furthest = max(self.furthest, offset)
            path[-1].advance()
        return length

    def designated(self, root: _Cursor, steps: list[Node]) -> list[_Cursor]:
        path: list[_Cursor] = []
        for step in steps:
            path.append(_Cursor(*path[-1].part()) if path else root)
            type_ = path[-1].type
            self.scopes.place = step.coord
            if isinstance(step, c_ast.ArrayDesignator):
                path[-1].index = expressions.constant(self.scopes, step.expr, "this index")
                if type_.kind != "array" or path[-1].index < 0 or path[-1].is_done():
                    raise CError(f"`{type_}` has no element {path[-1].index}")
                continue
            if type_.kind != "struct" or step.name not in type_.body.named_fields():
                raise CError(f"`{type_}` has no field `{step.name}`")
            while True:
                fields = path[-1].type.body.fields
                path[-1].index = next(
                    index
                    for index, (name, inner, _) in enumerate(fields)
                    if step.name in ([name] if name else inner.body.named_fields())
                )
                if fields[path[-1].index].name:
                    break
                path.append(_Cursor(*path[-1].part()))
        return path


def static_data(symbol: Symbol, initialiser: Initialiser) -> Data:
    """The bytes of an object that exists before the program starts."""
    data, unknown = known_part(symbol.type.size, initialiser)
    if unknown:
        raise CError(
            f"`{symbol.name}` gets its value before the program runs, so that must be a constant",
            "Assign it in a function instead.",
        )
    return data


def known_part(size: int, initialiser: Initialiser) -> tuple[Data, Initialiser]:
    """The bytes that the compiler can work out, and the values that it cannot."""
    image = bytearray(size)
    pointers: dict[int, tuple[Label, int]] = {}
    unknown = {}
    for offset, x in initialiser:
        pointers.pop(offset, None)
        if x.op == "bytes":
            image[offset : offset + len(x.value)] = x.value
            continue
        known = _known(x)
        if known is None:
            unknown[offset, x.type.size] = offset, x
            continue
        unknown.pop((offset, x.type.size), None)
        label, number = known
        if label:
            pointers[offset] = label, number
        else:
            width = x.type.size
            image[offset : offset + width] = (number % (1 << 8 * width)).to_bytes(width)
    return Data(bytes(image), pointers), list(unknown.values())


def _known(x: Expr) -> tuple[Label | None, int] | None:
    """A value as a label's address, if any, plus a number."""
    if x.op == "number":
        return None, x.value
    if x.op == "address":
        return _known_address(x.args[0])
    if x.op == "cast" and x.type.width == WORD:
        return _known(x.args[0])
    if x.op == "index" and x.args[1].op == "number" and (base := _known(x.args[0])):
        return base[0], base[1] + x.args[1].value * x.type.target.size
    return None


def _known_address(x: Expr) -> tuple[Label | None, int] | None:
    if x.op == "member" and (whole := _known_address(x.args[0])):
        return whole[0], whole[1] + x.value.offset
    if x.op == "name" and not x.value.on_stack:
        return x.value, 0
    return _known(x.args[0]) if x.op == "deref" else None
