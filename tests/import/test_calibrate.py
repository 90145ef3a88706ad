"""Calibrated Keras models, against the same layers worked out with NumPy."""

import numpy as np
import pytest
from imported import Imported, convolve, deviation, evaluate, refusal, rows, sum_pool
from keras_files import called, conv, last, layer, normal, save, save_archive, source
from program import synpack

RANDOM = np.random.default_rng(0)
FLAT, PICTURES = RANDOM.normal(0, 1, (100, 8)), RANDOM.random((100, 5, 4, 2))
W1, B1, W2, B2, W3 = normal(8, 12), normal(12), normal(12, 5), normal(5), normal(5, 12)


def relu(x):
    return np.maximum(x, 0)


def calibrated(path, x, *options, steps=256):
    return evaluate(path, x, "--calibrate", path.with_name("data.npz"), "--steps", steps, *options)


def check(path, x, expected):
    result = calibrated(path, x)
    assert deviation(result["unrounded_outputs"], expected) < 1e-4
    assert deviation(result["outputs"], expected) < 0.025
    return [layer["name"] for layer in result["layers"]]


def between(folder, *middle, **first):
    layers = layer("Dense", "a", W1, B1, **first), *middle, layer("Dense", "b", W2, B2, activation="softmax")
    return save(folder, source(8), *layers)


def leaky(slope, cap=np.inf):
    return lambda x: np.where(x > 0, np.minimum(x, cap), slope * x)


@pytest.mark.parametrize(
    ("middle", "function"),
    [
        (layer("Dropout", "x"), lambda x: x),
        (layer("Relu", "x"), relu),
        (layer("TFOpLambda", "x", function="nn.relu"), relu),
        (layer("Activation", "x", activation={"class_name": "function", "config": "relu"}), relu),
        (layer("ReLU", "x", max_value=np.inf), relu),
        (layer("ReLU", "x", max_value={"type": "ndarray", "value": 0.5}), leaky(0, 0.5)),
        (layer("ReLU", "x", max_value=0.5, negative_slope=0.3), leaky(0.3, 0.5)),
        (layer("LeakyReLU", "x", alpha=0.1), leaky(0.1)),
        (layer("LeakyReLU", "x", negative_slope=1e-4), leaky(1e-4)),
        (layer("Activation", "x", activation="leaky_relu"), leaky(0.2)),
        (
            layer("Activation", "x", activation={"class_name": "LeakyReLU", "config": {"alpha": 0.4}}),
            leaky(0.4),
        ),
        (layer("PReLU", "x", B1), leaky(B1)),
        (layer("Normalization", "x", B1, B1**2 + 1, np.array(9)), lambda x: (x - B1) / np.sqrt(B1**2 + 1)),
        (layer("Normalization", "x", mean=1, variance=4), lambda x: (x - 1) / 2),
    ],
)
def test_an_activation_is_kept_whole(tmp_path, middle, function):
    check(between(tmp_path, middle), FLAT, function(FLAT @ W1 + B1) @ W2 + B2)


def test_a_layer_that_is_never_active_is_kept(tmp_path):
    layers = (
        layer("Dense", "a", abs(W1), use_bias=False, activation="leaky_relu"),
        layer("Dense", "b", W2, B2),
    )
    assert "a.negative" in check(save(tmp_path, source(8), *layers), abs(FLAT), abs(FLAT) @ abs(W1) @ W2 + B2)


def test_large_inputs_meet_a_cap_of_6(tmp_path):
    x = RANDOM.integers(0, 20, (100, 8), np.uint8)
    check(between(tmp_path, activation="relu6"), x, np.clip(x @ W1 + B1, 0, 6) @ W2 + B2)


@pytest.mark.parametrize(
    ("middle", "words"),
    [
        (layer("ReLU", "x", threshold=0.5), 'the jump at a threshold of "x"'),
        (layer("Activation", "x", activation="gelu"), 'the gelu of "x"'),
        (layer("Sigmoid", "x"), 'the Sigmoid of "x"'),
        (layer("Activation", "x", activation={"class_name": "Mine"}), "own activation"),
    ],
)
def test_what_cannot_be_kept_is_only_sized(tmp_path, middle, words):
    path = between(tmp_path, middle)
    np.save(tmp_path / "x.npy", FLAT)
    assert words in refusal(path, "--calibrate", tmp_path / "x.npy")
    assert "cannot be calibrated" in Imported(path).notes


@pytest.mark.parametrize("saved", [save, save_archive])
def test_a_linear_bottleneck_with_a_skip_stays_linear(tmp_path, saved):
    path = saved(
        tmp_path,
        source(8),
        called(layer("Dense", "a", W1, B1, activation="relu"), "in"),
        called(layer("Dense", "narrow", W2, B2), "a"),
        called(layer("ActivityRegularization", "idle"), "narrow"),
        called(layer("Dense", "wide", W3, B1, activation="relu"), "idle"),
        called(layer("Dense", "again", -W2, B2), "wide"),
        called(layer("Subtract", "less"), "narrow", "again"),
        called(layer("Average", "mean"), "less", "narrow"),
        called(layer("ReLU", "end"), "mean"),
        kind="Functional",
    )
    narrow = relu(FLAT @ W1 + B1) @ W2 + B2
    expected = relu(narrow - (relu(narrow @ W3 + B1) @ -W2 + B2) / 2)
    assert check(path, FLAT, expected) == ["a", "wide", "mean"]


@pytest.mark.parametrize("axis", [-1, 1, 2])
def test_branches_are_concatenated(tmp_path, axis):
    left, right = normal(3, 3, 2, 3), normal(1, 1, 2, 3)
    joined = np.concatenate([relu(conv(PICTURES, left, padding=1)), conv(PICTURES, right)], axis)
    after = normal(2, 2, joined.shape[3], 2)
    path = save(
        tmp_path,
        source(5, 4, 2),
        called(layer("Conv2D", "l", left, use_bias=False, padding="same", activation="relu"), "in"),
        called(layer("Conv2D", "r", right, use_bias=False), "in"),
        called(layer("Concatenate", "both", axis=axis), "l", "r"),
        called(layer("Conv2D", "x", after, use_bias=False), "both"),
        kind="Functional",
    )
    check(path, PICTURES, conv(joined, after))
    assert axis != -1 or Imported(path).types("x") == ["conv", "conv"]


def test_channels_may_come_first(tmp_path):
    x, first = PICTURES.transpose(0, 3, 1, 2), {"data_format": "channels_first"}
    kernel, bias, gamma, weight = normal(2, 2, 2, 3), normal(3), normal(3) + 1, normal(6, 4)
    path = save(
        tmp_path,
        source(2, 5, 4),
        layer("Conv2D", "c", kernel, bias, **first),
        layer("BatchNormalization", "bn", gamma, bias * 0, np.ones(3), axis=1, center=False, epsilon=0),
        layer("ReLU", "relu"),
        layer("AveragePooling2D", "pool", pool_size=2, **first),
        layer("Permute", "turn", dims=[1, 3, 2]),
        layer("Flatten", "flat", **first),
        layer("Dense", "d", weight, use_bias=False),
    )
    hidden = relu((convolve(x, kernel.transpose(3, 2, 0, 1)) + bias[:, None, None]) * gamma[:, None, None])
    assert check(path, x, rows(sum_pool(hidden, 2).transpose(0, 3, 2, 1) / 4) @ weight) == ["c", "pool", "d"]


def test_a_pool_keeps_what_is_negative(tmp_path):
    path = save(tmp_path, source(5, 4, 2), layer("AveragePooling2D", "pool", pool_size=2))
    check(path, PICTURES - 0.5, last(sum_pool, PICTURES - 0.5, 2) / 4)


def test_an_import_without_data_cannot_run_even_after_convert(tmp_path):
    path, image = between(tmp_path, activation="relu"), tmp_path / "net.spk"
    np.savez(tmp_path / "data.npz", x=FLAT)
    for network in path, Imported(path).path:
        synpack("map", network, "-o", image)
        for call in ("run", image), ("eval", network, tmp_path / "data.npz"):
            result = synpack(*call, "--steps", 5, status=1)
            assert "--calibrate DATA.npz" in result.stderr


def test_calibration_does_not_depend_on_the_threads(tmp_path):
    path, options = between(tmp_path, activation="relu"), ("--calibrate", tmp_path / "x.npy")
    np.save(tmp_path / "x.npy", RANDOM.normal(0, 1, (3000, 8)))
    first = synpack("map", path, "-o", tmp_path / "a.spk", "-j", 1, *options)
    assert "calibrated on 1024 samples" in first.stderr
    synpack("verify", path, tmp_path / "a.spk", "-j", 3, *options)


@pytest.mark.parametrize(("x", "words"), [(FLAT[:, :7], "has shape [100, 7]"), (FLAT * 0, "is all zeros")])
def test_data_that_cannot_calibrate_is_refused(tmp_path, x, words):
    np.save(tmp_path / "x.npy", x)
    path = save(tmp_path, source(8), layer("Dense", "a", W1, use_bias=False, activation="relu"))
    assert words in refusal(path, "--calibrate", tmp_path / "x.npy")


def single_layer(folder, gains):
    """Its channels are the input times these."""
    kernel = np.reshape(gains, (1, 1, 1, -1)).astype(float)
    return save(folder, source(4, 4, 1), layer("Conv2D", "c", kernel, use_bias=False, activation="relu"))


def test_counts_are_rounded_to_the_nearest(tmp_path):
    x = RANDOM.random((100, 4, 4, 1))
    errors = calibrated(single_layer(tmp_path, [1]), x, steps=16)["outputs"] - rows(x)
    assert abs(errors.mean()) < 0.1 / 16 and abs(errors).max() < 0.6 / 16


def test_a_weak_channel_gets_a_scale_of_its_own_and_an_outlier_none(tmp_path):
    x = RANDOM.random((200, 4, 4, 1))
    x[0, 0, 0] = 30
    errors = abs(calibrated(single_layer(tmp_path, [1, 0.3]), x, steps=16)["outputs"] - rows(x * [1, 0.3]))
    assert errors[1:, 1::2].max() < 0.4 * errors[1:, ::2].max() < 0.4 / 16


@pytest.mark.parametrize("samples", [20, 200])
def test_a_channel_is_scaled_up_only_so_far_and_only_on_enough_data(tmp_path, samples):
    path, x = single_layer(tmp_path, [1, 1e-3]), RANDOM.random((samples, 4, 4, 1))
    np.save(tmp_path / "x.npy", x)
    weights = Imported(path, "--calibrate", tmp_path / "x.npy", "--weight-bits", 14).weights("in", "c")[0]
    assert weights[1] / weights[0] == pytest.approx(1e-3 if samples == 20 else 4e-3, 0.2)


def test_biases_make_up_for_the_mean_of_what_rounding_loses(tmp_path):
    """Each of the small weights becomes 0."""
    weights, x = np.array([1] + [0.04] * 7)[:, None], RANDOM.random((200, 8))
    hidden = layer("Dense", "a", np.eye(8), use_bias=False, activation="relu")
    path = save(tmp_path, source(8), hidden, layer("Dense", "b", weights, use_bias=False))
    errors = calibrated(path, x, "--population-bits", "b=4")["outputs"] - x @ weights
    assert abs(errors.mean()) < 0.005 < errors.std()


def test_a_hard_reset_saves_compartments_and_costs_precision(tmp_path):
    path, expected = between(tmp_path, activation="relu"), relu(FLAT @ W1 + B1) @ W2 + B2
    soft, hard = (
        deviation(calibrated(path, FLAT, *o)["outputs"], expected) for o in ([], ["--reset", "hard"])
    )
    assert soft < 0.02 < hard < 0.3
    network = Imported(path, "--calibrate", tmp_path / "data.npz", "--reset", "hard")
    assert network.populations["a"]["neuron"]["reset"] == "hard"
