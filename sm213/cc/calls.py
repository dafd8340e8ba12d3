"""Checks a call: the number and types of its arguments, and the format of printf and scanf."""

import re

from pycparser import c_ast

from . import declarators, expressions, library
from . import operators as rules
from .c_types import INT, UNSIGNED_LONG, WORD, Type, pointer_to, promoted
from .literals import no_floats, no_long_long
from .scopes import Node, Scopes, need_few
from .tree import CError, Expr

_FORMATTED = ("printf", "sprintf", "snprintf", "fprintf", "scanf", "sscanf", "fscanf")
_POINTED = {1: "`char`", 2: "`short`", 4: "`int`"}
_PRINTED = re.compile(r"%[-+ #0]*(\*|\d*)(?:\.(\*|\d*))?([hlzjtL]*)(.?)", re.S)
_SCANNED = re.compile(r"%(\*?)\d*()([hlzjtL]*)(\[\^?.[^\]]*\]|.?)", re.S)


def check(scopes: Scopes, node: Node) -> Expr:
    nodes = node.args.exprs if node.args else []
    name = node.name.name if isinstance(node.name, c_ast.ID) else ""
    if name == "__builtin_va_start":
        if not (scopes.function and scopes.function.type.variadic):
            raise CError("`va_start` belongs in a function whose parameters end with `...`")
        return Expr("varargs", pointer_to(INT))
    if name == "offsetof":
        return _offset(scopes, *nodes)
    if name in library.declarations() and not scopes.find(name):
        _declare_from_library(scopes, name)

    try:
        function = expressions.value(scopes, node.name)
    except CError as error:
        error.hint += " docs/c.md lists the library's functions." * bool(name)
        raise
    called = f"`{name}`" if name else "this function"
    type_ = function.type.inner
    if type_ is None or type_.kind != "function":
        raise CError(f"{called if name else 'this'} is `{function.type}`, not a function")
    if type_.target.kind != "void":
        declarators.need_complete(type_.target, f"the result of {called}")
    wanted = type_.parameters or ()
    check_count(name, type_, len(nodes))
    need_few(len(nodes), "arguments")

    arguments = []
    for index, each in enumerate(nodes):
        x, what = expressions.value(scopes, each), f"argument {index + 1} of {called}"
        try:
            declarators.need_complete(x.type, what)
            to = wanted[index] if index < len(wanted) else promoted(x.type)
            arguments.append(rules.assigned(x, to, what))
        except CError as error:
            error.place = each.coord
            raise
    symbol = scopes.find(name)
    if symbol and name in _FORMATTED and symbol.place.file == "<stdio.h>":
        _check_format(scopes, name, arguments[len(wanted) - 1], arguments[len(wanted) :])
    if symbol and symbol.type.kind == "function" and type_.parameters is None:
        scopes.unchecked_calls.append((symbol, len(nodes), node.coord))
    return Expr("call", type_.target, function, *arguments)


def check_count(name: str, type_: Type, given: int) -> None:
    if type_.parameters is None:
        return
    wanted = len(type_.parameters)
    if given < wanted or (given > wanted and not type_.variadic):
        count = f"{'at least ' * type_.variadic}{wanted} argument{'s' * (wanted != 1)}"
        raise CError(
            f"{f'`{name}`' if name else 'this function'} takes {count}, but this call has {given}",
            f"It is `{type_.declare(name)}`.",
        )


def _declare_from_library(scopes: Scopes, name: str) -> None:
    """Lectures call `malloc` and `printf` without their headers, so that earns only a warning."""
    from .check import header_symbols

    header = library.declarations()[name].name
    if symbol := header_symbols(header).get(name):
        scopes.names[0][name] = scopes.linked.setdefault(name, symbol)
        scopes.warn(f"`{name}` is not declared", f"Add #include <{header}>.")


def _offset(scopes: Scopes, type_node: Node, path: Node) -> Expr:
    type_ = declarators.type_of(scopes, type_node)
    steps = []
    while not isinstance(path, c_ast.ID):
        steps.append(path)
        path = path.name
    offset = 0
    for step in (path, *reversed(steps)):
        if isinstance(step, c_ast.ArrayRef) and type_.kind == "array":
            type_ = type_.target
            offset += type_.size * expressions.constant(scopes, step.subscript, "this index")
            continue
        name = getattr(step, "field", step).name
        field = type_.body.named_fields().get(name) if type_.record else None
        if field is None:
            raise CError(f"`{type_}` has no such field")
        type_, offset = field.type, offset + field.offset
    return rules.number(offset, UNSIGNED_LONG)


def _check_format(scopes: Scopes, name: str, format_: Expr, arguments: list[Expr]) -> None:
    while format_.op in ("cast", "address"):
        format_ = format_.args[0]
    if format_.op != "name" or format_.value.kind != "string":
        return
    scans = name.endswith("scanf")
    wanted: list[tuple[str, int]] = []  # each conversion, and the size of what it points to, or 0
    text = format_.value.data.image.partition(b"\0")[0].decode("latin-1")
    for match in (_SCANNED if scans else _PRINTED).finditer(text):
        width, precision, size, letter = match.groups()
        if letter and letter in "aAeEfFgG":
            raise no_floats()
        if size in ("ll", "j", "L"):
            raise no_long_long()
        if not letter or letter[0] not in "diuoxXcspn%" + "[" * scans:
            raise CError(f"`{name}` has no conversion `{match[0]}`", "Write a percent sign as %%.")
        if not scans:
            wanted += [(match[0], 0)] * (width, precision).count("*")
        if letter != "%" and not (scans and width):
            pointed = 1 if letter[0] in "cs[" else WORD >> size[:2].count("h")
            wanted.append((match[0], pointed if scans or letter in "sn" else 0))
    if len(arguments) != len(wanted):
        count = f"{len(wanted)} value{'s' * (len(wanted) != 1)}"
        message = f"the format asks for {count}, but this call has {len(arguments)}"
        if len(arguments) < len(wanted):
            raise CError(message)
        scopes.warn(message)
    for (conversion, pointed), x in zip(wanted, arguments, strict=False):
        message = f"`{conversion}` does not go with `{x.type}`"
        if not x.type.is_scalar or (pointed and x.type.kind != "pointer"):
            raise CError(message, "To give a variable's address, put & before it." * scans)
        if pointed and x.type.target.width not in (0, pointed):
            scopes.warn(message, f"It needs a pointer to {_POINTED[pointed]}.")
