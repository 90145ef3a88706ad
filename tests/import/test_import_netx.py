"""netx files, which must arrive exactly."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from imported import Array, Imported, Tree, basis, convolve, evaluate, refusal, rows, sum_pool, write
from numpy.testing import assert_array_equal

CUBA: Tree = {
    "type": "CUBA",
    "iDecay": 1024,
    "vDecay": 128,
    "vThMant": 80,
    "refDelay": 2,
    "gradedSpike": False,
}


def even(*shape: int) -> Array:
    return 2 * np.random.default_rng(shape).integers(-128, 128, shape).astype(np.float32)


def layer(kind: str, *shape: int, **fields: Any) -> Tree:
    return {"type": np.array([kind], "S10"), "shape": list(shape), **fields}


def dense(weight: Array, **fields: Any) -> Tree:
    return layer("dense", len(weight), 1, 1, weight=weight, neuron=CUBA) | fields


def netx(folder: Path, *layers: Tree) -> Path:
    return write(folder, {"layer": {str(i): fields for i, fields in enumerate(layers)}})


def test_layers_follow_in_numeric_order_with_exact_parameters(tmp_path: Path) -> None:
    weights = [even(n + 3, n + 2) for n in range(12)]
    network = Imported(netx(tmp_path, *(dense(w, bias=w[:, 0]) for w in weights), layer("average", 2)))
    names = ["input"] + [f"layer{n}" for n in range(12)]
    assert list(network.populations) == names
    for n, weight in enumerate(weights):
        assert_array_equal(network.weights(names[n], names[n + 1]), weight.T)
        assert_array_equal(network.bias(names[n + 1]), weight[:, 0])
    expected = {
        "reset": "hard",
        "threshold": 80,
        "current_decay": 1023,
        "voltage_decay": 128,
        "refractory": 2,
    }
    assert network.populations["layer11"]["neuron"] == expected
    assert '"layer12" averages spikes on the host' in network.notes


@pytest.mark.parametrize(("kind", "key"), [("recurrent", "recWeight"), ("dense_rec", "weight_rec")])
def test_a_delay_holds_back_a_layers_output_but_not_its_recurrence(
    tmp_path: Path, kind: str, key: str
) -> None:
    back, out, delays = even(3, 3), even(1, 3), np.array([0, 62, 5])
    hidden = layer(kind, 3, weight=even(3, 2), neuron=CUBA, delay=delays, **{key: back})
    last = layer("dense", 1, weight=out[0], delay=[3])
    network = Imported(netx(tmp_path, layer("input", 1, 1, 2), layer("flatten", 2), hidden, last))
    assert network.populations["layer0"]["host"]
    assert_array_equal(network.weights("layer0", "layer2"), even(3, 2).T)
    assert_array_equal(network.weights("layer2", "layer2"), back.T)
    for delay in delays:
        assert_array_equal(network.weights("layer2", "layer3", delay), out.T * (delays == delay)[:, None])
    assert network.populations["layer3"]["neuron"]["threshold"] == 131071
    assert "read-out" in network.notes
    assert "delay is left to the host" in network.notes


def test_convolutions_and_pools_stay_kernels(tmp_path: Path) -> None:
    kernel, bias, out = even(4, 1, 3, 2, 1), even(4), even(2, 24)
    geometry = {"stride": [2, 1], "padding": [1, 0], "dilation": [1, 2], "groups": 2}
    network = Imported(
        netx(
            tmp_path,
            layer("input", 2, 9, 6, neuron=CUBA, weight=36.0, bias=34.0),
            layer("conv", 4, 5, 4, weight=kernel, bias=bias, neuron=CUBA, delay=[1, 1, 1, 2], **geometry),
            layer("pool", 4, 3, 2, weight=np.full((1, 1, 2, 2), 88), kernelSize=2, neuron=CUBA),
            dense(out),
        )
    )
    assert not network.populations["layer0"].get("host")
    assert not network.bias("layer0").any()
    assert network.types("layer1") == network.types("layer2") == ["conv"]
    assert_array_equal(
        network.weights("layer0", "layer1"), rows(convolve(basis(2, 9, 6), kernel[..., 0], **geometry))
    )
    assert_array_equal(network.bias("layer1"), np.repeat(bias, 20))
    pooled = 88 * rows(sum_pool(basis(4, 5, 4), 2, padding=(0, 1, 0, 0)))
    assert_array_equal(network.weights("layer1", "layer2", 1)[:60], pooled[:60])
    assert_array_equal(network.weights("layer1", "layer2", 2)[60:], pooled[60:])
    assert_array_equal(network.weights("layer2", "layer3"), out.T)


def test_a_missing_input_follows_from_a_convolution_unless_it_is_strided(tmp_path: Path) -> None:
    first = layer("conv", 4, 3, 2, weight=even(4, 2, 3, 3), neuron=CUBA)
    assert Imported(netx(tmp_path, first)).shape("input") == [2, 5, 4]
    strided = netx(tmp_path, first | {"stride": 2, "padding": 1})
    assert refusal(strided).endswith("most likely it needs --input-shape 2,6,4")
    assert Imported(strided, "--input-shape", "2,5,4").shape("input") == [2, 5, 4]
    assert "synapses give [4, 4, 2]" in refusal(strided, "--input-shape", "2,7,4")
    assert "the file's input is [3]" in refusal(netx(tmp_path, dense(even(2, 3))), "--input-shape", "4")


@pytest.mark.parametrize("shape", [(4, 1, 3, 2), (1, 3, 3, 2), (4, 3, 1, 1), (1, 1, 3, 1), (4, 3, 1, 2)])
def test_a_kernel_gets_its_squeezed_axes_back(tmp_path: Path, shape: tuple[int, ...]) -> None:
    kernel, x = even(*shape), basis(shape[1], 4, 4)
    expected = convolve(x, kernel)
    fields = {"weight": kernel.squeeze(), "kernelSize": shape[2:], "neuron": CUBA}
    network = Imported(netx(tmp_path, layer("conv", *expected.shape[1:], **fields)))
    assert_array_equal(network.weights("input", "layer0"), rows(expected))


def trainer_layer(drive: Array, bias: Any = 0, threshold: float = 80) -> tuple[Array, Array]:
    """Steps CUBA neurons through [samples, steps, neurons]. Gives voltages, and spikes a step later."""
    current, voltage = np.zeros((2, *drive[:, 0].shape))
    voltages, spikes = np.zeros_like(drive), np.zeros_like(drive)
    for step in range(drive.shape[1]):
        current = np.trunc(current * 0.75) + 64 * drive[:, step]
        voltages[:, step] = voltage = np.trunc(voltage * 31 / 32) + current + 64 * bias
        spikes[:, step + 1 : step + 2] = (voltage > 64 * threshold)[:, None]
        voltage = voltage * (voltage <= 64 * threshold)
    return voltages, spikes


LAVA = CUBA | {"refDelay": 1}
X = np.random.default_rng(0).random((20, 12, 6))


def test_an_affine_output_is_a_read_out_in_the_trainers_units_and_steps(tmp_path: Path) -> None:
    first, bias, last = even(5, 6) // 4, even(5) // 4, even(3, 5)
    layers = dense(first, bias=bias, neuron=LAVA), dense(last, neuron=LAVA | {"vThMant": 262143})
    voltages, _ = trainer_layer(trainer_layer((X < 0.3) @ first.T, bias)[1] @ last.T, threshold=np.inf)
    result = evaluate(netx(tmp_path, *layers), X < 0.3)
    np.testing.assert_allclose(result["outputs"], voltages.sum(1) / 4096, 1e-6)
    assert "unrounded_outputs" not in result


def test_the_host_scales_the_input_and_delays_and_averages_the_output(tmp_path: Path) -> None:
    weight, delays = abs(even(4, 6)) // 4, np.array([0, 3, 1, 5])
    first = layer("input", 6, neuron=LAVA, weight=32.0, bias=-4.0)
    path = netx(tmp_path, first, dense(weight, neuron=LAVA, delay=delays), layer("average", 2))
    spikes = trainer_layer(trainer_layer(np.rint(X * 32) - 4)[1] @ weight.T)[1]
    counts = (spikes * (np.arange(12)[:, None] + delays < 12)).sum(1)
    assert counts.sum() > 100
    # The host's share of the current is not truncated in each step, so a rare spike may move.
    assert abs(evaluate(path, X)["outputs"] - counts.reshape(20, 2, 2).mean(2)).sum() <= 1


@pytest.mark.parametrize(
    ("exponent", "weight", "bias", "threshold"),
    [
        ({"weight_exp": -5}, 48, 32, 80),
        ({"weight_exp": 4}, 6, 4, 640),
        ({"wgtExp": 2}, 24, 4, 80),
        ({"weight_exp": -1}, 12, 8, 80),
        ({"weight_exp": 2}, 6, 4, 320),
    ],
)
def test_exponents_round_nothing(
    tmp_path: Path, exponent: Tree, weight: int, bias: int, threshold: int
) -> None:
    network = Imported(netx(tmp_path, dense(np.array([[6]]), bias=4, neuron=CUBA | exponent)))
    assert network.weights("input", "layer0") == weight
    assert network.bias("layer0") == bias
    assert network.parameter("layer0", "threshold") == threshold


def test_fractions_are_rounded_only_when_asked(tmp_path: Path) -> None:
    path = netx(tmp_path, dense(np.array([[20.5, -41]])))
    assert '"input" to "layer0": weights[0][0]: 20.5' in refusal(path)
    Imported(path, "--quantise").check("input", "layer0", np.array([[20.5], [-41]]) / 80)
    assert "--weight-bits needs --quantise" in refusal(path, "--weight-bits", "4")
    assert "--reset soft does not apply" in refusal(path, "--reset", "soft")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"neuron": CUBA | {"gradedSpike": True}}, "graded spikes"),
        ({"neuron": {"type": "SDNN"}}, "SDNN neurons send graded spikes"),
        ({"neuron": {"type": "RF_PHASE"}, "weight": {"real": even(2, 2)}}, "resonators"),
        ({"neuron": CUBA | {"type": "ALIF"}}, "no ALIF neurons"),
        ({"neuron": CUBA | {"iDecay": 0}}, "iDecay: 0 is outside"),
        ({"neuron": CUBA | {"wgtExp": 0.5}}, "wgtExp: must be one whole number"),
        ({"neuron": CUBA | {"vThMant": 131072}}, "131072"),
        ({"delay": [1.5, 2]}, "1.5 steps"),
        ({"weight": even(2, 3)}, "weight: has shape [2, 3]"),
        ({"type": "convT"}, 'type "convT" is not supported'),
        ({"type": "input"}, "must come first"),
        ({"type": "average"}, "must be the last"),
        ({"type": "conv"}, "needs [out, in / groups, height, width]"),
        ({"type": "conv", "weight": even(3, 2, 1, 1)}, "synapses give [3, 1, 1]"),
        ({"type": "pool", "kernelSize": 1}, "needs one value, or 1 x 1"),
    ],
)
def test_a_layer_that_the_chip_lacks_is_named(tmp_path: Path, change: Tree, words: str) -> None:
    message = refusal(netx(tmp_path, layer("input", 2, 1, 1), dense(even(2, 2)) | change, dense(even(2, 2))))
    assert "layer1" in message
    assert words in message


def test_a_broken_chain_is_refused(tmp_path: Path) -> None:
    square = dense(even(2, 2))
    assert "layer1 is missing" in refusal(write(tmp_path, {"layer": {"0": square, "2": square}}))
    assert "only the last layer" in refusal(netx(tmp_path, layer("dense", 2, weight=even(2, 2)), square))
    assert "holds no neurons" in refusal(netx(tmp_path))
