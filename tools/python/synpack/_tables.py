"""How to read a connection table. docs/edge-lists.md has the rules."""

import ctypes
from collections.abc import Iterable, Mapping
from typing import Any

from . import _c, _values
from ._errors import InputError

Column = str | int
"""A heading, or a number from 1."""
Rows = Mapping[Column, object]
"""One column, with the value or the list of values that picks a row."""
ROLES = ["source", "target", "weight", "delay", "neuron"]


def _words(values: object) -> Any:
    listed = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return _values.structs(ctypes.c_char_p, [*(_values.text(str(value)) for value in listed), None])


def _rows(name: str, rows: Rows) -> Any:
    if not isinstance(rows, Mapping) or len(rows) != 1:
        raise InputError(f"{name}: needs a dict of one column and its values")
    ((column, values),) = rows.items()
    return _c.row_choice(_values.text(str(column)), _words(values))


def table_options(
    *,
    columns: Mapping[str, Column] | None,
    ignore: Column | Iterable[Column] | None,
    inhibitory: Rows | None,
    undirected: Rows | bool,
    only: Rows | None,
    matrix: str | None,
    header: bool | None,
    decimal: str | None,
    exact_names: bool,
    neuron: Mapping[str, float] | None,
    neuron_table: _values.FilePath | None,
) -> Any:
    options = _c.table_options(exact_names=exact_names)
    options.header = _c.HEADERS.index("auto" if header is None else "yes" if header else "no")
    for role, column in (columns or {}).items():
        _values.choice("columns", role, ROLES)
        setattr(options, "neuron_column" if role == "neuron" else role, _values.text(str(column)))
    if ignore is not None:
        options.ignored = _words(ignore)
    for name, rows in [("inhibitory", inhibitory), ("undirected", undirected or None), ("only", only)]:
        if rows is not None:
            setattr(options, name, _c.row_choice(b"*") if rows is True else _rows(name, rows))
    if matrix is not None:
        options.matrix = 1 + _values.choice("matrix", matrix, _c.MATRICES[1:])
    if decimal is not None:
        options.decimal_mark = b".,"[_values.choice("decimal", decimal, [".", ","])]
    if neuron:
        settings = [_c.setting(_values.text(name), value) for name, value in neuron.items()]
        options.neuron = _values.structs(_c.setting, [*settings, _c.setting()])
    if neuron_table is not None:
        options.neurons = _values.path(neuron_table)
    return options
