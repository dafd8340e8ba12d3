"""Checks a function's body, and flattens it into labels and jumps."""

from typing import Any

from pycparser import c_ast

from . import declarations, expressions
from . import operators as rules
from .c_types import Type, promoted
from .scopes import Node, Scopes
from .tree import CError, Expr, Label, Place, Statement, Symbol


class Body:
    """Has a method for each kind of statement, named after pycparser's class."""

    def __init__(self, scopes: Scopes, function: Symbol) -> None:
        self.scopes, self.function = scopes, function
        self.statements: list[Statement] = []
        self.count = 0
        self.breaks: list[Label] = []
        self.continues: list[Label] = []
        self.switches: list[tuple[Type, dict[int | None, Label]]] = []
        self.labels: dict[str, Label] = {}
        self.gotos: dict[str, Place] = {}
        self.placed: set[str] = set()

    def check(self, node: Node, start: Place, end: Place) -> list[Statement]:
        self.add("enter", start)
        for item in node.block_items or ():
            self.statement(item)
        self.add("return", end, value=True)
        for name in self.gotos.keys() - self.placed:
            message = f"`{self.function.name}` has no label `{name}`"
            self.scopes.errors.append(CError(message, place=self.gotos[name]))
        return self.statements

    def add(
        self, kind: str, place: Place, expr: Expr | None = None, *targets: Label, value: Any = None
    ) -> None:
        scopes = self.scopes
        statement = Statement(kind, place, scopes.visible, len(self.continues))
        statement.expr, statement.targets, statement.value = expr, targets, value
        if expr and scopes.place.file == place.file:
            statement.last_line = max(place.line, scopes.place.line)
        self.statements.append(statement)

    def new_labels(self, *roles: str) -> list[Label]:
        self.count += 1
        return [Label(f"{self.function.name}_{role}{self.count}") for role in roles]

    def put(self, label: Label) -> None:
        self.add("label", self.scopes.place, None, label)

    def go(self, label: Label, place: Place | None = None) -> None:
        """A jump that the user did not write counts as part of the statement before it."""
        self.add(
            "goto", place or self.scopes.place, None, label, value=None if place else "unplaced"
        )

    def statement(self, node: Node) -> None:
        with self.scopes.reporting(node):
            if method := getattr(self, f"on_{type(node).__name__.lower()}", None):
                method(node)
            else:
                self.evaluate(node)

    def evaluate(self, node: Node) -> None:
        x = expressions.value(self.scopes, node)
        self.add("evaluate", node.coord or self.scopes.place, x)

    def test(self, node: Node, yes: Label, no: Label) -> None:
        with self.scopes.reporting(node):
            self.add("if", self.scopes.place, expressions.condition(self.scopes, node), yes, no)

    def on_decl(self, node: Node) -> None:
        if declared := declarations.declare(self.scopes, node):
            symbol, values = declared
            self.add("declare", node.coord, Expr("name", symbol.type, value=symbol), value=values)

    on_typedef = on_staticassert = on_pragma = on_decl

    def on_emptystatement(self, node: Node) -> None:
        pass

    def on_compound(self, node: Node) -> None:
        with self.scopes.nested():
            for item in node.block_items or ():
                self.statement(item)

    def on_if(self, node: Node) -> None:
        then, otherwise, end = self.new_labels("then", "else", "endif")
        self.test(node.cond, then, otherwise if node.iffalse else end)
        self.put(then)
        self.statement(node.iftrue)
        if node.iffalse:
            self.go(end)
            self.put(otherwise)
            self.statement(node.iffalse)
        self.put(end)

    def loop(self, node: Node, step: Node = None, *, test_first: bool = True) -> None:
        """The test goes at the bottom, so that each pass takes one jump and not two."""
        top, again, test, done = self.new_labels("loop", "next", "test", "done")
        if test_first and node.cond:
            self.add("goto", node.coord, None, test, value="loop entry")
        self.breaks.append(done)
        self.continues.append(again if step else test)
        self.put(top)
        self.statement(node.stmt)
        if step:
            self.put(again)
            self.statement(step)
        self.put(test)
        if node.cond:
            self.test(node.cond, top, done)
        else:
            self.go(top, node.coord)
        self.breaks.pop()
        self.continues.pop()
        self.put(done)

    def on_while(self, node: Node) -> None:
        self.loop(node)

    def on_dowhile(self, node: Node) -> None:
        self.loop(node, test_first=False)

    def on_for(self, node: Node) -> None:
        with self.scopes.nested():
            for first in getattr(node.init, "decls", [node.init] if node.init else []):
                self.statement(first)
                if isinstance(node.init, c_ast.DeclList):
                    symbol = self.scopes.names[-1].get(first.name)
                    if not symbol or symbol.kind not in ("local", "broken"):
                        message = "a `for` can declare only ordinary local variables"
                        self.scopes.errors.append(CError(message, place=first.coord))
            self.loop(node, node.next)

    def on_switch(self, node: Node) -> None:
        x = expressions.value(self.scopes, node.cond)
        if x.type.kind != "integer":
            raise CError(f"`switch` needs an integer, not `{x.type}`")
        (end,) = self.new_labels("endswitch")
        cases: dict[int | None, Label] = {}
        self.add("switch", node.coord, rules.cast(x, promoted(x.type)), value=cases)
        switch = self.statements[-1]
        self.breaks.append(end)
        self.switches.append((promoted(x.type), cases))
        self.statement(node.stmt)
        self.switches.pop()
        self.put(self.breaks.pop())
        switch.targets = (cases.pop(None, end),)

    def on_case(self, node: Node) -> None:
        with self.scopes.reporting(node):
            if not self.switches:
                raise CError(f"`{type(node).__name__.lower()}` belongs inside a `switch`")
            type_, cases = self.switches[-1]
            choice, name = None, "default"
            if isinstance(node, c_ast.Case):
                choice = type_.wrap(expressions.constant(self.scopes, node.expr, "a `case`"))
                name = f"case {choice}"
            if choice in cases:
                raise CError(f"this `switch` already has a `{name}`")
            spelled = name.replace(" ", "_").replace("-", "minus")
            cases[choice] = Label(f"{self.function.name}_{spelled}")
            self.put(cases[choice])
        for each in node.stmts:
            self.labelled(node, each)

    on_default = on_case

    def labelled(self, label: Node, node: Node) -> None:
        if isinstance(node, c_ast.EmptyStatement) and node.coord is label.coord:  # nobody typed it
            hint = "Put `;` after the colon, or braces around what follows."
            raise CError("a label must be followed by a statement", hint, label.coord)
        self.statement(node)

    def named(self, name: str) -> Label:
        return self.labels.setdefault(name, Label(f"{self.function.name}_{name}"))

    def on_label(self, node: Node) -> None:
        if node.name in self.placed:
            raise CError(f"`{self.function.name}` already has a label `{node.name}`")
        self.placed.add(node.name)
        self.put(self.named(node.name))
        self.labelled(node, node.stmt)

    def on_goto(self, node: Node) -> None:
        self.gotos.setdefault(node.name, node.coord)
        self.go(self.named(node.name), node.coord)

    def on_break(self, node: Node) -> None:
        if not self.breaks:
            raise CError("`break` belongs inside a loop or a `switch`")
        self.go(self.breaks[-1], node.coord)

    def on_continue(self, node: Node) -> None:
        if not self.continues:
            raise CError("`continue` belongs inside a loop")
        self.go(self.continues[-1], node.coord)

    def on_return(self, node: Node) -> None:
        name, type_ = self.function.name, self.function.type.target
        if (node.expr is None) != (type_.kind == "void"):
            need = "cannot have" if node.expr else "needs"
            raise CError(f"`{name}` returns `{type_}`, so `return` {need} a value")
        x = node.expr and expressions.value(self.scopes, node.expr)
        if type_.kind == "pointer" and (local := rules.pointee(x)) and local.on_stack:
            message = f"this points to `{local.name}`, which is gone when `{name}` returns"
            self.scopes.warn(message, "Use `malloc`, or have the caller supply the place.")
        self.add("return", node.coord, x and rules.assigned(x, type_, f"the result of `{name}`"))
