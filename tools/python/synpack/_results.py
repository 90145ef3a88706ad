"""What the library tells about networks, images and runs, as plain Python values."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._calls import collect
from ._values import Table, copied

Result = TypeVar("Result")


def from_struct(kind: type[Result], struct: Any, **converted: Any) -> Result:
    """Takes each field that is not given from the struct's field of the same name."""
    rest = [item.name for item in fields(kind) if item.name not in converted]
    return kind(**{name: getattr(struct, name) for name in rest}, **converted)


@dataclass(frozen=True)
class PopulationInfo:
    name: str
    size: int
    shape: tuple[int, ...]
    channels_first: bool
    host: bool
    names: list[str] | None = field(repr=False)


def population_info(info: Any) -> PopulationInfo:
    names = [name.decode() for name in info.names[: info.size]] if info.names else None
    shape = tuple(info.shape[: info.rank])
    return from_struct(PopulationInfo, info, name=info.name.decode(), shape=shape, names=names)


@dataclass(frozen=True)
class ProjectionInfo:
    source: str
    target: str
    type: str
    weights: int
    max_delay: int


@dataclass(frozen=True)
class Summary:
    """`used` and `available` are by resource, such as "words", over all cores.

    The estimates of a step are at the rates of the mapping, and None for an image of format version 1.
    """

    name: str
    cores: int
    chips: int
    neurons: int
    synapses: int
    messages: int
    off_chip_messages: int
    lower_bound: int
    bound_resource: str
    binding: str
    used: dict[str, int]
    available: dict[str, int]
    binding_from: str | None
    binding_to: str | None
    budgeted: bool
    step_ns: float | None
    energy_pj: float | None
    step_ms: float | None = None
    """The time that a step stands for in the model, if it has a `dt`."""
    seed: int = 0


def summary(struct: Any) -> Summary:
    return from_struct(
        Summary,
        struct,
        name=struct.name.decode(),
        bound_resource=_c.RESOURCES[struct.bound_resource],
        binding=_c.RESOURCES[struct.binding],
        binding_from=struct.binding_from and struct.binding_from.decode(),
        binding_to=struct.binding_to and struct.binding_to.decode(),
        step_ns=struct.per_step.contents.step_ns if struct.per_step else None,
        energy_pj=struct.per_step.contents.energy_pj if struct.per_step else None,
        step_ms=struct.step_ms or None,
        used=dict(zip(_c.RESOURCES, struct.used, strict=True)),
        available=dict(zip(_c.RESOURCES, struct.available, strict=True)),
    )


@dataclass(frozen=True, eq=False)
class Core:
    """One core's tables, with the fields of <synpack/chip.h>. `formats[i]` has id i + 1."""

    chip: int
    core: int
    delay_bits: int
    formats: Table
    memory: NDArray[np.uint64]
    input_axons: Table
    output_axons: Table
    profiles: Table
    neurons: Table


def core(struct: Any) -> Core:
    tables = {
        name: copied(getattr(struct, name), getattr(struct, name[:-1] + "_count"))
        for name in ["formats", "input_axons", "output_axons", "profiles", "neurons"]
    }
    return from_struct(Core, struct, memory=copied(struct.memory, struct.word_count), **tables)


class Answer:
    """Prints as the command line's text. `data` is its JSON form, and `line` the answer in one line."""

    def __init__(self, show: Callable[[int, Any], object]) -> None:
        self._show = show
        self.line = self._text(_c.SHOW_BRIEF).partition("\n")[0]

    def _text(self, style: int) -> str:
        return collect(lambda sink: self._show(style, sink)).decode()

    @property
    def data(self) -> Any:
        return json.loads(self._text(_c.SHOW_JSON))

    def __repr__(self) -> str:
        return self._text(_c.SHOW_TEXT).rstrip("\n")


@dataclass(frozen=True)
class Activity:
    """Totals since step 0. `per_step` has their averages, and the estimate of energy and time."""

    spikes: int
    messages: int
    off_chip_messages: int
    hops: int
    synaptic_operations: int
    per_step: Answer = field(repr=False, compare=False)
    wraps: int = 0


@dataclass(frozen=True, eq=False)
class State:
    """One value per neuron. The counts are since step 0."""

    currents: NDArray[np.int32]
    voltages: NDArray[np.int32]
    spike_counts: NDArray[np.uint32]
