"""Seeded networks of any size, and each file format's form of them."""

import json
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.sparse
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]
Part = dict[str, Any]


@dataclass
class Network:
    """In the terms of the network file. The first population takes the input."""

    populations: list[Part]
    projections: list[Part]


def weights(rng: Generator, *shape: int) -> Array:
    """Bell-shaped, like trained ones."""
    return np.asarray(rng.normal(0, 24, shape).round().clip(-127, 127), np.int8)


def layer(index: int, *shape: int) -> Part:
    role: Part = {"neuron": {"threshold": 300, "voltage_decay": 400}} if index else {"host": True}
    return {"name": f"p{index}", "shape": shape, **role}


def link(source: int, target: int, kind: str, values: Array, **more: Any) -> Part:
    return {"from": f"p{source}", "to": f"p{target}", "type": kind, "weights": values, **more}


def convolutional(rng: Generator, height: int, width: int) -> Network:
    """A residual block, then a strided and a depthwise layer. Both sides are even."""
    half = height // 2, width // 2
    shapes = [(height, width, 3), (height, width, 12), (height, width, 12), (*half, 20), (*half, 20)]
    return Network(
        [layer(index, *shape) for index, shape in enumerate(shapes)],
        [
            link(0, 1, "conv", weights(rng, 5, 5, 3, 12), padding="same"),
            link(1, 2, "conv", weights(rng, 3, 3, 12, 12), padding="same"),
            link(0, 2, "conv", weights(rng, 1, 1, 3, 12)),
            link(2, 3, "conv", weights(rng, 3, 3, 12, 20), padding="same", stride=2),
            link(3, 4, "conv", weights(rng, 3, 3, 1, 20), padding="same", groups=20),
        ],
    )


def chain(rng: Generator, layers: int, width: int) -> Network:
    return Network(
        [layer(index, width) for index in range(layers + 1)],
        [link(index, index + 1, "dense", weights(rng, width, width)) for index in range(layers)],
    )


def bundle(rng: Generator, projections: int, neurons: int) -> Network:
    """Two populations, and many thin projections between them."""
    pre = np.arange(neurons)
    return Network(
        [layer(0, neurons), layer(1, neurons)],
        [
            link(0, 1, "sparse", weights(rng, neurons), pre=pre, post=(pre + shift) % neurons)
            for shift in range(projections)
        ],
    )


def irregular(rng: Generator, neurons: int, degree: int) -> Network:
    """Neighbours on a torus, with uneven degrees and one edge in 200 to anywhere. Numbers tell nothing."""
    side = int(neurons**0.5)
    pre = np.repeat(np.arange(side * side), rng.integers(degree // 2, degree * 3 // 2 + 1, side * side))
    rows, columns = (rng.normal(axis, 6).round().astype(int) % side for axis in divmod(pre, side))
    post = np.where(
        rng.random(len(pre)) < 0.005, rng.integers(0, side * side, len(pre)), rows * side + columns
    )
    numbers = rng.permutation(side * side).astype(np.int32)
    edges = {"pre": numbers[pre], "post": numbers[post], "delays": rng.integers(0, 4, len(pre), np.uint8)}
    return Network([layer(1, side * side)], [link(1, 1, "sparse", weights(rng, len(pre)), **edges)])


def scattered(rng: Generator, neurons: int, degree: int) -> Network:
    """Each neuron has so many targets, drawn from all."""
    pre = np.repeat(np.arange(neurons, dtype=np.int32), degree)
    post = rng.integers(0, neurons, len(pre), np.int32)
    return Network([layer(1, neurons)], [link(1, 1, "sparse", weights(rng, len(pre)), pre=pre, post=post)])


def write_json(network: Network, path: Path, arrays: str = "npy") -> Path:
    """arrays is "inline", "npy" or "npz"."""
    stored: dict[str, Array] = {}

    def store(values: Array) -> Any:
        if arrays == "inline":
            return values.tolist()
        key = f"a{len(stored)}"
        stored[key] = values
        if arrays == "npz":
            return {"file": "arrays.npz", "key": key}
        np.save(path.with_name(key), values)
        return {"file": f"{key}.npy"}

    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"synpack": 1, **vars(network)}, default=store))
    if arrays == "npz":
        np.savez_compressed(path.with_name("arrays.npz"), **stored)
    return path


def write_rows(path: Path, header: str, row: str, *columns: Array) -> Path:
    path.parent.mkdir(exist_ok=True)
    with path.open("w") as file:
        file.write(header + "\n")
        file.writelines(map((row + "\n").format, *(column.tolist() for column in columns)))
    return path


def write_edge_list(network: Network, path: Path) -> Path:
    columns = (network.projections[0][key] for key in ["pre", "post", "weights", "delays"])
    return write_rows(path, "source,target,weight,delay", "n{},n{},{},{}", *columns)


def write_spikes(rng: Generator, network: Network, steps: int, path: Path) -> Path:
    """One in 20 of the first population, in each step."""
    first = network.populations[0]
    fired = np.nonzero(rng.random((steps, int(np.prod(first["shape"]))), np.float32) < 0.05)
    return write_rows(path, "step,population,neuron", "{}," + first["name"] + ",{}", *fired)


def write_metis_graph(network: Network, path: Path) -> Path:
    (edges,), (size,) = network.projections, network.populations[0]["shape"]
    pre, post = (edges[end][edges["pre"] != edges["post"]] for end in ["pre", "post"])
    graph = scipy.sparse.csr_matrix((np.ones(len(pre)), (pre, post)), (size, size))
    graph += graph.T
    with path.open("w") as file:
        print(size, graph.nnz // 2, file=file)
        for first, last in pairwise(graph.indptr):
            print(" ".join(map(str, (graph.indices[first:last] + 1).tolist())), file=file)
    return path


def write_hdf5(path: Path, datasets: dict[str, Any]) -> Path:
    path.parent.mkdir()
    with h5py.File(path, "w") as file:
        file.update(datasets)
    return path


def write_nir(network: Network, path: Path) -> Path:
    """This and the next two take a chain."""
    shape = network.populations[0]["shape"]
    cells = {"tau": 0.001, "r": 10.0, "v_threshold": 1.0, "v_reset": -0.1}  # which leave no option open
    nodes: dict[str, Part] = {"input": {"type": "Input", "shape": shape}}
    for index, part in enumerate(network.projections):
        nodes[f"w{index}"] = {"type": "Linear", "weight": part["weights"].T / np.float32(300)}
        nodes[f"n{index}"] = {"type": "LIF", **{key: np.full(shape, value) for key, value in cells.items()}}
    nodes["output"] = {"type": "Output", "shape": shape}
    datasets = {
        f"node/nodes/{name}/{key}": value for name, node in nodes.items() for key, value in node.items()
    }
    edges = np.array(list(pairwise(nodes)), h5py.string_dtype())
    return write_hdf5(path, {"version": "1.0", "node/type": "NIRGraph", "node/edges": edges, **datasets})


def write_netx(network: Network, path: Path) -> Path:
    neuron: Part = {"type": np.bytes_("CUBA"), "iDecay": 4096, "vDecay": 400, "vThMant": 600, "refDelay": 1}
    datasets: dict[str, Any] = {}
    for index, part in enumerate(network.projections):
        fields = {"type": np.bytes_("dense"), "weight": part["weights"].T * np.float32(2)}
        fields |= {"shape": [len(fields["weight"])], **{f"neuron/{key}": neuron[key] for key in neuron}}
        datasets |= {f"layer/{index}/{key}": value for key, value in fields.items()}
    return write_hdf5(path, datasets)


def write_keras(network: Network, path: Path) -> Path:
    (width,) = network.populations[0]["shape"]
    layers = [{"class_name": "InputLayer", "config": {"name": "input", "batch_input_shape": [None, width]}}]
    datasets = {}
    for part in network.projections:
        config = {"name": part["to"], "units": width, "activation": "relu", "use_bias": False}
        layers.append({"class_name": "Dense", "config": config})
        datasets["model_weights/{0}/{0}/kernel:0".format(part["to"])] = part["weights"] / np.float32(300)
    model = {"class_name": "Sequential", "config": {"name": "chain", "layers": layers}}
    with h5py.File(write_hdf5(path, datasets), "a") as file:
        file.attrs["model_config"] = json.dumps(model)
        for name, group in file["model_weights"].items():
            group.attrs["weight_names"] = [f"{name}/kernel:0"]
    return path


def write_lists(rng: Generator, count: int, path: Path) -> Path:
    """For `encode`: lists that range from a few scattered synapses to a full row."""
    lists = []
    for length in rng.integers(1, 300, count):
        ids = np.sort(rng.choice(rng.integers(length, 1025), length, replace=False))
        lists.append({"encoder": "optimal", "ids": ids.tolist(), "weights": weights(rng, length).tolist()})
    path.write_text(json.dumps(lists))
    return path
