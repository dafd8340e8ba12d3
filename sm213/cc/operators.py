"""C's rules for operands: which types go together, how they convert, and what constants give."""

import operator
from collections.abc import Callable

from .c_types import (
    INT,
    LONG,
    UNSIGNED,
    VOID,
    Type,
    common_type,
    compatible,
    pointer_to,
    promoted,
)
from .tree import CError, Expr, Symbol


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda a, b: a - b * _quotient(a, b),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda a, b: a << (b & 31),
    ">>": lambda a, b: a >> (b & 31),
}
COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}


def number(value: int, type_: Type = INT) -> Expr:
    return Expr("number", type_, value=type_.wrap(value))


def cast(x: Expr, type_: Type) -> Expr:
    """`x` as another type, with no questions asked."""
    type_ = type_.plain
    if x.type == type_:
        return x
    if x.op == "number" and type_.is_scalar:
        return number(x.value, type_)
    return Expr("cast", type_, x)


def is_null(x: Expr) -> bool:
    return x.op == "number" and not x.value and x.type.inner in (None, VOID)


def is_lvalue(x: Expr) -> bool:
    """Does it stand for a place in memory, and not just for a value?"""
    return is_lvalue(x.args[0]) if x.op == "member" else x.op in ("name", "deref", "literal")


def pointee(x: Expr) -> Symbol | None:
    """The object that a pointer is plainly into, as `&s.field` and `row + 1` are."""
    while x.op in ("cast", "index"):
        x = x.args[0]
    return _whole(x.args[0]) if x.op == "address" else None


def _whole(x: Expr) -> Symbol | None:
    while x.op == "member":
        x = x.args[0]
    return x.value if x.op == "name" else None


def address(x: Expr, type_: Type) -> Expr:
    if whole := _whole(x):
        if whole.register:
            raise CError(f"`{whole.name}` is a `register` variable, so it has no address")
        whole.addressed = True
    if x.op == "deref":
        inner = x.args[0]
        return cast(inner, type_) if inner.op == "number" else Expr("cast", type_, inner)
    return Expr("address", type_, x)


def decayed(x: Expr) -> Expr:
    """An array's value is its first element's address, and a function's value is its own."""
    kind = x.type.kind
    if kind in ("array", "function"):
        return address(x, pointer_to(x.type.target if kind == "array" else x.type))
    if kind == "struct" and not x.type.is_complete:
        raise CError(f"`{x.type}` is declared but not defined, so it has no value")
    return x


def need_scalar(x: Expr, what: str) -> Expr:
    if not x.type.is_scalar:
        raise CError(f"{what} must be a number or a pointer, not `{x.type}`")
    return x


def assigned(x: Expr, type_: Type, what: str) -> Expr:
    """`x`, converted as assignment, passing and returning do. `what` names the receiver."""
    have, hint = x.type, ""
    if type_.kind == "integer" and (
        have.kind == "integer" or (type_.name == "_Bool" and have.width)
    ):
        return cast(x, type_)
    if type_.kind == "struct" and have.record is type_.record:
        return x
    if type_.kind == "pointer" and is_null(x):
        return cast(x, type_)
    if type_.kind == have.kind == "pointer" and _pointers_match(have, type_):
        lost = (have.target.const > type_.target.const) * "const"
        lost = lost or (have.target.volatile > type_.target.volatile) * "volatile"
        if not lost:
            return cast(x, type_)
        hint = f"That would lose the `{lost}`."
    elif type_.kind == "pointer" and compatible(have.plain, type_.target.plain):
        hint = "To give its address, put & before it."
    elif have.kind == "pointer" and compatible(have.target.plain, type_.plain):
        hint = "To give what it points to, put * before it."
        if (text := pointee(x)) and text.kind == "string":
            hint = "A single character goes in single quotes."
    elif str(have.plain) == str(type_.plain):
        hint = "They are two types with one tag, declared in different scopes."
    elif have.is_scalar and type_.is_scalar:
        hint = f"If you mean it, cast with ({type_.plain})."
    raise CError(f"{what} needs `{type_.plain}`, but this is `{have.plain}`", hint)


def _pointers_match(a: Type, b: Type) -> bool:
    return "void" in (a.target.kind, b.target.kind) or compatible(a.target.plain, b.target.plain)


def _has_const(type_: Type) -> bool:
    if type_.kind == "array":
        return _has_const(type_.target)
    fields = type_.record.fields if type_.record else ()
    return type_.const or any(_has_const(field.type) for field in fields)


def need_changeable(x: Expr) -> None:
    name = f"`{x.text()}`" if x.text() else "this"
    if x.type.kind == "array":
        raise CError(f"{name} is an array, so it cannot be assigned", "Copy its elements.")
    if not is_lvalue(x) or not x.type.is_complete:
        raise CError(f"{name} is not a variable, so it cannot be changed")
    if _has_const(x.type):
        raise CError(f"{name} is `const`, so it cannot be changed")


def _element_size(pointer: Expr) -> int:
    if not pointer.type.target.is_complete:
        raise CError(
            f"there is no arithmetic on `{pointer.type}`: what it points to has no size",
            "To count in bytes, cast it to `char *`.",
        )
    return pointer.type.target.size


def binary(op: str, a: Expr, b: Expr) -> Expr:
    kinds = a.type.kind, b.type.kind
    if op in ("&&", "||"):
        a, b = (need_scalar(x, f"an operand of `{op}`") for x in (a, b))
        if a.op == "number" and bool(a.value) == (op == "||"):
            return number(op == "||")
        return number(bool(b.value)) if a.op == b.op == "number" else Expr(op, INT, a, b)
    if kinds == ("integer", "integer"):
        return _on_integers(op, a, b)
    if op == "+" and kinds == ("integer", "pointer"):
        return binary(op, b, a)
    if op in ("+", "-") and kinds == ("pointer", "integer"):
        _element_size(a)
        steps = cast(b, INT)
        return Expr("index", a.type.plain, a, steps if op == "+" else binary(op, number(0), steps))
    pointers = kinds == ("pointer", "pointer")
    alike = pointers and compatible(a.type.target.plain, b.type.target.plain)
    if op == "-" and alike:
        size, span = _element_size(a), binary(op, cast(a, LONG), cast(b, LONG))
        if size & size - 1:
            return binary("/", span, number(size))
        return binary(">>", span, number(size.bit_length() - 1))
    if op in ("==", "!=") and "pointer" in kinds:
        nulls = (is_null(a) and kinds[1] == "pointer") or (is_null(b) and kinds[0] == "pointer")
        if nulls or (pointers and _pointers_match(a.type, b.type)):
            return _on_integers(op, cast(a, UNSIGNED), cast(b, UNSIGNED))
    if op in COMPARISONS and alike and a.type.target.kind != "function":
        return Expr(op, INT, a, b)
    raise CError(f"`{op}` does not work on `{a.type.plain}` and `{b.type.plain}`")


def _on_integers(op: str, a: Expr, b: Expr) -> Expr:
    type_ = promoted(a.type.plain) if op in ("<<", ">>") else common_type(a.type, b.type)
    a, b = cast(a, type_), cast(b, type_)
    if a.op == b.op == "number":
        if op in COMPARISONS:
            return number(COMPARISONS[op](a.value, b.value))
        if b.value or op not in "/%":  # a division by zero faults if it is ever reached
            return number(_ARITHMETIC[op](a.value, b.value), type_)
    return Expr(op, INT if op in COMPARISONS else type_, a, b)


def unary(op: str, x: Expr) -> Expr:
    if op == "!":
        return binary("==", need_scalar(x, "the operand of `!`"), number(0))
    if x.type.kind != "integer":
        raise CError(f"`{op}` does not work on `{x.type.plain}`")
    type_ = promoted(x.type.plain)
    if op == "-":
        return binary("-", number(0), x)
    if x.op == "number":
        return number(~x.value if op == "~" else x.value, type_)
    return Expr("~" if op == "~" else "cast", type_, x)


def choice(test: Expr, yes: Expr, no: Expr) -> Expr:
    a, b = yes.type.plain, no.type.plain
    if a.kind == b.kind == "integer":
        type_ = common_type(a, b)
    elif (a.kind == "pointer" and is_null(no)) or a == b:
        type_ = a
    elif b.kind == "pointer" and is_null(yes):
        type_ = b
    elif a.kind == b.kind == "pointer" and _pointers_match(a, b):
        target, other = (b.target, a.target) if b.target.kind == "void" else (a.target, b.target)
        type_ = pointer_to(target.qualified(other.const, other.volatile))
    else:
        raise CError(f"the two sides of `?:` do not match: `{a}` and `{b}`")
    if type_.is_scalar:
        yes, no = cast(yes, type_), cast(no, type_)
        if test.op == "number" and (chosen := yes if test.value else no).op in _CONSTANTS:
            return chosen
    return Expr("?:", type_, test, yes, no)


_CONSTANTS = ("number", "address")
