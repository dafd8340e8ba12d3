"""Runs pycparser, and words its syntax errors for a beginner."""

import re
from typing import Any, NoReturn

from pycparser import c_ast, c_parser

from .preprocess import Preprocessed
from .tree import CError, Place, too_deep

_SPELLINGS = {"SEMI": ";", "RPAREN": ")", "LPAREN": "(", "RBRACKET": "]", "RBRACE": "}"}
_SPELLINGS |= {"LBRACE": "{", "COLON": ":", "COMMA": ",", "EQUALS": "=", "WHILE": "while"}
_HEADER_OF = {"bool": "stdbool.h", "size_t": "stddef.h", "va_list": "stdarg.h", "FILE": "stdio.h"}
_TYPED_AS = dict(zip("\u201c\u201d\u2018\u2019\u2013\u2014\u2212", "\"\"''---", strict=True))


class Bracketed(c_ast.Assignment):  # type: ignore[misc]
    """An assignment in brackets of its own, which is how C says that `==` is not meant."""


def parse(source: Preprocessed) -> tuple[list[Any], dict[Any, Place]]:
    """The declarations as pycparser's nodes, whose `coord` is a `Place`, and each block's end."""
    parser = _Parser(source)
    try:
        return parser.parse(source.text).ext, parser.ends
    except RecursionError:
        place = source.tokens[parser.next_index() - 1][1]
        raise too_deep(place) from None


class _Parser(c_parser.CParser):  # type: ignore[misc]
    def __init__(self, source: Preprocessed) -> None:
        super().__init__()
        self.source = source
        self.ends: dict[Any, Place] = {}

    def _parse_compound_statement(self, *args: Any, **options: Any) -> Any:
        block = super()._parse_compound_statement(*args, **options)
        self.ends[block] = self.source.tokens[self.next_index() - 1][1]
        return block

    def _parse_primary_expression(self) -> Any:
        node = super()._parse_primary_expression()
        if isinstance(node, c_ast.Assignment):
            return Bracketed(node.op, node.lvalue, node.rvalue, node.coord)
        return node

    def _tok_coord(self, token: Any) -> Place:
        return self.source.tokens[self.source.token_at(token.column - 1)][1]

    def _expect(self, kind: str) -> Any:
        if self._peek_type() == kind:
            return self._advance()
        self.missing(f"`{_SPELLINGS[kind]}`" if kind in _SPELLINGS else "a name")
        return None

    def _parse_struct_declaration(self) -> Any:
        if self._peek_type() == "SEMI":
            self._parse_error("before: ;", None)
        return super()._parse_struct_declaration()

    def _parse_declaration_specifiers(self, allow_no_type: bool = False) -> Any:
        """C99 no longer takes a missing type to mean `int`."""
        return super()._parse_declaration_specifiers(allow_no_type=False)

    def _parse_function_definition(self, specifiers: Any, declarator: Any) -> Any:
        if specifiers["type"][0].coord is declarator.coord:  # pycparser has supplied an `int`
            hint = "Write `int` or `void`, for example, before its name."
            raise CError("this function has no result type", hint, declarator.coord)
        return super()._parse_function_definition(specifiers, declarator)

    def _parse_declaration_list(self) -> NoReturn:
        """In old C, declarations between `)` and `{` gave the parameters their types."""
        self.missing("`;` or `{`")

    def _lex_error_func(self, message: str, line: int, column: int) -> None:
        text, place = self.source.tokens[self.source.token_at(column - 1)]
        if "comment" in message.lower():
            raise CError("this comment is never closed", "End it with */.", place)
        if text[0] == "'":
            raise CError(f"{text[:40]} is not one byte", "A string goes in double quotes.", place)
        hint = ""
        if typed := _TYPED_AS.get(text[0]):
            hint = f"Retype it as {typed}. Text copied from a slide or a page often has these."
        elif not text.isascii():
            hint = "Outside comments and strings, C takes only ASCII."
        raise CError(message[0].lower() + message[1:], hint, place)

    def _parse_error(self, message: str, where: Any) -> NoReturn:
        if message == "Invalid expression":
            self.missing("a value")
        if message == "At end of input":
            self.missing("more")
        if message == "Invalid function definition" or message.startswith("Invalid declarat"):
            self.missing("a declaration")
        index = min(self.next_index(), len(self.source.tokens) - 1)
        place = where if isinstance(where, Place) else self.source.tokens[index][1]
        if "multiple types" in message:
            hint = "If a struct, union or enum ends just before, its `;` is missing."
            raise CError("this declaration has two types", hint, place)
        if "C23" in message:
            raise CError("this is not valid in C99", place=place)
        message = re.sub("^before: (.*)", r"`\1` is not expected here", message)
        raise CError(message[0].lower() + message[1:], place=place)

    def next_index(self) -> int:
        token = self._peek()
        return self.source.token_at(token.column - 1) if token else len(self.source.tokens)

    def missing(self, what: str) -> NoReturn:
        """Blame the end of the token before, which is where the missing thing belongs."""
        tokens, index = self.source.tokens, self.next_index()
        before, place = tokens[max(index - 1, 0)]
        after = place._replace(column=place.column + len(before))
        if index == len(tokens):
            unclosed = len(self._scope_stack) > 1 and before in ";{}"
            raise CError(f"the file ends where {'`}`' if unclosed else what} belongs", place=after)
        found, found_place = tokens[index]
        first = index < 2 or tokens[index - 2][0] in (*";{}(,", "const", "static")
        if (
            first
            and before.isidentifier()
            and found.isidentifier()
            and found_place.line == place.line
        ):
            header = _HEADER_OF.get(before, "stdint.h" * bool(re.match(r"u?int\d+_t", before)))
            hint = f"If it is a struct's tag, write `struct {before}`."
            hint = f"Add #include <{header}>." if header else hint
            if not self._is_keyword(before):
                raise CError(f"`{before}` is not a type", hint, place)
        if found == "else":
            hint = "Look for a `;` after the `if (...)`, or for missing braces."
            raise CError("this `else` has no `if`", hint, found_place)
        if what in ("a declaration", "a name") and before in ";{}":
            hint = "A statement belongs in a function. Is there one `}` too many above?"
            raise CError(f"expected a declaration, but found `{found}`", hint, found_place)
        hint = ""
        if what == "a declaration":
            hint = "A statement belongs in a function."
        elif (what, before, found) == ("`;`", ")", "{"):
            hint = "If a function starts here, the one above it lacks a `}`."
        raise CError(f"expected {what} before `{found}`", hint, after)

    def _is_keyword(self, word: str) -> bool:
        self.clex.input(word)
        return bool(self.clex.token().type != "ID" or self._is_type_in_scope(word))
