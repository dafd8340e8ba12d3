"""Compiled designs, kept in the user's cache folder under a hash of all that went into them."""

import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

import wasmtime
from platformdirs import user_cache_path

from sm213.files import replacing

from .compiled import Executable

#: Each edit to a design leaves an entry behind, so only this many of the newest are kept.
KEPT = 64
_DIGEST_BYTES = hashlib.sha256().digest_size

T = TypeVar("T")


def cache_folder() -> Path:
    """Where compiled designs are kept."""
    return Path(os.environ.get("SM213_CACHE") or user_cache_path("sm213", appauthor=False))


def sources(folder: Path) -> list[bytes]:
    """The contents of the Python files in a folder and below it."""
    return [path.read_bytes() for path in sorted(folder.rglob("*.py"))]


def _tool_versions() -> list[bytes]:
    """The names of the installed tools' metadata folders; reading the metadata is too slow."""
    found = []
    for tool in ("amaranth", "wasmtime"):
        spec = find_spec(tool)
        if spec and spec.origin:
            site = Path(spec.origin).parent.parent
            found += [os.fsencode(path.name) for path in site.glob(f"{tool}-*")]
    return found


def cached(ingredients: Iterable[bytes], build: Callable[[], Executable]) -> Executable:
    """The executable that `build` makes from these ingredients, built only if it is not kept."""
    return kept(ingredients, lambda: build().to_bytes(), Executable.from_bytes, ".engine")


def kept(
    ingredients: Iterable[bytes], make: Callable[[], bytes], read: Callable[[bytes], T], suffix: str
) -> T:
    """What `read` makes of the bytes from `make`, which is called only if they are not kept."""
    key = hashlib.sha256()
    for part in (*ingredients, *sources(Path(__file__).parent), *_tool_versions()):
        key.update(hashlib.sha256(part).digest())
    path = cache_folder() / f"{key.hexdigest()[:32]}{suffix}"

    # An entry is machine code, so it runs only if every byte is as it was written.
    with suppress(OSError, wasmtime.WasmtimeError):
        entry = path.read_bytes()
        digest, data = entry[:_DIGEST_BYTES], entry[_DIGEST_BYTES:]
        if hashlib.sha256(key.digest() + data).digest() == digest:
            return read(data)

    data = make()
    with suppress(OSError):  # with no cache the run is slower, but still right
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with replacing(path) as file:
            file.write(hashlib.sha256(key.digest() + data).digest() + data)
        entries = sorted(path.parent.glob(f"*{suffix}"), key=lambda entry: entry.stat().st_mtime)
        for old in entries[:-KEPT]:
            old.unlink()
    return read(data)
