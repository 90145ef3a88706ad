"""Writes HDF5 files, imports them with `synpack convert`, and reads the result as plain matrices."""

import json
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from program import synpack

Array = NDArray[Any]
Tree = dict[str, Any]


def write_tree(group: h5py.Group, tree: Tree) -> None:
    """A dictionary is a group, and a key that starts with @ is an attribute."""
    for key, value in tree.items():
        if key.startswith("@"):
            group.attrs[key[1:]] = value
        elif isinstance(value, dict):
            write_tree(group.create_group(key), value)
        elif isinstance(value, np.ndarray) and value.ndim:
            group.create_dataset(key, data=value, compression="gzip")
        else:
            group[key] = value


def write(folder: Path, tree: Tree) -> Path:
    path = folder / "model.h5"
    with h5py.File(path, "w") as file:
        write_tree(file, tree)
    return path


def refusal(path: Path, *options: str, output: Path | None = None) -> str:
    """The message, which must be the last line and not libhdf5's."""
    result = synpack("convert", path, "-o", output or path.with_suffix(".json"), *options, status=1)
    assert "HDF5-DIAG" not in result.stderr
    message = result.stderr.splitlines()[-1]
    assert message.startswith(f"{path}: ")
    return message.removeprefix(f"{path}: ")


def evaluate(path: Path, x: Array, *options: object, y: Array | None = None) -> Tree:
    """What `synpack eval --json` prints. The data is left beside the network, as data.npz."""
    np.savez(path.with_name("data.npz"), x=x, **{} if y is None else {"y": y})
    result = synpack("eval", path, path.with_name("data.npz"), "--json", *options)
    return {
        key: np.array(v) if key.endswith("outputs") else v for key, v in json.loads(result.stdout).items()
    }


def deviation(got: Array, expected: Array) -> float:
    assert np.abs(expected).sum() > 0
    return float(np.abs(got - rows(expected)).sum() / np.abs(expected).sum())


def convolve(
    x: Array, kernel: Array, stride: Any = 1, padding: Any = 0, dilation: Any = 1, groups: int = 1
) -> Array:
    """x is [batch, channels, height, width], kernel [out, in / groups, height, width]."""
    (sy, sx), (dy, dx) = np.broadcast_to(stride, 2), np.broadcast_to(dilation, 2)
    top, bottom, left, right = np.repeat(padding, 4 // np.size(padding))
    x = np.pad(x, ((0, 0), (0, 0), (top, bottom), (left, right)))
    span = ((kernel.shape[2] - 1) * dy + 1, (kernel.shape[3] - 1) * dx + 1)
    windows = np.lib.stride_tricks.sliding_window_view(x, span, (2, 3))[:, :, ::sy, ::sx, ::dy, ::dx]
    pairs = zip(np.split(windows, groups, 1), np.split(kernel, groups), strict=True)
    return np.concatenate([np.tensordot(w, k, ((1, 4, 5), (1, 2, 3))) for w, k in pairs], 3).transpose(
        0, 3, 1, 2
    )


def sum_pool(x: Array, size: Any, stride: Any = None, padding: Any = 0) -> Array:
    kernel = np.ones((x.shape[1], 1, *np.broadcast_to(size, 2)))
    return convolve(x, kernel, size if stride is None else stride, padding, groups=x.shape[1])


def basis(*shape: int) -> Array:
    """A batch in which each element is 1 once."""
    return np.eye(int(np.prod(shape))).reshape(-1, *shape)


def rows(batch: Array) -> Array:
    return batch.reshape(len(batch), -1)


class Imported:
    def __init__(self, path: Path, *options: str, output: Path | None = None) -> None:
        self.path = output or path.with_suffix(".json")
        result = synpack("convert", path, "-o", self.path, *options)
        self.notes = result.stderr
        network = json.loads(self.path.read_text())
        self.populations = {population["name"]: population for population in network["populations"]}
        self.projections = network["projections"]

    def array(self, value: Any) -> Array:
        return np.asarray(
            np.load(self.path.parent / value["file"]) if isinstance(value, dict) else value, float
        )

    def shape(self, name: str) -> list[int]:
        population = self.populations[name]
        return list(population.get("shape") or [population["size"]])

    def size(self, name: str) -> int:
        return int(np.prod(self.shape(name)))

    def parameter(self, name: str, key: str) -> Array:
        """For each neuron."""
        population = self.populations[name]
        values = self.array(population["neuron"].get(key, population.get(key, 0))).ravel()
        spread = np.repeat if population.get("channels_first") else np.tile
        return np.asarray(spread(values, self.size(name) // values.size))

    def bias(self, name: str) -> Array:
        """What reaches the voltage in every step once the current has settled, in the unit of the weights."""
        clocks = [p for p in self.projections if p["to"] == name and p["from"].startswith("clock")]
        clocked = sum(self.array(projection["weights"]).ravel() for projection in clocks)
        own = self.parameter(name, "bias") * 2 ** self.parameter(name, "bias_exp") / 64
        return np.asarray(own + clocked * 4096 / (self.parameter(name, "current_decay") + 1))

    def types(self, target: str) -> list[str]:
        """Of the projections into a population, without those from clocks."""
        return [
            p["type"] for p in self.projections if p["to"] == target and not p["from"].startswith("clock")
        ]

    def _matrix(self, projection: Tree, weights: Array) -> Array:
        source, target = projection["from"], projection["to"]
        matrix = np.zeros((self.size(source), self.size(target)))
        if projection["type"] == "dense":
            matrix += weights
        elif projection["type"] == "one_to_one":
            np.fill_diagonal(matrix, weights)
        elif projection["type"] == "sparse":
            np.add.at(
                matrix, tuple(self.array(projection[key]).astype(int) for key in ("pre", "post")), weights
            )
        else:
            x, last = basis(*self.shape(source)), not self.populations[source].get("channels_first")
            geometry = [projection[key] for key in ("stride", "padding", "dilation", "groups")]
            y = convolve(x.transpose(0, 3, 1, 2) if last else x, weights.transpose(3, 2, 0, 1), *geometry)
            matrix += rows(y.transpose(0, 2, 3, 1) if last else y)
        return matrix

    def weights(self, source: str, target: str, delay: int = 0) -> Array:
        """The sum of all synapses of one delay, as [source, target]."""
        total = np.zeros((self.size(source), self.size(target)))
        for projection in self.projections:
            if (projection["from"], projection["to"]) == (source, target):
                chosen = self.array(projection.get("delays", 0)) == delay
                total += self._matrix(projection, self.array(projection["weights"]) * chosen)
        return total

    def check(self, source: str, target: str, expected: Array, bias: Any = 0, delay: int = 0) -> None:
        """Compares weights and biases in thresholds, allowing for the rounding of each projection."""
        threshold = self.parameter(target, "threshold")
        assert threshold.min() > 50
        slack = 0.501 * len(self.types(target))
        np.testing.assert_allclose(
            self.weights(source, target, delay), rows(expected) * threshold, 1e-6, slack
        )
        lost = (self.parameter(target, "current_decay").min() + 1) / 4096
        slack = 0.01 if lost == 1 else 0.501 / lost  # into a lasting current, it is a weight like others
        np.testing.assert_allclose(self.bias(target), np.ravel(bias) * threshold, 3e-4, slack)
