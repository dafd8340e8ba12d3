"""The front end: from the text of one file to a checked `Unit`."""

import sys
from collections.abc import Iterable
from pathlib import Path

from pycparser import c_ast

from sm213.asm import AssemblyError, Diagnostic

from . import calls, declarations, declarators, initialisers
from .c_types import CHAR, INT, array_of, compatible, pointer_to
from .parse import parse
from .preprocess import preprocess
from .scopes import Node, Scopes
from .statements import Body
from .tree import CError, Data, Definition, Place, Symbol, Unit, too_deep

#: Enough for about 500 levels of brackets or of `else if`, and sums of 2,000 terms.
_PYTHON_FRAMES = 10_000
_MAIN_PARAMETERS = (INT, pointer_to(pointer_to(CHAR)))


def diagnostic(error: CError, sources: dict[str, list[str]]) -> Diagnostic:
    assert error.place is not None
    file, line, column = error.place
    source = "".join(sources.get(file, [])[line - 1 : line])
    return Diagnostic(file, line, min(column, len(source) + 1), error.message, error.hint, source)


def refusal(errors: Iterable[CError], sources: dict[str, list[str]]) -> AssemblyError:
    return AssemblyError({diagnostic(error, sources) for error in errors})


def check_file(text: str, name: str, folder: Path | None) -> Unit:
    """Raises `AssemblyError` with all that is wrong, or with the first error of syntax."""
    return _check(text, name, folder).unit


def header_symbols(header: str) -> dict[str, Symbol]:
    return _check(f"#include <{header}>", header, None).linked


def _check(text: str, name: str, folder: Path | None) -> Scopes:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _PYTHON_FRAMES))
    scopes = Scopes(Unit(name, {}, [], [], {}, []))
    try:
        nodes, ends = parse(preprocess(text, folder, scopes.unit))
        for node in nodes:
            with scopes.reporting(node):
                if isinstance(node, c_ast.FuncDef):
                    _define_function(scopes, node, ends[node.body])
                else:
                    declarations.declare(scopes, node)
    except CError as error:
        scopes.errors.append(error)
    except RecursionError:
        scopes.errors.append(too_deep(scopes.place))
    for function, given, place in scopes.unchecked_calls:
        with scopes.reporting(c_ast.EmptyStatement(place)):
            calls.check_count(function.name, function.type, given)
    for symbol in scopes.unit.objects:
        if symbol.data is None and not scopes.errors:
            _fill_with_zeros(scopes, symbol)
    if scopes.errors:
        raise refusal(scopes.errors, scopes.unit.sources)
    return scopes


def _fill_with_zeros(scopes: Scopes, symbol: Symbol) -> None:
    with scopes.reporting(c_ast.EmptyStatement(symbol.place)):
        if symbol.kind == "global" and symbol.type.kind == "array" and not symbol.type.length:
            symbol.type = array_of(symbol.type.target, 1)
        declarators.need_complete(symbol.type, f"`{symbol.name}`")
        initialisers.need_room(symbol)
        symbol.data = Data(bytes(symbol.type.size), {})


def _define_function(scopes: Scopes, node: Node, end: Place) -> None:
    decl, name = node.decl, node.decl.name
    if not isinstance(decl.type, c_ast.FuncDecl) or "typedef" in decl.storage:
        raise CError(f"`{name}` is not a function, so it cannot have a body")
    is_new = name not in scopes.names[0]
    if is_new:
        scopes.give_up_on(name)  # until its type has been read
    result = declarators.type_of(scopes, decl.type.type)
    with scopes.nested():
        type_, parameters = declarators.function_type(scopes, decl.type, result)
        type_ = type_._replace(parameters=type_.parameters or ())
        scopes.place = decl.coord
        own_names = scopes.names.pop()  # the function's name belongs outside its parameters
        try:
            symbol = declarations.link(scopes, name, type_, declarations.storage_of(decl))
        finally:
            scopes.names.append(own_names)
        if symbol.defined:
            raise CError(f"`{name}` is already defined {scopes.where(symbol)}")
        symbol.defined, symbol.place = True, decl.coord
        if "inline" in decl.funcspec and not decl.storage and is_new:
            symbol.kind = "static"  # each file that includes it has its own
        if result.kind != "void":
            declarators.need_complete(result, f"the result of `{name}`")
        if name == "main":
            _check_main(symbol)
        for parameter in parameters:
            if not parameter.name:
                raise CError(f"a parameter of `{name}` has no name")
            declarators.need_complete(parameter.type, f"`{parameter.name}`")
            scopes.make_visible(parameter)
        scopes.function, scopes.unassigned = symbol, {}
        try:
            statements = Body(scopes, symbol).check(node.body, decl.coord, end)
        finally:
            scopes.function = None
    for local in scopes.unassigned:
        if local.used_at and not local.addressed:
            hint = f"Give it one where it is declared, {scopes.where(local)}."
            scopes.warn(
                f"`{local.name}` is used, but never given a first value", hint, local.used_at
            )
    scopes.unit.functions[symbol] = Definition(symbol, parameters, statements)


def _check_main(main: Symbol) -> None:
    types = main.type.parameters or ()
    if len(types) == 2 and types[1].inner and types[1].target.inner:  # `const` does no harm
        types = types[0], pointer_to(pointer_to(types[1].target.target.plain))
    fits = not types or (len(types) == 2 and all(map(compatible, types, _MAIN_PARAMETERS)))
    if not fits or main.type.target.name not in ("int", "void") or main.kind == "static":
        raise CError("`main` must be `int main(void)` or `int main(int argc, char *argv[])`")
