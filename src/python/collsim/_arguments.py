"""Python values, spelt as on the command line. The commands parse and check them."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from keyword import iskeyword
from typing import TypeAlias

from collsim._native import Flag

Single: TypeAlias = str | int | float | os.PathLike[str]
Value: TypeAlias = Single | Iterable[object] | Callable[..., object] | None


def keyword_of(flag: Flag) -> str:
    name: str = flag.name.replace("-", "_")
    return name + "_" if iskeyword(name) else name


def items_of(value: object) -> list[object] | None:
    """None unless it is a list, a range, an array or the like."""
    is_single: bool = isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", None) == 0
    return None if is_single or not isinstance(value, Iterable) else list(value)


def _spelt(value: object) -> str:
    # NumPy's numbers, of which whole ones are often floats, as from logspace.
    if hasattr(value, "item"):
        value = value.item()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    return os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else str(value)


def nested(value: object) -> object:
    if isinstance(value, Mapping):
        return {_spelt(key): nested(item) for key, item in value.items()}
    items: list[object] | None = items_of(value)
    return _spelt(value) if items is None else [nested(item) for item in items]


def _as_yaml(value: object) -> str:
    whole: object = nested(value)
    return whole if isinstance(whole, str) else json.dumps(whole, ensure_ascii=False)


def texts_of(flag: Flag, value: object) -> list[str]:
    """One for each time that the flag would be given."""
    if flag.repeats and isinstance(value, Mapping):
        return [f"{_spelt(key)}={_as_yaml(item)}" for key, item in value.items()]
    items: list[object] | None = items_of(value)
    if items is None:
        return [_as_yaml(value)]
    if flag.repeats:
        return [_spelt(item) for item in items]
    is_flat: bool = all(items_of(item) is None for item in items)
    return [",".join(map(_spelt, items)) if is_flat else _as_yaml(items)]


def operands_of(values: Iterable[object]) -> list[str]:
    """A list of files counts as its items."""
    operands: list[str] = []
    for value in values:
        items: list[object] | None = items_of(value)
        operands += [_spelt(value)] if items is None else map(_spelt, items)
    return operands
