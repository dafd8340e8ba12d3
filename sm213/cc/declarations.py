"""Checks a declaration against the earlier ones of its name."""

from pycparser import c_ast

from . import declarators, expressions, initialisers
from .c_types import Type, compatible
from .scopes import Node, Scopes
from .tree import CError, Initialiser, Symbol


def declare(scopes: Scopes, node: Node) -> tuple[Symbol, Initialiser] | None:
    """Declare a name. The result is a local variable that must be given values here, if any."""
    if isinstance(node, c_ast.StaticAssert):
        if not expressions.constant(scopes, node.cond, "a static assertion"):
            raise CError("this static assertion fails")
        return None
    if isinstance(node, c_ast.Pragma):
        return None
    if not isinstance(node, c_ast.Decl | c_ast.Typedef):
        raise CError("this is not part of C99")
    if node.name is None:
        declarators.declare_tag(scopes, node.type)
        return None
    type_ = declarators.type_of(scopes, node)
    scopes.place = node.coord
    if getattr(node.type, "dim_quals", None):
        raise CError(f"only a parameter can have `{node.type.dim_quals[0]}` in its brackets")
    storage = storage_of(node)
    if storage == "typedef":
        earlier = scopes.names[-1].get(node.name)
        if not (earlier and earlier.kind == "typedef" and compatible(earlier.type, type_)):
            scopes.declare(Symbol(node.name, type_, "typedef", node.coord))
        return None
    if type_.kind == "function":
        if node.init:
            raise CError(f"`{node.name}` is a function, so it cannot be given a value")
        if storage not in ("", "extern") and scopes.function:
            raise CError(f"inside a function, another cannot be declared `{storage}`")
        link(scopes, node.name, type_, storage)
        return None
    if node.funcspec:
        raise CError(f"only a function can be `{node.funcspec[0]}`")
    if type_.kind == "void":
        declarators.need_complete(type_, f"`{node.name}`")
    if storage == "extern" or not scopes.function:
        if scopes.function and node.init:
            raise CError("inside a function, an `extern` variable cannot be given a value")
        symbol = link(scopes, node.name, type_, storage)
        if node.init or storage != "extern":
            _define(scopes, symbol, node.init)
        return None

    symbol = Symbol(node.name, type_, "static" if storage == "static" else "local", node.coord)
    scopes.declare(symbol)
    symbol.register, symbol.in_function = storage == "register", True
    scopes.make_visible(symbol)
    if not node.init:
        declarators.need_complete(type_, f"`{node.name}`")
        initialisers.need_room(symbol)
    if storage == "static":
        _define(scopes, symbol, node.init)
    elif node.init:
        return symbol, initialisers.read(scopes, symbol, node.init)
    elif type_.is_scalar:
        scopes.unassigned[symbol] = None
    return None


def storage_of(node: Node) -> str:
    if len(node.storage) > 1:
        raise CError(f"`{node.name}` cannot be both `{node.storage[0]}` and `{node.storage[1]}`")
    if "_Thread_local" in node.storage:
        raise CError("`_Thread_local` is not part of C99")
    return "".join(node.storage)


def link(scopes: Scopes, name: str, type_: Type, storage: str) -> Symbol:
    """The one function or global that all declarations of this name mean."""
    if storage in ("register", "auto"):
        raise CError(f"only a variable inside a function can be `{storage}`")
    symbol = scopes.linked.get(name)
    if symbol is None:
        symbol = Symbol(name, type_, "static" if storage == "static" else "global", scopes.place)
        scopes.linked[name] = symbol
    elif not compatible(symbol.type, type_):
        raise CError(
            f"`{type_.declare(name)}` does not match its declaration {scopes.where(symbol)}",
            f"That is `{symbol.type.declare(name)}`.",
        )
    else:
        follows = storage == "extern" or (not storage and type_.kind == "function")
        seen = next((names[name] for names in reversed(scopes.names) if name in names), None)
        if (storage == "static") != (symbol.kind == "static") and not (follows and seen is symbol):
            raise CError(f"`{name}` is declared {scopes.where(symbol)} too, and only once `static`")
        if type_.length or type_.parameters is not None:
            symbol.type = type_
    return scopes.declare(symbol)


def _define(scopes: Scopes, symbol: Symbol, values: Node) -> None:
    if not symbol.defined:
        symbol.defined = True
        scopes.unit.objects.append(symbol)
    if values:
        if symbol.data:
            raise CError(f"`{symbol.name}` is already given a value {scopes.where(symbol)}")
        symbol.place = scopes.place
        symbol.data = initialisers.static_data(symbol, initialisers.read(scopes, symbol, values))
