"""Populations and projections, as the caller describes them. docs/network.md and docs/models.md give
each field's meaning.
"""

import ctypes
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _c, _values
from ._errors import InputError
from ._values import Values

Reset = Literal["hard", "soft"]


def is_soft(reset: Reset) -> bool:
    return bool(_values.choice("reset", reset, ["hard", "soft"]))


@dataclass(eq=False, kw_only=True)
class Cell:
    """In ms, nF, mV and nA. None is PyNN's default; for `v`, the voltage at the start, it is `v_rest`."""

    _type: ClassVar[str]
    tau_m: Values = None
    cm: Values = None
    v_rest: Values = None
    v_reset: Values = None
    v_thresh: Values = None
    tau_refrac: Values = None
    i_offset: Values = None
    v: Values = None

    def _spec(self) -> Any:
        arrays = {name: getattr(self, name, None) for name, kind in _c.cell._fields_ if kind is _c.array}
        return _values.struct(_c.cell, type=_c.CELLS.index(self._type), **arrays)


class IF_curr_delta(Cell):  # noqa: N801 (PyNN's name)
    """A spike moves its voltage at once. The weights into it are in mV."""

    _type = "IF_curr_delta"


@dataclass(eq=False, kw_only=True)
class IF_curr_exp(Cell):  # noqa: N801
    """A spike adds to its current, which decays. The weights into it are in nA."""

    _type = "IF_curr_exp"
    tau_syn_E: Values = None  # noqa: N815
    tau_syn_I: Values = None  # noqa: N815


@dataclass(eq=False)
class Population:
    """Each array has one value, one per channel, or one per neuron. None is the chip's default."""

    name: str
    shape: int | Sequence[int]
    _: KW_ONLY
    host: bool = False
    channels_first: bool = False
    reset: Reset = "hard"
    threshold: Values = None
    current_decay: Values = None
    voltage_decay: Values = None
    refractory: Values = None
    bias: Values = None
    bias_exp: Values = None
    rate: Values = None
    names: Sequence[str] | None = None
    cell: Cell | None = None
    poisson_hz: Values = None
    positions: Values = None
    dimensions: int = 0
    spacing: float = 0
    start_voltage: Values = None

    def _spec(self) -> Any:
        shape = _values.exactly("shape", self.shape, np.uint64).ravel().tolist()
        rank = _values.integer("the rank of shape", len(shape), 0, _c.MAX_RANK)
        fields = _values.fields_of(self, Population) | {
            "name": _values.text(self.name),
            "shape": tuple(shape),
            "names": None,
            "cell": ctypes.pointer(self.cell._spec()) if self.cell else None,
        }
        del fields["reset"]
        spec = _values.struct(_c.population_spec, rank=rank, soft_reset=is_soft(self.reset), **fields)
        if self.names is not None:
            if len(self.names) != np.prod(shape, dtype=object):
                raise InputError(f"names: {len(self.names)} do not match the shape {shape}")
            spec.names = _values.structs(ctypes.c_char_p, list(map(_values.text, self.names)))
        return spec


@dataclass(eq=False)
class Projection:
    """What the kinds of projection share. `delays` is one number, or shaped like `weights`."""

    _type: ClassVar[str]
    source: str
    target: str
    weights: Any
    _: KW_ONLY
    delays: Any = None
    weight_exp: int = 0

    def _arrays(self) -> dict[str, Any]:
        return {"weights": self.weights, "delays": self.delays}

    def _spec(self) -> Any:
        ends = {"from": _values.text(self.source), "to": _values.text(self.target)}
        number = _c.PROJECTIONS.index(self._type)
        return _values.struct(
            _c.projection_spec, type=number, weight_exp=self.weight_exp, **ends, **self._arrays()
        )


class Dense(Projection):
    """`weights` is [source's size, target's size]."""

    _type = "dense"


class OneToOne(Projection):
    """`weights` has one value, or one per neuron."""

    _type = "one_to_one"


@dataclass(eq=False, kw_only=True)
class Sparse(Projection):
    """`weights` has one value per edge from `pre` to `post`; repeated pairs add.

    Or it is a SciPy sparse matrix of [source's size, target's size], and `delays` a number or such a matrix.
    """

    _type = "sparse"
    pre: ArrayLike | None = None
    post: ArrayLike | None = None

    def _is_matrix(self) -> bool:
        return hasattr(self.weights, "tocoo")

    def _arrays(self) -> dict[str, Any]:
        if not self._is_matrix():
            return {**super()._arrays(), "pre": self.pre, "post": self.post}
        if self.pre is not None or self.post is not None:
            raise InputError("pre, post: a sparse matrix has its own")
        edges, delays = self.weights.tocoo(), self.delays
        if np.shape(delays) == edges.shape:
            table = delays.tocsr() if hasattr(delays, "tocsr") else np.asarray(delays)
            delays = np.asarray(table[edges.row, edges.col]).ravel() if edges.nnz else None
        elif np.shape(delays) != ():
            raise InputError(f"delays: needs one number or the shape {edges.shape}, not {np.shape(delays)}")
        return {"weights": edges.data, "delays": delays, "pre": edges.row, "post": edges.col}


@dataclass(eq=False, kw_only=True)
class Random(Projection):
    """Wired by one of `probability`, `in_degree`, `out_degree` and `total`.

    A probability may fall with distance, as in `falloff=("gaussian", 4)`.
    """

    _type = "sparse"
    probability: float | None = None
    in_degree: int | None = None
    out_degree: int | None = None
    total: int | None = None
    with_replacement: bool = False
    allow_self_connections: bool = True
    falloff: tuple[Literal["gaussian", "exponential"], float] | None = None
    max_distance: float | None = None
    period: float | Sequence[float] = 0

    def _spec(self) -> Any:
        given = [name for name in _c.RULES if getattr(self, name) is not None]
        if len(given) != 1:
            raise InputError(f"a random projection needs exactly one of {', '.join(_c.RULES)}")
        if self.max_distance == 0:
            raise InputError("max_distance: 0, but it must be over 0")
        shape, length = self.falloff or ("none", 0)
        periods = _values.exactly("period", self.period, np.float64)
        _values.integer("the length of period", periods.size, 1, _c.MAX_DIMENSIONS)
        spec = super()._spec()
        spec.rule = ctypes.pointer(
            _c.rule(
                _c.RULES.index(given[0]),
                getattr(self, given[0]),
                self.with_replacement,
                not self.allow_self_connections,
                _values.choice("falloff", shape, _c.FALLOFFS),
                length,
                self.max_distance or 0,
                tuple(periods.ravel() if periods.ndim else periods.repeat(_c.MAX_DIMENSIONS)),
            )
        )
        return spec


@dataclass(eq=False, kw_only=True)
class Conv(Projection):
    """`weights` is [height, width, channels in / groups, channels out], or one number and `kernel`.

    Pairs are (y, x), and `padding` is (top, bottom, left, right). One number stands for all.
    """

    _type = "conv"
    stride: int | Sequence[int] = 1
    dilation: int | Sequence[int] = 1
    padding: int | Sequence[int] | Literal["same", "valid"] = 0
    groups: int = 1
    kernel: int | Sequence[int] = 0

    def _spec(self) -> Any:
        spec = super()._spec()
        spec.stride = _values.integers("stride", self.stride, 2, low=1)
        spec.dilation = _values.integers("dilation", self.dilation, 2, low=1)
        spec.kernel = _values.integers("kernel", self.kernel, 2)
        spec.groups = _values.integer("groups", self.groups, low=1)
        if isinstance(self.padding, str):
            spec.same_padding = _values.choice("padding", self.padding, ["valid", "same"])
        else:
            spec.padding = _values.integers("padding", self.padding, 4)
        return spec
