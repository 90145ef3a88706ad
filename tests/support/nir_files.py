"""Writes NIR files."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from imported import Array, Tree, write

IF: Tree = {"type": "IF", "r": 1.0, "v_threshold": 1.0}
LIF: Tree = {"type": "LIF", "tau": 0.01, "r": 2.0, "v_leak": 0.0, "v_threshold": 1.0}
CUBA: Tree = {
    "type": "CubaLIF",
    "tau_mem": 0.01,
    "tau_syn": 0.004,
    "r": 2.0,
    "v_leak": 0.0,
    "v_threshold": 1.0,
}


def normal(*shape: int) -> Array:
    return np.random.default_rng(shape).normal(0, 0.3, shape)


def graph(nodes: Tree, edges: Any) -> Tree:
    return {"type": "NIRGraph", "nodes": nodes, "edges": [[a.encode(), b.encode()] for a, b in edges]}


def port(kind: str, *shape: int) -> Tree:
    return {"type": kind, "shape": list(shape)}


def chain(folder: Path, shape: Any, *path: Tree, neuron: Tree = IF) -> Path:
    nodes = {"in": port("Input", *shape), **{f"n{i}": node for i, node in enumerate(path)}}
    nodes |= {"cells": neuron, "out": port("Output", 1)}
    return write(folder, {"node": graph(nodes, pairwise(nodes))})


def linear(weight: Array, bias: Any = None) -> Tree:
    return (
        {"type": "Linear", "weight": weight}
        if bias is None
        else {"type": "Affine", "weight": weight, "bias": bias}
    )


def conv(weight: Array, **fields: Any) -> Tree:
    return {"type": f"Conv{weight.ndim - 2}d", "weight": weight, **fields}


def pool(size: Any, stride: Any, padding: Any = 0, kind: str = "SumPool2d") -> Tree:
    return {"type": kind, "kernel_size": size, "stride": stride, "padding": padding}


def delay(time: Any) -> Tree:
    return {"type": "Delay", "delay": time}
