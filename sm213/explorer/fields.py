"""The fields of a request, each checked as it is read."""

from collections.abc import Collection
from typing import Any

from sm213.asm import InputError

Json = dict[str, Any]


class Fields:
    """A JSON object from the page. A field that is missing or null has its default, if any."""

    def __init__(self, values: object) -> None:
        if not isinstance(values, dict):
            raise InputError("the request must be a JSON object")
        self._values = values

    def __contains__(self, name: str) -> bool:
        return self._values.get(name) is not None

    def _get(self, name: str, default: object) -> object:
        return self._values[name] if name in self else default

    def text(self, name: str, default: str | None = None, *, longest: int = 200) -> str:
        value = self._get(name, default)
        if not isinstance(value, str):
            raise InputError(f"`{name}` must be text")
        if len(value) > longest:
            raise InputError(f"the {name} is longer than the limit of {longest:,} characters")
        return value.encode(errors="replace").decode()  # JSON can carry half a character

    def choice(self, name: str, choices: Collection[str], default: str | None = None) -> str:
        value = self._get(name, default)
        if not isinstance(value, str) or value not in choices:
            raise InputError(f"`{name}` must be one of {', '.join(choices)}")
        return value

    def number(self, name: str, default: int | None = None, *, most: int = 1 << 53) -> int:
        value = self._get(name, default)
        if type(value) is not int or not 0 <= value <= most:
            raise InputError(f"`{name}` must be a whole number from 0 to {most:,}")
        return value

    def _each(self, name: str, longest: int) -> list["Fields"]:
        """For each element of a list, an object that has it as its one field, `name`."""
        values = self._get(name, [])
        if not isinstance(values, list) or len(values) > longest:
            raise InputError(f"`{name}` must be a list of at most {longest:,}")
        return [Fields({name: value}) for value in values]

    def numbers(self, name: str, *, most: int) -> list[int]:
        return [one.number(name, most=most) for one in self._each(name, most + 1)]

    def texts(self, name: str, *, longest: int) -> list[str]:
        return [one.text(name) for one in self._each(name, longest)]

    def part(self, name: str) -> "Fields":
        return Fields(self._get(name, {}))
