"""Networks: built from arrays or read from a file, and mapped."""

import copy
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from numpy.typing import ArrayLike

from . import _c, _results, _values
from ._assignment import Assignment, Confinement, assignment_fields
from ._calls import Callbacks, Handle, Progress, call, job
from ._chip import Chip, as_chip
from ._encode import Encoder
from ._errors import ImportNote, InputError
from ._eval import Evaluation, data
from ._image import Image
from ._results import PopulationInfo, ProjectionInfo
from ._specs import Population, Projection, Reset, Sparse, is_soft
from ._tables import Column, Rows, table_options
from ._trade import Trade
from ._values import FilePath

WeightBits = int | Mapping[str | None, int] | None
"""Of every quantised weight, or by the population that it leads to, with None for the rest."""

Framework = Literal["snntorch", "norse", "sinabs", "rockpool", "spikingjelly", "spyx", "nir"]


class Network:
    """Populations and projections. The library checks and copies what it is given."""

    _handle: Handle
    _real_parts: list[Population | Projection] | None  # as they were given, if they were drawn or rounded
    _has_rates = False

    def __init__(
        self,
        parts: Iterable[Population | Projection] = (),
        *,
        name: str = "",
        dt: float | None = None,
        seed: int | None = None,
        quantise: bool = False,
        weight_bits: WeightBits = None,
        decays: int | None = None,
        threads: int | None = None,
    ) -> None:
        """With `quantise` the arrays may hold any real numbers. With `dt`, the step in ms, delays are in ms
        and populations may have cells. What rounding changed is an ImportNote. `seed` is for every draw.
        """
        if dt == 0:
            raise InputError("dt: 0, but it must be over 0")
        self._options = {"quantise": quantise, **_rounding(weight_bits, decays)}
        self._model = {"dt_ms": dt or 0, "seed": _values.integer("seed", seed or 0, 0, 2**63 - 1)}
        self._threads = threads
        keeps_parts = quantise or dt is not None or seed is not None
        given = copy.deepcopy(list(parts)) if keeps_parts else list(parts)
        self._build(name, given)
        self._real_parts = given if keeps_parts else None

    def _build(self, name: str, parts: list[Population | Projection]) -> None:
        projections = [part for part in parts if isinstance(part, Projection)]
        nodes = _values.structs(
            _c.population_spec, [p._spec() for p in parts if not isinstance(p, Projection)]
        )
        edges = _values.structs(_c.projection_spec, [part._spec() for part in projections])
        model = _c.model(
            _values.text(name),
            populations=nodes,
            population_count=len(nodes),
            projections=edges,
            projection_count=len(edges),
            **self._model,
        )
        with _noting(5, **self._options) as (options, callbacks):
            work = callbacks.job(self._threads, None)
            built = Network.__new__(Network)._own(call("spk_model_build", model, options, work))
            built._check_matrices(projections)
        self._handle = built._handle
        self._real_parts = parts

    def _own(self, address: int) -> "Network":
        self._handle = Handle(address, "spk_network_free")
        self._real_parts = None
        return self

    def add(self, part: Population | Projection) -> None:
        """After an error the network is as it was. One made with `quantise`, `dt` or `seed` is built anew,
        as a whole, and only such a one takes cells, rules and distributions.
        """
        if self._real_parts is not None:
            if self._has_rates:
                raise InputError("this network is built anew by add: call set_rates after it")
            self._build(self.name, [*self._real_parts, copy.deepcopy(part)])
        elif isinstance(part, Population):
            call("spk_network_add_population", self._handle, part._spec())
        else:
            self._check_matrices([part])
            call("spk_network_add_projection", self._handle, part._spec())

    def _check_matrices(self, projections: list[Projection]) -> None:
        """The library sees only a matrix's edges, so it could miss that the matrix is transposed."""
        matrices = [part for part in projections if isinstance(part, Sparse) and part._is_matrix()]
        sizes = {info.name.decode(): info.size for info in self._populations()} if matrices else {}
        for part in matrices:
            shape, wanted = part.weights.shape, (sizes.get(part.source), sizes.get(part.target))
            if None not in wanted and shape != wanted:
                raise InputError(f"weights: {part.source!r} to {part.target!r} needs {wanted}, not {shape}")

    def _describe(self) -> Any:
        info = _c.network_info()
        call("spk_network_describe", self._handle, info)
        return info

    def _each(self, function: str, struct: Any, count: int) -> Iterator[Any]:
        with self._handle.claimed():
            for index in range(count):
                info = struct()
                call(function, self._handle, index, info)
                yield info

    def _populations(self) -> Iterator[Any]:
        return self._each("spk_network_population", _c.population_info, self._describe().populations)

    @property
    def name(self) -> str:
        return str(self._describe().name.decode())

    @property
    def dt(self) -> float | None:
        """The length of a step in ms, if it has one."""
        return float(self._describe().step_ms) or None

    @property
    def populations(self) -> list[PopulationInfo]:
        return [_results.population_info(info) for info in self._populations()]

    @property
    def projections(self) -> list[ProjectionInfo]:
        names = [info.name.decode() for info in self._populations()]
        return [
            ProjectionInfo(
                names[getattr(info, "from")],
                names[info.to],
                _c.PROJECTIONS[info.type],
                info.weights,
                info.max_delay,
            )
            for info in self._each("spk_network_projection", _c.projection_info, self._describe().projections)
        ]

    def set_rates(self, spikes: ArrayLike | FilePath, steps: int | None = None) -> None:
        """Makes mapping place by measured activity: a run's spikes over `steps`, or a spike file."""
        if not isinstance(spikes, str | os.PathLike):
            rows, steps = (
                _values.records("spikes", spikes, _c.spike),
                _values.count_or_default("steps", steps),
            )
            call("spk_network_set_rates", self._handle, rows.ctypes, len(rows), steps)
        elif steps is None:
            call("spk_network_read_rates", self._handle, _values.path(spikes))
        else:
            raise InputError("steps: in a spike file, the last spike marks the last step")
        self._has_rates = True

    def _board(
        self, chip: Chip | None, assign: Assignment | None, confine: Confinement | None
    ) -> dict[str, Any]:
        """Fields of spk_map_options. The chip must outlive them."""
        struct = chip and chip._struct
        if assign is None and not confine:
            return {"chip": struct}
        names = [population.name for population in self.populations]
        return {"chip": struct, **assignment_fields(self._handle, names, struct, assign, confine)}

    def map(
        self,
        *,
        cores: int | None = None,
        chips: int | None = None,
        chip: Chip | FilePath | None = None,
        assign: Assignment | None = None,
        confine: Confinement | None = None,
        encoder: Encoder = "optimal",
        max_formats: int | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Image:
        """Uses the fewest cores that it can or, given a budget, seeks the shortest step within it."""
        chip = as_chip(chip)
        options = _c.map_options(
            _values.choice("encoder", encoder, _c.ENCODERS),
            _values.count_or_default("max_formats", max_formats),
            _values.count_or_default("cores", cores),
            _values.count_or_default("chips", chips),
            **self._board(chip, assign, confine),
        )
        with job(threads, progress) as work:
            return Image(call("spk_network_map", self._handle, options, work))

    def trade(
        self,
        *,
        cores: int | None = None,
        chips: int | None = None,
        chip: Chip | FilePath | None = None,
        assign: Assignment | None = None,
        confine: Confinement | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Trade:
        """Maps within a range of budgets, up to this one, and estimates a step for each."""
        chip = as_chip(chip)
        options = _c.map_options(
            max_cores=_values.count_or_default("cores", cores),
            max_chips=_values.count_or_default("chips", chips),
            **self._board(chip, assign, confine),
        )
        struct = _c.trade()
        with job(threads, progress) as work:
            call("spk_network_trade", self._handle, options, work, struct)
        return Trade(struct)

    def evaluate(
        self,
        x: ArrayLike | FilePath,
        y: ArrayLike | None = None,
        *,
        steps: int | None = None,
        output: str | None = None,
        image: Image | None = None,
        wrap: bool = False,
        chip_only: bool = False,
        single_spikes: bool = False,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Evaluation:
        """Runs inputs x, or a .npz file of x and y, on an image of this network or on a new mapping.

        x is [samples, steps, input shape...], or [samples, input shape...] for values held for `steps`.
        """
        name = None if output is None else _values.text(output)
        options = _c.eval_options(
            _values.count_or_default("steps", steps), name, wrap, chip_only, single_spikes
        )
        with data(x, y) as given, job(threads, progress) as work:
            mapped = image._handle if image else None
            return Evaluation(call("spk_network_evaluate", self._handle, mapped, given, options, work))

    def save(self, path: FilePath, *, threads: int | None = None) -> None:
        """Writes a plain network file, with its larger arrays beside it."""
        with job(threads) as work:
            call("spk_network_write", self._handle, _values.path(path), work)

    def __repr__(self) -> str:
        info = self._describe()
        return (
            f"<synpack.Network {self.name!r}: {info.populations} populations, {info.projections} projections>"
        )


def _rounding(weight_bits: WeightBits, decays: int | None) -> dict[str, Any]:
    """The fields of spk_read_options that say how to quantise."""
    bits, rest = (
        (weight_bits, weight_bits.get(None)) if isinstance(weight_bits, Mapping) else ({}, weight_bits)
    )
    own = [
        _c.population_bits(_values.text(name), _values.count_or_default("weight_bits", count))
        for name, count in bits.items()
        if name is not None
    ]
    return {
        "weight_bits": _values.count_or_default("weight_bits", rest),
        "population_bits": _values.structs(_c.population_bits, own),
        "population_bits_count": len(own),
        "decays": _values.count_or_default("decays", decays),
    }


@contextmanager
def _noting(stacklevel: int, **options: Any) -> Iterator[tuple[Any, Callbacks]]:
    """Gives spk_read_options, and turns its notes into one warning."""
    notes: list[str] = []
    with Callbacks() as callbacks:
        yield _c.read_options(note=callbacks.note(notes.append), **options), callbacks
    if notes:
        warnings.warn("\n".join(notes), ImportNote, stacklevel=stacklevel)


def load(
    path: FilePath,
    *,
    quantise: bool = False,
    weight_bits: WeightBits = None,
    decays: int | None = None,
    dt: float | None = None,
    reset: Reset | None = None,
    framework: Framework | None = None,
    input_shape: Sequence[int] | None = None,
    calibrate: ArrayLike | FilePath | None = None,
    columns: Mapping[str, Column] | None = None,
    ignore: Column | Iterable[Column] | None = None,
    inhibitory: Rows | None = None,
    undirected: Rows | bool = False,
    only: Rows | None = None,
    matrix: Literal["rows", "columns"] | None = None,
    header: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    exact_names: bool = False,
    neuron: Mapping[str, float] | None = None,
    neuron_table: FilePath | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Network:
    """Reads a network file, NIR, netx, Keras or a connection table. What that changed is an ImportNote.

    The keywords are the command line's options. Those from `columns` to `neuron_table` are for tables.
    """
    table = table_options(
        columns=columns,
        ignore=ignore,
        inhibitory=inhibitory,
        undirected=undirected,
        only=only,
        matrix=matrix,
        header=header,
        decimal=decimal,
        exact_names=exact_names,
        neuron=neuron,
        neuron_table=neuron_table,
    )
    soft = reset is not None and is_soft(reset)
    shape = [_values.integer("input_shape", length, 1) for length in input_shape or ()]
    fields = {
        "quantise": quantise,
        "dt": dt or 0,
        "soft_reset": soft,
        "hard_reset": reset is not None and not soft,
        "framework": None if framework is None else _values.text(framework),
        "input_rank": _values.integer("the rank of input_shape", len(shape), 0, _c.MAX_RANK),
        "input_shape": tuple(shape),
        "table": table,
        **_rounding(weight_bits, decays),
    }
    with data(calibrate) as typical, _noting(4, calibration=typical.x, **fields) as (options, callbacks):
        work = callbacks.job(threads, progress)
        return Network.__new__(Network)._own(call("spk_network_read", _values.path(path), options, work))
