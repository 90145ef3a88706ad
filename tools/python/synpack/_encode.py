"""The encoders and the layout alone, for frontends that have lists or a partition of their own."""

import ctypes
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c, _results, _values
from ._calls import Handle, call, freeing, job
from ._results import Answer, Core, from_struct
from ._values import FilePath, Table, copied

Encoder = Literal["optimal", "sparse", "runlength", "dense1", "dense2"]


@dataclass(eq=False)
class SynapseList:
    """What one spike does on one core. The fields are those of spk_list_spec in <synpack/encode.h>."""

    ids: ArrayLike
    weights: ArrayLike
    _: KW_ONLY
    delays: ArrayLike | None = None
    kernel_ids: ArrayLike | None = None
    index_offset: int = 0
    index_mult: int = 0
    weight_exp: int = 0
    soft_reset: bool = False
    shared_sign: bool = False
    weight_bits: int = 8
    delay_bits: int = 0
    max_entry_synapses: int = 60

    def _spec(self) -> Any:
        return _values.struct(_c.list_spec, **_values.fields_of(self, SynapseList))


@dataclass(frozen=True, eq=False)
class Entry:
    """`format` has the fields of spk_format, and `synapses` those of spk_synapse."""

    format: np.void
    soft_reset: bool
    prefix: int
    bits: int
    synapses: Table


@dataclass(frozen=True, eq=False)
class EncodedList:
    bits: int
    words: int
    entries: list[Entry]


def encoded_list(struct: Any) -> EncodedList:
    entries = [
        from_struct(
            Entry,
            entry,
            format=copied(ctypes.pointer(entry.format), 1)[0],
            synapses=copied(entry.synapses, entry.synapse_count),
        )
        for entry in struct.entries[: struct.entry_count]
    ]
    return from_struct(EncodedList, struct, entries=entries)


def encode(synapses: SynapseList, encoder: Encoder = "optimal") -> EncodedList:
    """Encodes one list, with no limit on formats."""
    number = _values.choice("encoder", encoder, _c.ENCODERS)
    with freeing(call("spk_list_encode", synapses._spec(), number), "spk_list_free") as result:
        return encoded_list(result.contents)


def encode_together(
    lists: Sequence[SynapseList], encoder: Encoder = "optimal", *, max_formats: int | None = None
) -> list[EncodedList]:
    """Encodes the lists of one core, which share its formats."""
    specs = _values.structs(_c.list_spec, [item._spec() for item in lists])
    options = (
        _values.choice("encoder", encoder, _c.ENCODERS),
        _values.count_or_default("max_formats", max_formats),
    )
    with freeing(call("spk_lists_encode", specs, len(specs), *options), "spk_list_free") as results:
        return [encoded_list(result) for result in results[: len(specs)]]


def merge_formats(formats: ArrayLike, limit: int, *, soft_reset: ArrayLike = False) -> Table:
    """Widens a copy of the formats, a table or a list of entries' own, until at most `limit` differ."""
    merged = _values.records("formats", formats, _c.synapse_format)
    marks = _values.one_or_each("soft_reset", soft_reset, np.bool_, len(merged))
    call("spk_formats_merge", merged.ctypes, marks.ctypes, len(merged), _values.integer("limit", limit))
    return merged


def explain_lists(path: FilePath, *, threads: int | None = None) -> Answer:
    """What `synpack encode` makes of a JSON file of lists."""

    def show(style: int, sink: Any) -> None:
        with job(threads) as work:
            call("spk_lists_show_file", _values.path(path), style, sink, work)

    return Answer(show)


@dataclass(frozen=True, eq=False)
class FlatView:
    """A core as NxSDK takes it. Input axon i starts at row `pointers[i]`, with lists of `lengths[i]` rows."""

    formats: Table
    rows: Table
    pointers: list[int]
    lengths: list[NDArray[np.uint32]]


def flat_view(pointer: Any) -> FlatView:
    with freeing(pointer, "spk_flat_free"):
        flat = pointer.contents
        axons = flat.axons[: flat.axon_count]
        return FlatView(
            copied(flat.formats, flat.format_count),
            copied(flat.rows, flat.row_count),
            [axon.pointer for axon in axons],
            [copied(axon.lengths, axon.list_count) for axon in axons],
        )


@dataclass(eq=False)
class AxonGroup:
    """Sources that use a synapse group, one for each of its lists."""

    synapse_group: int
    source_ids: ArrayLike
    _: KW_ONLY
    base: int = 0
    multiplicities: ArrayLike = 1

    def _struct(self) -> Any:
        ids = _values.exactly("source_ids", self.source_ids, np.uint32).ravel()
        counts = _values.one_or_each("multiplicities", self.multiplicities, np.uint32, len(ids))
        return _values.struct(
            _c.axon_group,
            synapse_group=self.synapse_group,
            base=self.base,
            source_count=len(ids),
            source_ids=_values.address(ids),
            multiplicities=_values.address(counts),
        )


def _list_struct(encoded: EncodedList) -> Any:
    entries = []
    for entry in encoded.entries:
        synapses = _values.records("synapses", entry.synapses, _c.synapse)
        entries.append(
            _values.struct(
                _c.entry,
                format=_c.synapse_format.from_buffer(
                    _values.records("format", entry.format, _c.synapse_format)
                ),
                soft_reset=entry.soft_reset,
                prefix=entry.prefix,
                synapse_count=len(synapses),
                synapses=ctypes.cast(_values.address(synapses), ctypes.POINTER(_c.synapse)),
            )
        )
    return _c.encoded_list(entry_count=len(entries), entries=_values.structs(_c.entry, entries))


class Layout:
    """One core's formats, memory and input axons, from synapse groups of one list per source.

    `tables[g]` says how each source of axon group g reaches the core, and `atoms` what each input axon takes.
    """

    def __init__(
        self,
        synapse_groups: Sequence[Sequence[EncodedList]],
        axon_groups: Sequence[AxonGroup],
        *,
        chip: int = 0,
        core: int = 0,
        max_formats: int | None = None,
    ) -> None:
        groups = [
            _c.synapse_group(len(lists), _values.structs(_c.encoded_list, list(map(_list_struct, lists))))
            for lists in synapse_groups
        ]
        users = [group._struct() for group in axon_groups]
        partition = _values.struct(
            _c.partition,
            chip=chip,
            core=core,
            max_formats=_values.count_or_default("max_formats", max_formats),
            synapse_group_count=len(groups),
            axon_group_count=len(users),
            synapse_groups=_values.structs(_c.synapse_group, groups),
            axon_groups=_values.structs(_c.axon_group, users),
        )
        self._handle = Handle(call("spk_partition_lay_out", partition), "spk_layout_free")
        self._layout = layout = self._handle._as_parameter_.contents
        self.core: Core = _results.core(layout.core)
        self.soft_reset: list[bool] = layout.soft_reset[: layout.core.format_count]
        self.atoms: Table = copied(layout.atoms, layout.core.input_axon_count)
        self.tables: list[Table] = [
            copied(layout.tables[g], user.source_count) for g, user in enumerate(users)
        ]

    def flat(self) -> FlatView:
        return flat_view(call("spk_core_flatten", self._layout.core, self._layout.atoms))
