"""Keras models, in the layouts that its versions 2 and 3 write."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from imported import Array, Imported, Tree, basis, convolve, refusal, rows, sum_pool, write

FINE = ("--weight-bits", "14")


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


def model(kind: str, *layers: Tree) -> Tree:
    """Also a layer, of a model that nests it."""
    described = [{key: value for key, value in fields.items() if key != "arrays"} for fields in layers]
    outputs = [[layers[-1]["config"]["name"], 0, 0]]
    arrays = {name: array for fields in layers for name, array in fields["arrays"].items()}
    return layer(kind, "base", layers=described, output_layers=outputs) | {"arrays": arrays}


def save(folder: Path, *layers: Tree, kind: str = "Sequential", as_list: bool = False) -> Path:
    config = model(kind, *layers)["config"]
    text = json.dumps({"class_name": kind, "config": config["layers"] if as_list else config})
    groups = {f["config"]["name"]: f["arrays"] | {"@weight_names": list(f["arrays"])} for f in layers}
    return write(folder, {"@model_config": np.bytes_(text) if as_list else text, "model_weights": groups})


def last(operation: Any, x: Array, *arguments: Any, **options: Any) -> Array:
    """Applies a channels-first operation to channels-last pictures."""
    return np.asarray(operation(x.transpose(0, 3, 1, 2), *arguments, **options).transpose(0, 2, 3, 1))


def conv(x: Array, kernel: Array, **options: Any) -> Array:
    return last(convolve, x, kernel.transpose(3, 2, 0, 1), **options)


def test_normalisation_folds_into_a_strided_same_convolution(tmp_path: Path) -> None:
    kernel, bias, (gamma, beta, mean, variance) = normal(3, 3, 2, 4), normal(4), np.abs(normal(4, 4)) + 0.2
    path = save(
        tmp_path,
        layer("Conv2D", "c", kernel, bias, strides=[2, 2], padding="same", batch_input_shape=[None, 6, 5, 2]),
        layer("BatchNormalization", "bn", gamma, beta, mean, variance, axis=[3], epsilon=0.01),
        layer("Activation", "relu", activation="relu"),
        layer("Dropout", "drop"),
        layer("Flatten", "flat"),
        layer("Dense", "d", normal(36, 3), use_bias=False, activation="softmax"),
        as_list=True,
    )
    network, gain = Imported(path, *FINE), gamma / np.sqrt(variance + 0.01)
    assert list(network.populations) == ["input", "c", "d"]
    assert network.types("c") == ["conv"]
    expected = conv(basis(6, 5, 2), kernel, stride=2, padding=(0, 1, 1, 1)) * gain
    network.check("input", "c", expected, np.tile((bias - mean) * gain + beta, 9))
    network.check("c", "d", normal(36, 3))
    assert "for sizing a design" in network.notes
    assert "softmax acts as a ReLU" in network.notes


@pytest.mark.parametrize("version", [2, 3])
def test_a_residual_addition_is_one_population(tmp_path: Path, version: int) -> None:
    stem, branch = normal(1, 1, 1, 2), normal(3, 3, 2, 2)
    path = save(
        tmp_path,
        layer(
            "InputLayer", "in", **{"batch_shape" if version == 3 else "batch_input_shape": [None, 4, 4, 1]}
        ),
        called(layer("Conv2D", "stem", stem, use_bias=False), "in", version=version),
        called(layer("Conv2D", "branch", branch, normal(2), padding="same"), "stem", version=version),
        called(layer("Add", "sum"), "stem", "branch", version=version),
        called(layer("ReLU", "relu"), "sum", version=version),
        kind="Functional",
    )
    network = Imported(path, *FINE)
    assert list(network.populations) == ["in", "stem", "sum"]
    assert network.types("sum") == ["one_to_one", "conv"]
    network.check(
        "stem", "sum", basis(4, 4, 2) + conv(basis(4, 4, 2), branch, padding=1), np.tile(normal(2), 16)
    )


X, DEPTH, POINT = basis(5, 4, 2), normal(2, 3, 2, 2), normal(1, 1, 4, 3)
DEPTHWISE = conv(X, DEPTH.reshape(2, 3, 1, 4), groups=2)
SAME_POOL = {"size": 2, "padding": (0, 1, 0, 0)}


@pytest.mark.parametrize(
    ("layers", "kind", "expected"),
    [
        ([layer("DepthwiseConv2D", "x", DEPTH, use_bias=False)], "conv", DEPTHWISE),
        ([layer("SeparableConv2D", "x", DEPTH, POINT, use_bias=False)], "conv", conv(DEPTHWISE, POINT)),
        ([layer("Conv2D", "x", DEPTH.reshape(2, 3, 1, 4), groups=2, use_bias=False)], "conv", DEPTHWISE),
        ([layer("Dense", "x", normal(2, 3), use_bias=False)], "conv", X @ normal(2, 3)),
        ([layer("GlobalAveragePooling2D", "x")], "conv", X.mean((1, 2))),
        ([layer("AveragePooling2D", "x", pool_size=[2, 2], strides=None)], "conv", last(sum_pool, X, 2) / 4),
        (
            [layer("AveragePooling2D", "x", pool_size=2, padding="same")],
            "sparse",
            last(sum_pool, X, **SAME_POOL) / last(sum_pool, np.ones_like(X), **SAME_POOL),
        ),
        (
            [
                layer("Rescaling", "half", scale=0.5, offset=0),
                layer("ZeroPadding2D", "pad", padding=[[0, 1], [2, 3]]),
                layer("Conv2D", "x", DEPTH, use_bias=False, dilation_rate=[2, 1]),
            ],
            "conv",
            conv(X / 2, DEPTH, padding=(0, 1, 2, 3), dilation=(2, 1)),
        ),
        (
            [
                layer("Reshape", "row", target_shape={"class_name": "__tuple__", "items": [-1, 2]}),
                layer("ZeroPadding1D", "pad", padding=[0, 1]),
                layer("Conv1D", "x", DEPTH[0], use_bias=False, padding="causal", strides=[2]),
            ],
            "conv",
            conv(X.reshape(-1, 1, 20, 2), DEPTH[:1], stride=(1, 2), padding=(0, 0, 2, 1)),
        ),
    ],
)
def test_each_layer_has_its_own_layout(
    tmp_path: Path, layers: list[Tree], kind: str, expected: Array
) -> None:
    network = Imported(save(tmp_path, source(5, 4, 2), *layers), *FINE)
    assert network.types("x") == [kind]
    unit = np.linalg.norm(network.weights("in", "x")) / np.linalg.norm(expected)
    assert unit == pytest.approx(network.parameter("x", "threshold")[0], 1e-3)
    np.testing.assert_allclose(network.weights("in", "x") / unit, rows(expected), atol=1e-3)


def test_a_nested_model_finds_its_weights_among_the_others(tmp_path: Path) -> None:
    a, b = layer("Dense", "d", normal(2, 3), normal(3)), layer("Dense", "dd", normal(3, 4), normal(4))
    base = model("Functional", source(2), called(a, "in"), called(b, "d"))
    network = Imported(save(tmp_path, source(2), base, layer("Dense", "d", normal(4, 1), normal(1))), *FINE)
    network.check("in", "base.d", normal(2, 3), normal(3))
    network.check("base.d", "base.dd", normal(3, 4), normal(4))
    network.check("base.dd", "d", normal(4, 1), normal(1))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (called(layer("MaxPooling2D", "x"), "in"), "takes a maximum"),
        (called(layer("LSTM", "x"), "in"), "LSTM layers are not supported"),
        (called(layer("Conv2D", "x", data_format="channels_first"), "in"), "only channels_last"),
        (called(layer("Conv2D", "x", normal(1, 1, 3, 1)), "in"), "does not suit an input of shape [5, 4, 2]"),
        (called(layer("Conv2D", "x", DEPTH), "in"), "its bias is missing"),
        (called(layer("Conv2D", "x", DEPTH, normal(2), normal(2)), "in"), "has 3 arrays"),
        (called(layer("Conv2D", "x", DEPTH, padding="wrap"), "in"), 'padding: "wrap"'),
        (called(layer("Conv1D", "x", DEPTH[0]), "in"), "needs 2 axes"),
        (called(layer("Dense", "x", normal(3, 1)), "in"), "does not suit"),
        (called(layer("Reshape", "x", target_shape=[7]), "in"), "does not hold"),
        (called(layer("ZeroPadding2D", "x", padding=[1, 2, 3]), "in"), "has 3 values"),
        (called(layer("BatchNormalization", "x", axis=1), "in"), "only the last axis"),
        (called(layer("BatchNormalization", "x", normal(3)), "in"), "its gamma has 3 values"),
        (
            called(layer("BatchNormalization", "x", *-np.ones((3, 2)), scale=False), "in"),
            "variance of channel 0",
        ),
        (called(layer("Add", "x"), "in"), "two layers or more"),
        (called(layer("Dropout", "x"), "in", "in"), "several inputs"),
        (called(layer("Dropout", "x"), "x"), "no earlier layer"),
        (layer("Dropout", "x") | {"inbound_nodes": [[], []]}, "shared layers"),
        (layer("Dropout", "x"), "has no input"),
        (layer("InputLayer", "x"), "shape is not in the file"),
        (layer("InputLayer", "x", batch_shape=[None, None, 3]), "left open"),
    ],
)
def test_a_layer_that_cannot_be_imported_is_named(tmp_path: Path, fields: Tree, words: str) -> None:
    message = refusal(save(tmp_path, source(5, 4, 2), fields, kind="Model"))
    assert message.startswith('layer "x": ')
    assert words in message


@pytest.mark.parametrize(
    ("text", "words"), [("{", "model_config: line 1"), ("[]", "Sequential or functional")]
)
def test_a_broken_description_is_refused(tmp_path: Path, text: str, words: str) -> None:
    assert words in refusal(write(tmp_path, {"@model_config": text}))
