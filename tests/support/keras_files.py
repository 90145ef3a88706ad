"""Writes Keras models, in the layouts of its versions 2 and 3."""

import json
import re
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from imported import Array, Tree, convolve, write


def normal(*shape: int) -> Array:
    return np.random.default_rng(shape).normal(0, 0.3, shape).astype(np.float32)


def layer(kind: str, name: str, *weights: Array, **config: Any) -> Tree:
    arrays = {f"{name}/w{i}:0": array for i, array in enumerate(weights)}
    return {"class_name": kind, "config": {"name": name, **config}, "arrays": arrays}


def source(*shape: int | None) -> Tree:
    return layer("InputLayer", "in", batch_input_shape=[None, *shape])


def called(fields: Tree, *inputs: str, version: int = 2) -> Tree:
    if version == 2:
        return fields | {"inbound_nodes": [[[name, 0, 0, {}] for name in inputs]]}
    tensors = [
        {"class_name": "__keras_tensor__", "config": {"keras_history": [name, 0, 0]}} for name in inputs
    ]
    return fields | {"inbound_nodes": [{"args": [tensors], "kwargs": {}}]}


def model(kind: str, *layers: Tree, name: str = "base") -> Tree:
    """Also a layer, of a model that nests it."""
    described = [{k: v for k, v in fields.items() if k not in ("arrays", "layers")} for fields in layers]
    outputs = [[layers[-1]["config"]["name"], 0, 0]]
    arrays = {}
    for fields in layers:
        prefix = f"{name}/" if kind == "Sequential" and "layers" not in fields else ""
        arrays |= {prefix + path: array for path, array in fields["arrays"].items()}
    return layer(kind, name, layers=described, output_layers=outputs) | {"arrays": arrays, "layers": layers}


def save(folder: Path, *layers: Tree, kind: str = "Sequential", as_list: bool = False) -> Path:
    config = model(kind, *layers)["config"]
    text = json.dumps({"class_name": kind, "config": config["layers"] if as_list else config})
    groups = {f["config"]["name"]: f["arrays"] | {"@weight_names": list(f["arrays"])} for f in layers}
    return write(folder, {"@model_config": np.bytes_(text) if as_list else text, "model_weights": groups})


def archived(layers: Any) -> Tree:
    groups, seen = {}, Counter[str]()
    for fields in layers:
        word = re.sub("(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", fields["class_name"]).lower()
        own = {"vars": {str(i): array for i, array in enumerate(fields["arrays"].values())}}
        groups[f"{word}_{seen[word]}" if seen[word] else word] = (
            archived(fields["layers"]) if "layers" in fields else own
        )
        seen[word] += 1
    return {"layers": groups}


def save_archive(folder: Path, *layers: Tree, kind: str = "Sequential") -> Path:
    config = {"class_name": kind, "config": model(kind, *layers)["config"]}
    with zipfile.ZipFile(folder / "model.keras", "w") as archive:
        archive.writestr("config.json", json.dumps(config))
        archive.write(write(folder, archived(layers)), "model.weights.h5")
    return folder / "model.keras"


def last(operation: Any, x: Array, *arguments: Any, **options: Any) -> Array:
    """Applies a channels-first operation to channels-last pictures."""
    return np.asarray(operation(x.transpose(0, 3, 1, 2), *arguments, **options).transpose(0, 2, 3, 1))


def conv(x: Array, kernel: Array, **options: Any) -> Array:
    return last(convolve, x, kernel.transpose(3, 2, 0, 1), **options)
