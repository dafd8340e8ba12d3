"""Runs pcpp, and remembers where each token of its output was typed."""

import io
import os
import re
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from typing import Any

from pcpp.preprocessor import Preprocessor

from sm213.asm.errors import InputError, read_text, split_lines

from .library import HEADERS, shown_name
from .tree import CError, Place, Unit

MAX_SOURCE_BYTES = 2 << 20
MAX_EXPANDED_TOKENS = 500_000
_MAX_INCLUDE_DEPTH = 50
_MAX_INCLUDES = 1000
_CONTINUED = re.compile(r"\\\n(?:.*\\\n)*.*")
_INCLUDABLE = (".h", ".c", ".inc", ".def")


class _Text(str):
    """pcpp would also end a line at a form feed and the like, which an editor does not."""

    def splitlines(self, keepends: bool = False) -> list[str]:
        return self.split("\n")


class Preprocessed:
    """C without directives, macros or comments, on one line."""

    def __init__(self) -> None:
        self.text = ""
        self.offsets: list[int] = []  #: where in `text` each token starts
        self.tokens: list[tuple[str, Place]] = []

    def token_at(self, offset: int) -> int:
        return bisect_right(self.offsets, offset) - 1


def preprocess(text: str, folder: Path | None, unit: Unit) -> Preprocessed:
    """`folder` is where the user's headers are. `unit` gets the lines of each file that is read."""
    reader = _Reader(folder, unit)
    reader.parse(reader.note(text, unit.name), unit.name)
    try:
        return reader.collect()
    except (IndexError, AssertionError, AttributeError):  # how pcpp meets a malformed directive
        raise CError("this directive or macro is malformed", place=reader.here) from None


def _joined(lines: re.Match[str]) -> str:
    """pcpp would not join lines inside a word or a comment. Blank lines keep the numbering."""
    return lines[0].replace("\\\n", "").rstrip() + "\n" * lines[0].count("\n")


def _spelling(macro: Any) -> list[str]:
    return [token.value for token in macro.value if token.value.strip()]


class _Reader(Preprocessor):  # type: ignore[misc]
    def __init__(self, folder: Path | None, unit: Unit) -> None:
        super().__init__()
        self.folder, self.sources, self.warnings = folder, unit.sources, unit.warnings
        self.main = self.opening = unit.name
        self.here = Place(unit.name, 1, 1)  # the latest directive
        self.line_starts: dict[str, list[int]] = {}
        self.expanded = 0
        self.add_path(str(HEADERS))
        self.rewrite_paths: list[tuple[str, Any]] = []
        for macro in ("__STDC__ 1", "__STDC_VERSION__ 199901L", "__SM213__ 1"):
            self.define(macro)

    def note(self, text: str, name: str) -> str:
        """Keep a file's lines, and give its text as pcpp will count it."""
        if len(text) > MAX_SOURCE_BYTES:
            limit = MAX_SOURCE_BYTES >> 20
            raise InputError(f"{name}: error: the file is larger than the limit of {limit} MiB")
        self.sources[name] = split_lines(name, text)
        lines = [line.rstrip() for line in self.sources[name]]
        if (text := "\n".join(lines).rstrip()).endswith("\\"):
            place = Place(name, text.count("\n") + 1, 1)
            raise CError("the file ends with a backslash", place=place)
        text = _CONTINUED.sub(_joined, text)
        lengths = (len(line) + 1 for line in text.split("\n"))
        self.line_starts[name] = [0, 0, *accumulate(lengths)]
        return text + "\n"

    def parsegen(self, text: str, source: str, abssource: str) -> Any:
        self.rewrite_paths = [(r"(?s)\A.+\Z", lambda _: self.opening)]
        return super().parsegen(text, source, abssource)

    def group_lines(self, text: str, _: str) -> Any:
        name = self.opening
        self.expand_filemacro = False  # pcpp would not escape the name
        self.define('__FILE__ "{}"'.format(re.sub(r'(["\\])', r"\\\1", name)))
        return map(self.with_whole_numbers, super().group_lines(_Text(text), name))

    def with_whole_numbers(self, line: list[Any]) -> list[Any]:
        """pcpp reads `1F` or `10ll` as a number and a name, but C has one token there."""
        tokens = line[:1]
        for token in line[1:]:
            if token.type == self.t_ID and tokens[-1].type == self.t_INTEGER:
                tokens[-1].value += token.value
            else:
                tokens.append(token)
        return tokens

    def on_file_open(self, is_system_include: bool, includepath: str) -> io.StringIO:
        path = Path(includepath)
        ours = path.parent == HEADERS
        if not ((ours or self.folder) and path.suffix.lower() in _INCLUDABLE and path.is_file()):
            raise FileNotFoundError
        if self.include_depth > _MAX_INCLUDE_DEPTH or len(self.include_times) > _MAX_INCLUDES:
            hint = "Guard each header with #ifndef, #define and #endif."
            raise CError("too many files include each other", hint, self.here)
        if ours:
            self.opening = shown_name(path)
        else:
            inside = os.path.relpath(path, self.folder)
            self.opening = os.path.normpath(Path(self.main).parent / inside)
        return io.StringIO(self.note(read_text(path, MAX_SOURCE_BYTES), self.opening))

    def on_include_not_found(self, malformed: bool, system: bool, _: str, name: str) -> None:
        if malformed:
            raise CError('#include needs <name.h> or "name.h"', place=self.here)
        known = ", ".join(sorted(path.name for path in HEADERS.glob("*.h")))
        hint = f"The library's headers are {known}." if system else ""
        raise CError(f"there is no header `{name}`", hint, self.here)

    def on_error(self, file: str, line: int, message: str) -> None:
        message = re.sub(r" due to .*", "", message[0].lower() + message[1:]).strip()
        raise CError(message, place=Place(file, line, 1) if file in self.sources else self.here)

    def on_directive_handle(self, directive: Any, words: list[Any], *rest: Any) -> bool:
        self.here = Place(directive.source, directive.lineno, 1)
        if directive.value == "include" and not words:
            self.on_include_not_found(True, False, "", "")
        return True

    def on_directive_unknown(self, directive: Any, words: list[Any], *rest: Any) -> bool:
        said = CError(f"#{directive.value} " + "".join(w.value for w in words), place=self.here)
        if directive.value == "error":
            raise said
        if directive.value == "warning":
            self.warnings.append(said)
        elif directive.value not in ("pragma", "line"):
            raise CError(f"there is no directive `#{directive.value}`", place=self.here)
        return True

    def define(self, tokens: Any) -> None:
        if isinstance(tokens, str):  # one of the predefined macros
            super().define(tokens)
            return
        name = tokens[0].value
        if not name.isidentifier():
            raise CError(f"`{name}` cannot be the name of a macro", place=self.here)
        before = self.macros.get(name)
        super().define(tokens)
        if before and _spelling(before) != _spelling(self.macros[name]):
            self.warnings.append(CError(f"the macro `{name}` is redefined", place=self.here))

    def expand_macros(self, tokens: list[Any], expanding_from: Any = ()) -> Any:
        if expanding_from:
            self.expanded += len(tokens) + 5
            if self.expanded > MAX_EXPANDED_TOKENS:
                message = f"macros expand to more than the limit of {MAX_EXPANDED_TOKENS:,} tokens"
                raise CError(message, place=self.here)
        return super().expand_macros(tokens, list(expanding_from))

    def collect(self) -> Preprocessed:
        result, pieces = Preprocessed(), []
        offset, typed_end, joins_at = 0, 0, -1
        self.temp_path = [str(self.folder)] if self.folder else []
        for token in self.parser:
            value = token.value
            from_macro = getattr(token, "expanded_from", None)
            if token.type in self.t_WS or value.isspace():  # such as a web page's no-break space
                joins_at = -1
                if not from_macro:
                    typed_end = token.lexpos + len(value)
                continue
            if token.lexpos != joins_at:  # `-` and a macro for `-1` must not become `--1`
                pieces.append(" ")
                offset += 1
            joins_at = token.lexpos + len(value)
            start = typed_end if from_macro else token.lexpos
            column = max(1, start - self.line_starts[token.source][token.lineno] + 1)
            if not from_macro:
                typed_end = joins_at
            place = Place(token.source, token.lineno, column)
            if value in ('"', "'"):
                raise CError(f"the closing {value} is missing", place=place)
            result.offsets.append(offset)
            result.tokens.append((value, place))
            pieces.append(value)
            offset += len(value)
        result.text = "".join(pieces)
        return result
