"""Images: a mapped network, whole."""

import ctypes
import html
from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from . import _c, _results, _values
from ._calls import Handle, Output, Progress, call, collect, freeing, job, save
from ._chip import Chip, chip_of, keys_of
from ._encode import EncodedList, FlatView, encoded_list, flat_view
from ._errors import InputError
from ._results import Answer, Core, PopulationInfo, ProjectionInfo, Summary
from ._values import FilePath, Table

Rates = Mapping[str, ArrayLike]
"""Spikes per step, by population: one value, or one per neuron. Other populations keep the image's."""


class AnyNetwork(Protocol):
    """A Network, which cannot be named here since it makes images."""

    _handle: Handle

    @property
    def projections(self) -> list[ProjectionInfo]: ...


class Image:
    """From Network.map or load_image. It never changes, so threads may share it. It can be pickled."""

    def __init__(self, address: int) -> None:
        self._handle = Handle(address, "spk_image_free")
        self._summary = call("spk_image_summary", self._handle).contents

    @property
    def summary(self) -> Summary:
        return _results.summary(self._summary)

    @cached_property
    def populations(self) -> list[PopulationInfo]:
        """Tables and spikes name a population by its place in this list."""
        return [
            _results.population_info(call("spk_image_population", self._handle, index).contents)
            for index in range(self._summary.populations)
        ]

    @property
    def cores(self) -> Table:
        """A row for each core: its place, its neurons and messages, and how much of each resource it uses."""
        columns = ["chip", "core", "neuron_count", "messages", "off_chip_messages"]
        infos = (call("spk_image_core_info", self._handle, i).contents for i in range(self._summary.cores))
        rows = [(*(getattr(info, column) for column in columns), *info.usage.used) for info in infos]
        return np.array(rows, [(column, np.int64) for column in columns + _c.RESOURCES])

    @cached_property
    def chip(self) -> Chip:
        """The one that it was mapped for."""
        return chip_of(keys_of(self._summary.chip))

    def assignment(self, *, threads: int | None = None) -> Table:
        """A row for each neuron on a core: its population, neuron, chip, core and compartment."""
        with job(threads) as work:
            rows = call("spk_image_assignment", self._handle, work)
            with freeing(rows, "spk_assignment_free"):
                return _values.copied(rows, self._summary.neurons)

    def save_assignment(self, to: Output, *, threads: int | None = None) -> None:
        """Writes that table as CSV, to a path or a binary file."""
        with job(threads) as work:
            save(to, lambda sink: call("spk_image_write_assignment", self._handle, sink, work))

    def _index(self, function: str, *key: Any) -> int:
        index = ctypes.c_uint32()
        call(function, self._handle, *key, index)
        return index.value

    def _core(self, chip: int, core: int) -> int:
        return self._index(
            "spk_image_find_core", _values.integer("chip", chip), _values.integer("core", core)
        )

    def population_index(self, name: str) -> int:
        return self._index("spk_image_find_population", _values.text(name))

    def _neuron(self, population: str, neuron: int | str) -> tuple[int, int]:
        index = self.population_index(population)
        if isinstance(neuron, str):
            return index, self._index("spk_image_find_named_neuron", index, _values.text(neuron))
        return index, _values.integer("neuron", neuron)

    def _loaded(self, index: int) -> AbstractContextManager[Any]:
        return freeing(call("spk_image_load_core", self._handle, index), "spk_core_free")

    def _load(self, index: int) -> Core:
        with self._loaded(index) as loaded:
            return _results.core(loaded.contents)

    def core(self, chip: int, core: int) -> Core:
        """Unpacks one core."""
        return self._load(self._core(chip, core))

    def decode_list(self, chip: int, core: int, word: int) -> EncodedList:
        """The list that starts at this word of a core's memory."""
        with self._loaded(self._core(chip, core)) as loaded:
            decoded = call("spk_core_decode_list", loaded, _values.integer("word", word))
        with freeing(decoded, "spk_list_free"):
            return encoded_list(decoded.contents)

    def flat(self, chip: int, core: int, *, threads: int | None = None) -> FlatView:
        """A core as NxSDK takes it. This needs an image that was mapped with `max_formats=7`."""
        with job(threads) as work:
            return flat_view(call("spk_image_flatten_core", self._handle, self._core(chip, core), work))

    def host_blocks(self) -> list[Core]:
        """The host's neurons and their output axons. The other tables are empty."""
        return [self._load(self._summary.cores + block) for block in range(self._summary.host_blocks)]

    def verify(
        self, network: AnyNetwork, *, threads: int | None = None, progress: Progress | None = None
    ) -> None:
        """Proves that the image computes the network, or raises MismatchError with the first difference."""
        with job(threads, progress) as work:
            call("spk_image_verify", self._handle, network._handle, work)

    def check(self, *, threads: int | None = None) -> None:
        """Finds damage anywhere in the file, without the network."""
        with job(threads) as work:
            call("spk_image_check", self._handle, work)

    def explain(self) -> Answer:
        """Does it fit, why on so many cores, and how fast?"""
        return Answer(lambda style, sink: call("spk_image_show_summary", self._handle, style, sink))

    def explain_core(self, chip: int, core: int) -> Answer:
        """What fills this core?"""
        index = self._core(chip, core)
        return Answer(lambda style, sink: call("spk_image_show_core", self._handle, index, style, sink))

    def explain_flat(self, chip: int, core: int, *, threads: int | None = None) -> Answer:
        """What `flat` gives, as `synpack dump --flat` shows it."""
        index = self._core(chip, core)

        def show(style: int, sink: Any) -> None:
            with job(threads) as work:
                call("spk_image_show_flat", self._handle, index, 1, style, sink, work)

        return Answer(show)

    def trace(self, population: str, neuron: int | str, *, reverse: bool = False) -> Answer:
        """Where does this neuron live, and where does its spike go? In reverse: who feeds it?"""
        key = self._neuron(population, neuron)

        def show_sources(style: int, sink: Any) -> None:
            with job(None) as work:
                call("spk_image_show_sources", self._handle, *key, style, sink, work)

        if reverse:
            return Answer(show_sources)
        return Answer(lambda style, sink: call("spk_image_show_targets", self._handle, *key, style, sink))

    def _rates(self, rates: Rates | None) -> Any:
        if rates is None:
            return None
        pointers = (ctypes.c_void_p * self._summary.populations)()
        for name, given in rates.items():
            index = self.population_index(name)
            values = _values.one_or_each(f"rates[{name!r}]", given, np.float64, self.populations[index].size)
            pointers[index] = _values.address(values)
        return pointers

    def _traffic(self, struct: Any) -> Answer:
        return Answer(lambda style, sink: call("spk_image_show_traffic", self._handle, struct, style, sink))

    def traffic(self, rates: Rates | None = None, *, threads: int | None = None) -> Answer:
        """An estimate of messages, hops, energy and time per step."""
        struct = _c.traffic()
        with job(threads) as work:
            call("spk_image_traffic", self._handle, self._rates(rates), work, struct)
        return self._traffic(struct)

    def report(self, rates: Rates | None = None, *, threads: int | None = None) -> str:
        """One HTML page that needs no other file."""
        pointers = self._rates(rates)
        with job(threads) as work:
            page = collect(lambda sink: call("spk_image_write_report", self._handle, pointers, sink, work))
        return page.decode()

    def dump(
        self, to: Output, *, json: bool = False, brief: bool = False, threads: int | None = None
    ) -> None:
        """Streams every core to a path or a binary file, as text or JSON, or with `brief` as a line each."""
        if json and brief:
            raise InputError("json and brief exclude each other; explain().data is the summary")
        function, *options = ("spk_image_write_json",) if json else ("spk_image_show", brief)
        with job(threads) as work:
            save(to, lambda sink: call(str(function), self._handle, *options, sink, work))

    def export_sanafe(self, architecture: Output, netlist: Output) -> None:
        """Writes the chip and the mapped network for the simulator SANA-FE, to paths or binary files."""

        def write(chip: Any, network: Any) -> None:
            with job(None) as work:
                call("spk_image_write_sanafe", self._handle, chip, network, work)

        save(architecture, lambda chip: save(netlist, lambda network: write(chip, network)))

    def export_readmemh(self, folder: FilePath, *, threads: int | None = None) -> None:
        """Writes every core's tables into a folder, as files for Verilog's $readmemh."""
        with job(threads) as work:
            call("spk_image_write_readmemh", self._handle, _values.path(folder), work)

    def read_spikes(self, path: FilePath) -> Table:
        """A spike file's step, population and neuron, sorted and without repeats."""
        count = ctypes.c_size_t()
        with freeing(
            call("spk_spikes_read", self._handle, _values.path(path), count), "spk_spikes_free"
        ) as rows:
            return _values.copied(rows, count.value)

    def save(self, path: FilePath) -> None:
        """A failure leaves the path as it was."""
        call("spk_image_write", self._handle, _values.path(path))

    def __bytes__(self) -> bytes:
        return collect(lambda sink: call("spk_image_write_bytes", self._handle, sink))

    def __reduce__(self) -> tuple[Any, ...]:
        return load_image, (bytes(self),)

    def __repr__(self) -> str:
        return f"<synpack.Image: {self.explain().line}>"

    def __str__(self) -> str:
        return str(self.explain())

    def _repr_html_(self) -> str:
        """A frame keeps the report's styles and script out of the notebook."""
        page = html.escape(self.report())
        style = "width: 100%; height: 50em; border: 0"
        return f'<iframe srcdoc="{page}" sandbox="allow-scripts" style="{style}"></iframe>'


def load_image(source: FilePath | bytes) -> Image:
    """Opens an image file, or the bytes of one. Each core is checked when it is first used."""
    if isinstance(source, bytes):
        return Image(call("spk_image_read_bytes", source, len(source)))
    return Image(call("spk_image_read", _values.path(source)))
