"""Assignments: neurons that stay on their cores, and populations that are confined to some."""

import ctypes
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _c, _values
from ._calls import Handle, call, freeing
from ._errors import InputError
from ._image import Image
from ._values import FilePath, Table

Assignment = Image | FilePath | ArrayLike
"""An earlier image, a CSV file, or rows of population, neuron, chip and core, such as Image.assignment's."""
Confinement = Mapping[str, int | Iterable[int | tuple[int, int]]]
"""By population: a chip, or several chips and (chip, core) pairs."""

_ROW = _c.struct("row", **_c.each(ctypes.c_uint32, "population neuron chip core"))


def _index(names: Sequence[str], name: str, option: str) -> int:
    if name not in names:
        raise InputError(f"{option}: there is no population {name!r}")
    return names.index(name)


def _homes(name: str, rows: ArrayLike) -> Table:
    if "compartment" in (np.asarray(rows).dtype.names or ()):
        return _values.records(name, rows, _c.home)
    given = _values.records(name, rows, _ROW)
    homes = np.zeros(len(given), np.dtype(_c.home))
    homes[list(given.dtype.names or ())] = given
    return homes


def _assigned(network: Handle, names: Sequence[str], chip: Any, assign: Assignment) -> Table:
    if isinstance(assign, str | os.PathLike):
        count = ctypes.c_size_t()
        rows = call("spk_assignment_read", network, chip, _values.path(assign), count)
        with freeing(rows, "spk_assignment_free"):
            return _values.copied(rows, count.value)
    if not isinstance(assign, Image):
        return _homes("assign", assign)
    homes = assign.assignment()
    indices = [0 if own.host else _index(names, own.name, "assign") for own in assign.populations]
    homes["population"] = np.array(indices, np.uint32)[homes["population"]]
    return homes


def _confined(names: Sequence[str], confine: Confinement) -> Iterator[tuple[int, ...]]:
    for name, given in confine.items():
        places = list(given) if isinstance(given, Iterable) else [given]
        if not places or (isinstance(given, tuple) and np.ndim(given[0]) == 0):
            raise InputError(f"confine: {name!r} needs a chip, or a list of chips and (chip, core) pairs")
        for place in places:
            site = _values.integers("confine", place if np.ndim(place) else np.append(place, _c.ANY), 2)
            yield (_index(names, name, "confine"), _c.ANY, *site)


def assignment_fields(
    network: Handle, names: Sequence[str], chip: Any, assign: Assignment | None, confine: Confinement | None
) -> dict[str, Any]:
    """Those of spk_map_options."""
    homes = _homes("confine", list(_confined(names, confine or {})))
    if assign is not None:
        homes = np.concatenate([_assigned(network, names, chip, assign), homes])
    return {"assignment": _values.address(homes), "assignment_count": len(homes)}
