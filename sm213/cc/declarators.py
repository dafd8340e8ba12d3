"""The type that a declaration spells."""

from itertools import product

from pycparser import c_ast

from sm213.asm.isa import MEMORY_BYTES

from . import expressions
from .c_types import BOOL, CHAR, INT, VOID, Record, Type, array_of, pointer_to
from .literals import no_floats, no_long_long
from .scopes import Node, Scopes, need_few
from .tree import CError, Symbol


def _basic_types() -> dict[str, Type]:
    """Each basic type under each of its spellings, with the words in alphabetical order."""
    types = {"void": VOID, "_Bool": BOOL, "char": CHAR}
    for sign in ("signed", "unsigned"):
        types[f"char {sign}"] = Type("integer", f"{sign} char", 1, sign == "signed")
    for size, sign, int_ in product(("", "short", "long"), ("", "signed", "unsigned"), ("", "int")):
        name = f"unsigned {size}".strip() if sign == "unsigned" else size or "int"
        words = " ".join(sorted(f"{size} {sign} {int_}".split()))
        types[words] = Type("integer", name, 2 if size == "short" else 4, sign != "unsigned")
    return types


_BASIC = _basic_types()


def type_of(scopes: Scopes, node: Node) -> Type:
    match node:
        case c_ast.IdentifierType():
            return _named(scopes, node.names)
        case c_ast.TypeDecl():
            return _qualified(type_of(scopes, node.type), node.quals)
        case c_ast.PtrDecl():
            return _qualified(pointer_to(type_of(scopes, node.type)), node.quals)
        case c_ast.ArrayDecl():
            return _array(scopes, node)
        case c_ast.FuncDecl():
            with scopes.nested():
                return function_type(scopes, node, type_of(scopes, node.type))[0]
        case c_ast.Struct() | c_ast.Union() | c_ast.Enum():
            if node not in scopes.bodies:
                scopes.bodies[node] = _tagged(scopes, node)
            return scopes.bodies[node]
        case c_ast.Typename() | c_ast.Decl() | c_ast.Typedef():
            if getattr(node, "align", None):
                raise CError("`_Alignas` is not part of C99")
            return type_of(scopes, node.type)
    raise CError("this kind of type is not part of C99")


def need_complete(type_: Type, what: str) -> None:
    if type_.kind == "void":
        raise CError(f"{what} cannot be `void`, which has no size")
    if type_.kind == "function":
        raise CError(f"{what} cannot be a function", "Use a pointer to a function.")
    if not type_.is_complete:
        hint = "Define it above this line." if type_.record else "Give the array a length."
        raise CError(f"{what} has the type `{type_}`, whose size is not known", hint)


def _qualified(type_: Type, words: list[str] | None) -> Type:
    if not words:
        return type_
    if "_Atomic" in words:
        raise CError("`_Atomic` is not part of C99")
    if "restrict" in words and type_.kind != "pointer":
        raise CError("only a pointer can be `restrict`")
    return type_.qualified("const" in words, "volatile" in words)


def _named(scopes: Scopes, words: list[str]) -> Type:
    if basic := _BASIC.get(" ".join(sorted(words))):
        return basic
    if {"float", "double", "_Complex"} & set(words):
        raise no_floats()
    if words.count("long") == 2:
        raise no_long_long()
    symbol = scopes.find(words[0]) if len(words) == 1 else None
    if symbol is None or symbol.kind != "typedef":
        raise CError(f"`{' '.join(words)}` is not a type")
    return symbol.type


def _array(scopes: Scopes, node: Node) -> Type:
    element = type_of(scopes, node.type)
    need_complete(element, "an array's element")
    if node.dim is None:
        return array_of(element, None)
    length = expressions.value(scopes, node.dim)
    if length.type.kind != "integer":
        raise CError(f"an array's length must be an integer, not `{length.type}`")
    if length.op != "number":
        hint = "Give the length with a number, an enum or a #define, or use malloc."
        raise CError("variable-length arrays are not supported", hint)
    if length.value < 1:
        raise CError(f"an array's length must be at least 1, not {length.value}")
    if length.value * element.size >= 1 << 31:
        raise CError(f"this array is far larger than the {MEMORY_BYTES >> 20} MiB of memory")
    return array_of(element, length.value)


def function_type(scopes: Scopes, node: Node, result: Type) -> tuple[Type, list[Symbol]]:
    """The type and the parameters, which are declared in the current scope."""
    if result.kind in ("array", "function"):
        kind = "an array" if result.kind == "array" else "a function"
        raise CError(f"a function cannot return {kind}", "Return a pointer to it.")
    if node.args is None:
        return Type("function", inner=result.plain), []
    nodes = node.args.params
    variadic = isinstance(nodes[-1], c_ast.EllipsisParam)
    symbols = []
    for each in nodes[: len(nodes) - variadic]:
        scopes.place = each.coord or scopes.place
        if isinstance(each, c_ast.ID):
            raise CError(f"the parameter `{each.name}` has no type", f"Write `int {each.name}`.")
        type_, storage = type_of(scopes, each), getattr(each, "storage", [])
        if type_ == VOID and len(nodes) == 1 and not (each.name or storage):
            break
        if type_.kind == "void":
            need_complete(type_, "a parameter")
        if storage not in ([], ["register"]):
            raise CError(f"a parameter cannot be `{storage[0]}`")
        if type_.kind in ("array", "function"):
            type_ = pointer_to(type_.target if type_.kind == "array" else type_)
        symbols.append(Symbol(each.name or "", type_, "parameter", each.coord or scopes.place))
        symbols[-1].register = bool(storage)
        if each.name:
            scopes.declare(symbols[-1])
    parameters = tuple(symbol.type.plain for symbol in symbols)
    return Type("function", inner=result.plain, parameters=parameters, variadic=variadic), symbols


def declare_tag(scopes: Scopes, node: Node) -> None:
    """A declaration without a name: `struct s;` starts a new `s`, even if an outer one exists."""
    if not isinstance(node, c_ast.Struct | c_ast.Union | c_ast.Enum):
        raise CError("this declaration has no name")
    if node.name is None and not isinstance(node, c_ast.Enum):
        raise CError("this declaration has neither a tag nor a name")
    _tagged(scopes, node, here=not isinstance(node, c_ast.Enum))


def _tagged(scopes: Scopes, node: Node, *, here: bool = False) -> Type:
    keyword = type(node).__name__.lower()
    body = node.values if keyword == "enum" else node.decls
    searched = scopes.tags[-1:] if here or body is not None else reversed(scopes.tags)
    type_ = next((tags[node.name] for tags in searched if node.name in tags), None)
    if type_ is None:
        record = Record(keyword, node.name or "")
        type_ = INT._replace(record=record) if keyword == "enum" else Type("struct", record=record)
        if keyword == "enum" and body is None:
            raise CError(f"`{type_}` is not defined")
        if node.name:
            scopes.tags[-1][node.name] = type_
    if type_.body.keyword != keyword:
        raise CError(f"`{node.name}` is already the tag of `{type_}`")
    if body is not None:
        if keyword == "enum":
            _enumerate(scopes, type_.body, body.enumerators)
            members = []
        else:
            members = _members(scopes, type_, body)
            scopes.unit.records.append((type_, node.coord))
        if type_.body.complete:
            raise CError(f"`{type_}` is already defined", place=node.coord)
        type_.body.lay_out(members)
    return type_


def _enumerate(scopes: Scopes, record: Record, nodes: list[Node]) -> None:
    number = 0
    for node in nodes:
        if node.value:
            number = expressions.constant(scopes, node.value, "an enum's value")
        scopes.place = node.coord
        if number != INT.wrap(number):
            raise CError(f"the value of `{node.name}` does not fit in an `int`")
        scopes.declare(Symbol(node.name, INT, "constant", node.coord)).value = number
        record.constants.setdefault(number, node.name)
        number += 1


def _members(scopes: Scopes, owner: Type, nodes: list[Node]) -> list[tuple[str, Type]]:
    members: list[tuple[str, Type]] = []
    seen: set[str] = set()
    need_few(len(nodes), f"fields in `{owner}`")
    for node in nodes:
        with scopes.reporting(node.type if isinstance(node, c_ast.Decl) else node):
            if not isinstance(node, c_ast.Decl):
                raise CError("only fields belong here")
            if node.bitsize is not None:
                raise CError("bit-fields are not supported", "Use an `unsigned`, with masks.")
            type_ = type_of(scopes, node)
            if not node.name and (type_.kind != "struct" or type_.body.tag):
                raise CError("this field has no name")
            flexible = type_.kind == "array" and node is nodes[-1] and members
            if not (flexible and owner.body.keyword == "struct"):
                need_complete(type_, f"the field `{node.name}`")
            for name in [node.name] if node.name else type_.body.named_fields():
                if name in seen:
                    raise CError(f"`{owner}` already has a field `{name}`")
                seen.add(name)
            members.append((node.name or "", type_))
    if not nodes:
        raise CError(f"`{owner}` has no fields")
    return members
