"""Chips: a mesh, a core's capacities, dead cores and the costs of events."""

import json
from typing import Any

import numpy as np

from . import _values
from ._calls import Handle, Output, call, collect, save
from ._values import FilePath


class Chip:
    """The default chip or a chip file's, with the keys that are given here changed. It never changes."""

    def __init__(self, path: FilePath | None = None, /, **keys: Any) -> None:
        if path is None:
            start = keys_of(call("spk_chip_default"))
        else:
            start = keys_of(Handle(call("spk_chip_read", _values.path(path)), "spk_chip_free"))
        for costs in ("ns", "pj"):
            if isinstance(keys.get(costs), dict):
                keys[costs] = start[costs] | keys[costs]
        text = json.dumps(start | keys, default=_plain).encode()
        self._struct = call("spk_chip_read_text", text, len(text))
        self._handle = Handle(self._struct, "spk_chip_free")

    @property
    def data(self) -> dict[str, Any]:
        """Every key of its file."""
        return keys_of(self._handle)

    def save(self, to: Output) -> None:
        """Writes a chip file to a path or a binary file."""
        save(to, lambda sink: call("spk_chip_write", self._handle, sink))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Chip) and self.data == other.data

    def __hash__(self) -> int:
        return hash(repr(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return chip_of, (self.data,)

    def __repr__(self) -> str:
        default = Chip().data
        changed = (f"{key}={value!r}" for key, value in self.data.items() if value != default[key])
        return f"synpack.Chip({', '.join(changed)})"


def _plain(value: object) -> object:
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(f"a chip's keys take numbers, strings, lists and dicts, not {type(value).__name__}")
    return value.tolist()


def keys_of(struct: Any) -> dict[str, Any]:
    keys: dict[str, Any] = json.loads(collect(lambda sink: call("spk_chip_write", struct, sink)))
    return keys


def chip_of(keys: dict[str, Any]) -> Chip:
    return Chip(**keys)


def as_chip(chip: Chip | FilePath | None) -> Chip | None:
    return chip if chip is None or isinstance(chip, Chip) else Chip(chip)
