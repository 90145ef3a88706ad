"""Keras models, in the layouts that its versions 2 and 3 write."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from imported import Array, Imported, Tree, basis, refusal, rows, sum_pool, write
from keras_files import called, conv, last, layer, model, normal, save, save_archive, source

FINE = ("--weight-bits", "14")


def check_readout(network: Imported, before: str, name: str, expected: Array) -> None:
    assert network.parameter(name, "threshold")[0] == 131071
    weights = network.weights(before, name)
    np.testing.assert_allclose(weights / abs(weights).max(), rows(expected) / abs(expected).max(), atol=1e-3)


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
    check_readout(network, "c", "d", normal(36, 3))
    assert "for sizing a design" in network.notes
    assert "softmax is left to the host" in network.notes


@pytest.mark.parametrize("version", [2, 3])
def test_a_residual_addition_is_one_population(tmp_path: Path, version: int) -> None:
    stem, branch = normal(1, 1, 1, 2), normal(3, 3, 2, 2)
    path = save(
        tmp_path,
        layer(
            "InputLayer", "in", **{"batch_shape" if version == 3 else "batch_input_shape": [None, 4, 4, 1]}
        ),
        called(layer("Conv2D", "stem", stem, use_bias=False, activation="relu"), "in", version=version),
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
    check_readout(network, "in", "x", expected)


@pytest.mark.parametrize("saved", [save, save_archive])
@pytest.mark.parametrize("kind", ["Functional", "Sequential"])
def test_nested_models_find_their_weights_though_they_reuse_names(
    tmp_path: Path, saved: Any, kind: str
) -> None:
    def block(name: str, *shape: int) -> Tree:
        return layer("Dense", name, normal(*shape), normal(shape[1]), activation="relu")

    inner = model("Sequential", source(3), block("d", 3, 4), name="inner")
    chained = called(block("d", 2, 3), "in"), called(inner, "d"), called(block("dd", 4, 5), "inner")
    network = Imported(saved(tmp_path, source(2), model(kind, source(2), *chained), block("d", 5, 1)), *FINE)
    network.check("in", "base.d", normal(2, 3), normal(3))
    network.check("base.d", "base.inner.d", normal(3, 4), normal(4))
    network.check("base.inner.d", "base.dd", normal(4, 5), normal(5))
    network.check("base.dd", "d", normal(5, 1), normal(1))


def test_an_open_input_shape_is_asked_for(tmp_path: Path) -> None:
    path = save(tmp_path, source(None, None, 2), layer("Conv2D", "x", DEPTH, use_bias=False))
    assert "--input-shape" in refusal(path)
    assert Imported(path, "--input-shape", "5,4,2").shape("x") == [4, 2, 2]
    assert "contradicts" in refusal(path, "--input-shape", "5,4,3")


def test_a_damaged_archive_is_refused(tmp_path: Path) -> None:
    path = save_archive(tmp_path, source(2), layer("Dense", "d", normal(2, 3), normal(3)))
    whole = path.read_bytes()
    for damaged, words in [
        (whole[:-30], "cut short or damaged"),
        (whole.replace(b"Dense", b"Tense"), "config.json: cannot be read"),
        (whole.replace(b"config.json", b"config.yaml"), "has no config.json"),
    ]:
        path.write_bytes(damaged)
        assert words in refusal(path)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (called(layer("MaxPooling2D", "x"), "in"), "takes a maximum"),
        (called(layer("LSTM", "x"), "in"), "LSTM layers are not supported"),
        (called(layer("Permute", "x", dims=[1, 1, 2]), "in"), "each axis"),
        (called(layer("Concatenate", "x", axis=4), "in", "in"), "axis: must be one axis"),
        (called(layer("Normalization", "x"), "in"), "needs a mean and a variance"),
        (called(layer("ReLU", "x", max_value=0), "in"), "must be positive"),
        (called(layer("PReLU", "x", normal(5, 1, 2)), "in"), "shared_axes"),
        (called(layer("Dropout", "x", rate=float("nan")), "in", "in"), "several inputs"),
        (called(layer("Conv2D", "x", normal(1, 1, 3, 1)), "in"), "does not suit an input of shape [5, 4, 2]"),
        (called(layer("Conv2D", "x", DEPTH), "in"), "its bias is missing"),
        (called(layer("Conv2D", "x", DEPTH, normal(2), normal(2)), "in"), "has 3 arrays"),
        (called(layer("Conv2D", "x", DEPTH, padding="wrap"), "in"), 'padding: "wrap"'),
        (called(layer("Conv1D", "x", DEPTH[0]), "in"), "needs 2 axes"),
        (called(layer("Dense", "x", normal(3, 1)), "in"), "does not suit"),
        (called(layer("Reshape", "x", target_shape=[7]), "in"), "does not hold"),
        (called(layer("ZeroPadding2D", "x", padding=[1, 2, 3]), "in"), "has 3 values"),
        (called(layer("BatchNormalization", "x", axis=2), "in"), "only the first or the last axis"),
        (called(layer("BatchNormalization", "x", normal(3)), "in"), "its gamma has 3 values"),
        (
            called(layer("BatchNormalization", "x", *-np.ones((3, 2)), scale=False), "in"),
            "variance of channel 0",
        ),
        (called(layer("Add", "x"), "in"), "two layers or more"),
        (called(layer("Dropout", "x"), "x"), "no earlier layer"),
        (layer("Dropout", "x") | {"inbound_nodes": [[], []]}, "shared layers"),
        (layer("Dropout", "x"), "has no input"),
        (layer("InputLayer", "x"), "leaves the input's shape open"),
        (layer("InputLayer", "x", batch_shape=[None, None, 3]), "--input-shape"),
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
