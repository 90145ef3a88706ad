"""Python values into C values and back. ctypes and NumPy would wrap what does not fit; these refuse."""

import ctypes
import dataclasses
import functools
import operator
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c
from ._distributions import Distribution
from ._errors import InputError

FilePath = str | os.PathLike[str]
Values = ArrayLike | Distribution | None
Table = NDArray[np.void]
_dtype: Callable[[Any], np.dtype[Any]] = functools.cache(np.dtype)


def integer(name: str, value: int, low: int = 0, high: int = 2**32 - 1) -> int:
    if not low <= operator.index(value) <= high:
        raise InputError(f"{name}: {value} is outside {low} to {high}")
    return operator.index(value)


def count_or_default(name: str, value: int | None) -> int:
    """The library takes 0 for the default."""
    return 0 if value is None else integer(name, value, 1, 2**31 - 1)


def integers(name: str, value: ArrayLike, count: int, low: int = 0) -> tuple[int, ...]:
    return tuple(integer(name, item, low) for item in one_or_each(name, value, np.int64, count))


def choice(name: str, value: str, choices: Sequence[str]) -> int:
    if value not in choices:
        raise InputError(f"{name}: {value!r} is not one of {', '.join(choices)}")
    return choices.index(value)


def text(value: str | bytes) -> bytes:
    encoded = value if isinstance(value, bytes) else str.encode(value)
    if b"\0" in encoded:
        raise InputError(f"{value!r} holds a NUL character")
    return encoded


def path(value: FilePath) -> bytes:
    return text(os.fsencode(value))


def exactly(name: str, value: ArrayLike, dtype: Any) -> NDArray[Any]:
    """A contiguous array of this type, with the same values."""
    given = _numbers(name, value)
    with np.errstate(invalid="ignore", over="ignore"):
        result: NDArray[Any] = np.require(given, dtype, ["C", "A"])
    if not np.can_cast(given.dtype, dtype):
        changed = given[(result != given) & ~(np.isnan(result) & np.isnan(given))]
        if changed.size:
            raise InputError(f"{name}: {changed[0]} does not fit {result.dtype}")
    return result


def one_or_each(name: str, value: ArrayLike, dtype: Any, count: int) -> NDArray[Any]:
    values = exactly(name, value, dtype).ravel()
    if len(values) not in (1, count):
        raise InputError(f"{name}: takes one number or {count}, not {len(values)}")
    return values if len(values) == count else values.repeat(count)


def _numbers(name: str, value: ArrayLike) -> NDArray[Any]:
    # Unlike np.ma.is_masked, this does not make NumPy import its masked arrays.
    if np.any(getattr(value, "_mask", False)):
        raise InputError(f"{name}: has masked values; fill them first")
    given = np.asarray(value)
    if given.dtype.kind not in "biuf":
        raise InputError(f"{name}: needs real numbers of at most 64 bits, not {given.dtype}")
    return given


def address(values: NDArray[Any]) -> ctypes.c_void_p:
    """Keeps the array alive, also from within a struct."""
    view = (ctypes.c_char * values.nbytes).from_address(values.ctypes.data)
    view.owner = values  # type: ignore[attr-defined]
    return ctypes.cast(ctypes.pointer(view), ctypes.c_void_p)


def array(name: str, value: Values) -> Any:
    if value is None:
        return _c.array()
    if isinstance(value, Distribution):
        return value._array()
    given = _numbers(name, value)
    dtype = {"bool": "uint8", "float16": "float32"}.get(given.dtype.name, given.dtype.name)
    numbers = exactly(name, given, dtype if dtype in _c.TYPES else "float64")
    rank = integer(f"the rank of {name}", numbers.ndim, 0, _c.MAX_RANK)
    return _c.array(address(numbers), _c.TYPES.index(numbers.dtype.name), rank, numbers.shape)


def struct(kind: Any, /, **values: Any) -> Any:
    """Converts the arrays, and checks the integers. Other fields are set as they are."""
    result, field_kinds = kind(), dict(kind._fields_)
    for name, value in values.items():
        if field_kinds[name] is _c.array:
            value = array(name, value)
        setattr(result, name, value)
        if (
            type(kept := getattr(result, name)) is int
            and not isinstance(value, ctypes.c_void_p)
            and kept != value
        ):
            raise InputError(f"{name}: {value} is out of range")
    return result


def fields_of(value: object, kind: Any) -> dict[str, Any]:
    """The fields of this dataclass, without those that a subclass adds."""
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(kind)}


def structs(kind: Any, items: Sequence[Any]) -> Any:
    return (kind * len(items))(*items)


def records(name: str, value: ArrayLike, kind: Any) -> Table:
    """Structs, from a table with their fields, or from rows of their values."""
    given, dtype = np.asarray(value), _dtype(kind)
    fields = dtype.names or ()
    if given.dtype.names:
        columns = [given[field].ravel() for field in fields]
    elif given.size == 0 or (given.ndim == 2 and given.shape[1] == len(fields)):
        columns = list(given.reshape(-1, len(fields)).T)
    else:
        raise InputError(f"{name}: needs rows of {', '.join(fields)}, not the shape {given.shape}")
    result = np.empty(len(columns[0]), dtype)
    for field, column in zip(fields, columns, strict=True):
        result[field] = exactly(f"{name}: {field}", column, dtype[field])
    return result


def copied(pointer: Any, count: int) -> NDArray[Any]:
    """The library's array, as one of our own."""
    result = np.empty(count, _dtype(pointer._type_))
    ctypes.memmove(result.ctypes.data, pointer, result.nbytes)
    return result
