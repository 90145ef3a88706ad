"""Running a test set on a mapped network."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c, _values
from ._calls import Handle, Output, call, freeing, save
from ._errors import InputError
from ._results import Answer
from ._values import FilePath


@contextmanager
def data(x: ArrayLike | FilePath | None, y: ArrayLike | None = None) -> Iterator[Any]:
    """Gives spk_data, from arrays or from a file."""
    if not isinstance(x, str | os.PathLike):
        yield _values.struct(_c.data, x=x, y=y)
    elif y is not None:
        raise InputError("y: a file has its own labels")
    else:
        with freeing(call("spk_data_read", _values.path(x)), "spk_data_free") as read:
            yield read.contents


def _known(value: float) -> float | None:
    return None if math.isnan(value) else value


@dataclass(frozen=True, eq=False)
class Answers:
    """What one version of a network answered. `accuracy` is from 0 to 1, and needs labels."""

    outputs: NDArray[np.float64]
    predictions: NDArray[np.uint32]
    accuracy: float | None


@dataclass(frozen=True)
class Layer:
    """`spikes` is per sample. `deviation` is the share by which it differs from the unrounded layer."""

    name: str
    size: int
    spikes: float
    deviation: float | None


def _answers(evaluation: Any, answers: Any) -> Answers:
    outputs = _values.copied(answers.outputs, evaluation.samples * evaluation.output_count)
    predictions = _values.copied(answers.predictions, evaluation.samples)
    return Answers(outputs.reshape(evaluation.samples, -1), predictions, _known(answers.accuracy))


class Evaluation:
    """From Network.evaluate. Its outputs, predictions and accuracy are the chip's; totals are per sample."""

    def __init__(self, pointer: Any) -> None:
        self._handle = Handle(pointer, "spk_evaluation_free")
        result = pointer.contents
        chip = _answers(result, result.chip)
        self.outputs, self.predictions, self.accuracy = chip.outputs, chip.predictions, chip.accuracy
        self.unrounded = _answers(result, result.unrounded) if result.unrounded.outputs else None
        self.agreement = _known(result.agreement)
        self.layers = [
            Layer(layer.name.decode(), layer.size, layer.spikes, _known(layer.deviation))
            for layer in result.layers[: result.layer_count]
        ]
        self.worst_layer: str | None = result.worst_layer[0].name.decode() if result.worst_layer else None
        self.steps: int = result.steps
        self.latency: int = result.latency
        self.spikes: float = result.spikes
        self.synaptic_operations: float = result.synaptic_operations
        self.energy_pj: float = result.energy_pj
        self.time_ns: float = result.time_ns
        self.wraps: int = result.wraps
        self.bursts: bool = result.bursts

    def explain(self) -> Answer:
        """What `synpack eval` prints."""
        return Answer(lambda style, sink: call("spk_evaluation_show", self._handle, style, sink))

    def save_predictions(self, to: Output) -> None:
        """As CSV, to a path or a binary file."""
        save(to, lambda sink: call("spk_evaluation_write_predictions", self._handle, sink))

    def __str__(self) -> str:
        return str(self.explain())

    def __repr__(self) -> str:
        return f"<synpack.Evaluation: {self.explain().line}>"
