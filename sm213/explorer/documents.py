"""What the editor can open: the user's file, two scratch pages and the examples.

The page names a document by its key in `Library.documents`, never by a path. Edits that are not
saved are kept as drafts in a folder of our own.
"""

import codecs
import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_state_path

from sm213.asm import InputError, disassemble, read_text
from sm213.asm.errors import split_lines
from sm213.files import replacing
from sm213.programs import examples_folder, read_program

from .fields import Fields, Json

#: The most that the editor takes, so that checking keeps up with typing.
MAX_TEXT = 256 << 10

_GIVEN = "Your file"
_SOURCES = (".s", ".c")
_SCRATCH = {
    "scratch.s": ".pos 0x100\n        ld   $5, r1\n        ld   $7, r2\n        add  r1, r2\n"
    "        halt\n",
    "scratch.c": '#include <stdio.h>\n\nint main(void) {\n    printf("%d\\n", 5 + 7);\n'
    "    return 0;\n}\n",
}


def drafts_folder() -> Path:
    return Path(
        os.environ.get("SM213_DRAFTS") or user_state_path("sm213", appauthor=False) / "drafts"
    )


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


class Document(NamedTuple):
    name: str  #: its ending says whether it is C or assembly
    group: str
    path: Path | None = None
    writable: bool = False

    @property
    def identity(self) -> str:
        """The same for the same document in each run of the server."""
        return _digest(os.fsencode(self.path or "") if self.group == _GIVEN else self.name.encode())

    def _bytes(self) -> bytes:
        if self.path is None:
            return _SCRATCH[self.name].encode()
        if self.path.suffix.lower() not in _SOURCES:
            return disassemble(read_program(self.path)).encode()
        if not self.path.is_file():
            return b""
        with self.path.open("rb") as file:
            return file.read(MAX_TEXT + 1)

    def read(self) -> tuple[str, str]:
        """The text, and a version that changes whenever the file does."""
        data = self._bytes()
        if len(data) > MAX_TEXT:
            raise InputError(
                f"{self.name}: error: the page takes programs of up to {MAX_TEXT >> 10} KiB; "
                "`sm213 debug` takes larger ones"
            )
        if self.path and b"\0" in data:
            read_text(self.path)  # which says what is wrong
        return "\n".join(split_lines(self.name, data.decode(errors="replace"))), _digest(data)

    def write(self, text: str, version: str) -> str | None:
        """Replace this version of the file, and give the new one; None if the file is newer."""
        if self.path is None or not self.writable:
            raise InputError(f"{self.name} cannot be overwritten; download a copy instead")
        old = self._bytes()
        if _digest(old) != version and self.path.exists():
            return None
        if old.decode(errors="replace").encode() != old:
            raise InputError(
                f"{self.name} is not UTF-8, so saving would lose some of its characters; "
                "download a copy instead"
            )
        data = text.replace("\n", "\r\n" if b"\r\n" in old else "\n").encode()
        data = codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + data
        if len(data) > MAX_TEXT:
            raise InputError(f"the text is larger than the limit of {MAX_TEXT >> 10} KiB")
        with replacing(self.path) as file:
            file.write(data)
        return _digest(data)


def draft_of(fields: Fields) -> Json:
    """Unsaved text, the version that it was made from, and the time of its last edit.

    With no text, it records that the edits were saved or given up at that time.
    """
    text = fields.text("text", longest=MAX_TEXT) if "text" in fields else None
    return {"text": text, "base": fields.text("base"), "time": fields.number("time")}


class Library:
    def __init__(self, program: str | None, drafts: Path) -> None:
        self._drafts = drafts
        self.documents: dict[str, Document] = {}
        if program is not None:
            path = Path(program)
            is_source = path.suffix.lower() in _SOURCES
            if not path.is_file():
                read_text(program)  # says that it is missing or a folder
                raise InputError(f"{program}: error: the page needs an ordinary file")
            name = path.name if is_source else f"{path.stem}.s"
            given = Document(name, _GIVEN, path.resolve(), is_source)
            given.read()
            # A page left open from a server with another file must not take this one for it.
            self.documents[f"file-{given.identity[:12]}"] = given
        self.documents |= {name: Document(name, "New") for name in _SCRATCH}
        folder = examples_folder()
        for path in sorted(folder.glob("*"), key=lambda path: (path.suffix != ".s", path.name)):
            if path.suffix in _SOURCES:
                group = "Examples in C" if path.suffix == ".c" else "Examples in assembly"
                self.documents[f"examples/{path.name}"] = Document(path.name, group, path)

    def _copies(self, document: Document) -> list[Path]:
        return [self._drafts / f"{document.identity}.{copy}.json" for copy in "ab"]

    def keep(self, document: Document, draft: Json) -> None:
        """Write a draft twice, so that it outlasts damage to one copy."""
        self._drafts.mkdir(parents=True, exist_ok=True, mode=0o700)
        for path in self._copies(document):
            with replacing(path) as file:
                file.write(json.dumps(draft | {"sum": _checksum(draft)}).encode())

    def recall(self, document: Document) -> tuple[Json | None, list[Path]]:
        """The newest sound draft, and where the damaged ones have been set aside."""
        sound, damaged = [], []
        for path in filter(Path.is_file, self._copies(document)):
            try:
                fields = Fields(json.loads(path.read_bytes()))
                draft = draft_of(fields)
                fields.choice("sum", [_checksum(draft)])
                sound.append(draft)
            except (OSError, ValueError, RecursionError, InputError):
                with suppress(OSError):
                    damaged.append(path.replace(path.with_suffix(".damaged")))
        newest = max(sound, key=lambda draft: draft["time"], default=None)
        if newest and damaged:
            self.keep(document, newest)
        return newest, damaged


def _checksum(draft: Json) -> str:
    return _digest(json.dumps(draft).encode())
