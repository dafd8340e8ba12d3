"""The interactive prompt, with history and completion where Python has `readline`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_state_path

from . import signals
from .commands import Commands
from .language import RULES

PROMPT = "(sm) "
_HISTORY_LINES = 1000


def completions(commands: Commands, before: str, word: str) -> list[str]:
    """The ways to finish `word`, which follows `before` on the line."""
    session, first = commands.session, [*before.split(), ""][0].partition("/")[0]
    heads = {
        rule.usage: re.findall(r"[a-z]{2,}", rule.usage.partition(" ")[0].replace("[no]", ""))
        for rule in RULES
    }
    if not first:
        choices = {name for names in heads.values() for name in names} | {"nobreak", "notrace"}
    elif first in ("l", "load"):
        return _files(word)
    elif first == "signals":
        choices = set(signals.probes(session)) if session.simulated else set()
    elif first in ("p", "print"):
        choices = set(commands.source.names())
    else:
        choices = set()
        for usage, names in heads.items():
            if any(first.removeprefix("no") in (name, name[0]) for name in names):
                choices |= set(re.findall(r"\b[a-z]{3,}", usage.partition(" ")[2]))
        if first not in ("i", "info", "clear", "back"):
            choices |= {*session.program.labels, *commands.source.functions()}
    return sorted(choice for choice in choices if choice.startswith(word))


def _files(word: str) -> list[str]:
    folder, slash, start = word.rpartition("/")
    with suppress(OSError):
        return sorted(
            f"{folder}{slash}{path.name}{'/' * path.is_dir()}"
            for path in Path(folder + slash).iterdir()
            if path.name.startswith(start)
        )
    return []


@contextmanager
def line_editing(commands: Commands) -> Iterator[None]:
    """Within this, `input` completes with Tab and remembers lines from one session to the next."""
    try:
        import readline
    except ImportError:  # Windows, whose console has a history of its own
        yield
        return

    def complete(word: str, index: int) -> str | None:
        before = readline.get_line_buffer()[: readline.get_begidx()]
        return [*completions(commands, before, word), None][index]

    readline.set_completer(complete)
    readline.set_completer_delims(' \t"+*=:')
    libedit = "libedit" in (readline.__doc__ or "")  # as on macOS
    readline.parse_and_bind("bind ^I rl_complete" if libedit else "tab: complete")
    readline.set_history_length(_HISTORY_LINES)
    path = user_state_path("sm213", appauthor=False) / "debug-history"
    with suppress(OSError):
        readline.read_history_file(path)
    try:
        yield
    finally:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            readline.write_history_file(path)
