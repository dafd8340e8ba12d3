"""Checks an expression and gives each of its nodes a type."""

from pycparser import c_ast

from . import calls, declarators, initialisers, library, literals
from . import operators as rules
from .c_types import CHAR, UNSIGNED_LONG, array_of, pointer_to
from .parse import Bracketed
from .scopes import Node, Scopes
from .tree import CError, Expr, Symbol


def value(scopes: Scopes, node: Node) -> Expr:
    """An expression whose value is wanted."""
    return rules.decayed(check(scopes, node))


def condition(scopes: Scopes, node: Node, *, always_bracketed: bool = False) -> Expr:
    x = rules.need_scalar(value(scopes, node), "a condition")
    meant = isinstance(node, Bracketed) and not always_bracketed
    if x.op == "=" and x.args[1].op == "number" and not meant:
        scopes.warn("this condition assigns a constant", "To compare, write `==`.", node.coord)
    return x


def constant(scopes: Scopes, node: Node, what: str) -> int:
    x = value(scopes, node)
    if x.op != "number" or x.type.kind != "integer":
        raise CError(f"{what} must be an integer constant")
    return int(x.value)


def check(scopes: Scopes, node: Node) -> Expr:
    """An expression as it stands: an array is still an array."""
    scopes.place = node.coord or scopes.place
    try:
        return _CHECKS.get(type(node), _unknown)(scopes, node)
    except CError as error:
        error.place = error.place or node.coord
        raise


def _unknown(scopes: Scopes, node: Node) -> Expr:
    raise CError("this kind of expression is not part of C99")


def _string(scopes: Scopes, text: bytes) -> Expr:
    type_ = array_of(CHAR, len(text) + 1)
    return Expr("name", type_, value=scopes.string(type_, text + b"\0"))


def _constant(scopes: Scopes, node: Node) -> Expr:
    if node.type == "string":
        return _string(scopes, literals.text_bytes(node.value))
    return literals.constant(node.type, node.value)


def _name(scopes: Scopes, node: Node) -> Expr:
    name = node.name
    symbol = scopes.find(name)
    if symbol is None:
        if name == "__func__" and scopes.function:
            return _string(scopes, scopes.function.name.encode())
        header = library.declarations().get(name)
        hint = f"Add #include <{header.name}>." if header else ""
        known = (s.name for names in scopes.names for s in names.values() if s.kind != "broken")
        hint = hint or scopes.suggestion(name, known)
        scopes.give_up_on(name)
        raise CError(f"`{name}` is not declared", hint or "Declare it above its first use.")
    if symbol.kind == "constant":
        return rules.number(symbol.value)
    if scopes.evaluated:
        symbol.used_at = symbol.used_at or node.coord
    return Expr("name", symbol.type, value=symbol)


def _binary(scopes: Scopes, node: Node) -> Expr:
    return rules.binary(node.op, value(scopes, node.left), value(scopes, node.right))


def _deref(pointer: Expr) -> Expr:
    if pointer.type.kind != "pointer":
        raise CError(f"`*` needs a pointer, but this is `{pointer.type}`")
    return Expr("deref", pointer.type.target, pointer)


def _update(target: Expr, op: str, operand: Expr, *, gives_old: bool = False) -> Expr:
    rules.need_changeable(target)
    type_ = target.type.plain
    new = rules.binary(op, Expr("old", type_), operand)
    if new.type.kind != type_.kind:
        raise CError(f"`{op}=` does not work on `{type_}` and `{operand.type}`")
    return Expr("update", type_, target, rules.cast(new, type_), value=gives_old)


def _size(scopes: Scopes, node: Node) -> Expr:
    evaluated, scopes.evaluated = scopes.evaluated, False
    try:
        is_type = isinstance(node, c_ast.Typename)
        type_ = declarators.type_of(scopes, node) if is_type else check(scopes, node).type
    finally:
        scopes.evaluated = evaluated
    declarators.need_complete(type_, "the operand of `sizeof`")
    return rules.number(type_.size, UNSIGNED_LONG)


def _unary(scopes: Scopes, node: Node) -> Expr:
    op, operand = node.op, node.expr
    if op == "sizeof":
        return _size(scopes, operand)
    if op == "-" and isinstance(operand, c_ast.Constant) and operand.type != "string":
        return rules.unary(op, literals.constant(operand.type, operand.value, negated=True))
    if op in ("+", "-", "~", "!"):
        return rules.unary(op, value(scopes, operand))
    if op == "*":
        return _deref(value(scopes, operand))
    if op not in ("&", "++", "--", "p++", "p--"):
        return _unknown(scopes, node)
    x = check(scopes, operand)
    if op != "&":
        return _update(x, op[-1], rules.number(1), gives_old=op[0] == "p")
    if not rules.is_lvalue(x):
        raise CError("`&` needs a variable; this is only a value, so it has no address")
    return rules.address(x, pointer_to(x.type))


def _assignment(scopes: Scopes, node: Node) -> Expr:
    target, source = check(scopes, node.lvalue), value(scopes, node.rvalue)
    if node.op != "=":
        return _update(target, node.op[:-1], source)
    rules.need_changeable(target)
    if target.op == "name":
        scopes.unassigned.pop(target.value, None)
    what = f"`{target.text()}`" if target.text() else "the left side"
    try:
        return Expr("=", target.type.plain, target, rules.assigned(source, target.type, what))
    except CError as error:
        error.place = node.rvalue.coord
        raise


def _element(scopes: Scopes, node: Node) -> Expr:
    base, index = value(scopes, node.name), value(scopes, node.subscript)
    if {base.type.kind, index.type.kind} != {"pointer", "integer"}:
        if base.type.kind == "pointer":
            raise CError(f"an index must be an integer, not `{index.type}`")
        raise CError(f"`[]` needs an array or a pointer, but this is `{base.type}`")
    return _deref(rules.binary("+", base, index))


def _member(scopes: Scopes, node: Node) -> Expr:
    whole, name = value(scopes, node.name), node.field.name
    type_ = whole.type
    by_pointer = type_.kind == "pointer" and type_.target.kind == "struct"
    if not by_pointer and type_.kind != "struct":
        raise CError(f"`{type_}` is not a struct or a union, so it has no field `{name}`")
    if by_pointer != (node.type == "->"):
        right = "->" if by_pointer else "."
        raise CError(f"`{node.type}` does not work on `{type_}`", f"Write `{right}{name}`.")
    if by_pointer:
        whole = rules.decayed(_deref(whole))
    fields = whole.type.body.named_fields()
    if name not in fields:
        message = f"`{whole.type.plain}` has no field `{name}`"
        raise CError(message, scopes.suggestion(name, fields), node.field.coord)
    type_ = fields[name].type.qualified(whole.type.const, whole.type.volatile)
    return Expr("member", type_, whole, value=fields[name])


def _cast(scopes: Scopes, node: Node) -> Expr:
    type_, x = declarators.type_of(scopes, node.to_type).plain, value(scopes, node.expr)
    if type_.kind != "void" and not (type_.is_scalar and x.type.is_scalar):
        raise CError(f"`{x.type}` cannot be cast to `{type_}`")
    if type_.kind == "void" and x.op == "name":  # which says that it is not needed
        scopes.unassigned.pop(x.value, None)
    return rules.cast(x, type_) if x.op == "number" else Expr("cast", type_, x)


def _choice(scopes: Scopes, node: Node) -> Expr:
    test = condition(scopes, node.cond, always_bracketed=True)
    return rules.choice(test, value(scopes, node.iftrue), value(scopes, node.iffalse))


def _sequence(scopes: Scopes, node: Node) -> Expr:
    parts = [value(scopes, part) for part in node.exprs]
    return Expr(",", parts[-1].type, *parts)


def _literal(scopes: Scopes, node: Node) -> Expr:
    type_ = declarators.type_of(scopes, node.type)
    symbol = Symbol("literal", type_, "local" if scopes.function else "string", node.coord)
    initialiser = initialisers.read(scopes, symbol, node.init)
    symbol.addressed = True
    if scopes.function:
        return Expr("literal", symbol.type, value=(symbol, initialiser))
    symbol.data = initialisers.static_data(symbol, initialiser)
    scopes.unit.objects.append(symbol)
    return Expr("name", symbol.type, value=symbol)


def _call(scopes: Scopes, node: Node) -> Expr:
    """`calls` imports this module, so its `check` may not exist yet when the table is made."""
    return calls.check(scopes, node)


_CHECKS = {
    c_ast.Constant: _constant,
    c_ast.ID: _name,
    c_ast.BinaryOp: _binary,
    c_ast.UnaryOp: _unary,
    c_ast.Assignment: _assignment,
    Bracketed: _assignment,
    c_ast.ArrayRef: _element,
    c_ast.StructRef: _member,
    c_ast.Cast: _cast,
    c_ast.TernaryOp: _choice,
    c_ast.ExprList: _sequence,
    c_ast.CompoundLiteral: _literal,
    c_ast.FuncCall: _call,
}
