"""`synpack eval`: its data, what it finds out by itself, and what it reports."""

import json

import numpy as np
import pytest
from imported import deviation, evaluate
from nir_files import CUBA, IF, chain, linear, normal
from program import synpack

PLAIN = ("--framework", "nir", "--dt", "1")
X = np.random.default_rng(0).random((40, 10, 3)) < 0.4
Y = X.sum(1).argmax(1)


def network_file(folder, populations, projections):
    path = folder / "net.json"
    path.write_text(json.dumps({"synpack": 1, "populations": populations, "projections": projections}))
    return path


def relay(folder, host=True, more=()):
    """Each spike passes two layers unchanged."""
    populations = [
        {"name": "in", "size": 3, "host": host},
        {"name": "out", "size": 3},
        {"name": "mid", "size": 3},
    ]
    ends = [("in", "mid"), ("mid", "out"), *more]
    projections = [{"from": a, "to": b, "type": "one_to_one", "weights": 600} for a, b in ends]
    return network_file(folder, populations, projections)


def failure(path, x, *options, **arrays):
    np.savez(path.with_name("data.npz"), x=x, **arrays)
    result = synpack("eval", path, path.with_name("data.npz"), *options, status=1)
    assert not result.stdout
    return result.stderr.splitlines()[-1]


@pytest.mark.parametrize("host", [True, False])
def test_the_output_and_the_latency_are_found(tmp_path, host):
    result = evaluate(relay(tmp_path, host), X, "--predictions", tmp_path / "p.csv", y=Y)
    assert result["outputs"].tolist() == X.sum(1).tolist()
    assert (result["output"], result["latency"], result["samples"], result["accuracy"]) == ("out", 2, 40, 1)
    assert result["predictions"] == Y.tolist()
    assert result["per_sample"]["spikes"] == pytest.approx(3 * X.sum() / 40)
    assert result["per_sample"]["synaptic_operations"] == pytest.approx(2 * X.sum() / 40)
    lines = (tmp_path / "p.csv").read_text().splitlines()
    assert lines == ["sample,prediction,label", *(f"{i},{y},{y}" for i, y in enumerate(Y))]


def test_time_and_energy_are_those_of_a_run(tmp_path):
    path, image, given = relay(tmp_path), tmp_path / "net.spk", tmp_path / "in.csv"
    synpack("map", path, "-o", image)
    given.write_text("step,population,neuron\n" + "".join(f"{t},in,{n}\n" for t, n in np.argwhere(X[0])))
    per_step = json.loads(synpack("run", image, "--steps", 12, "-i", given, "--json").stdout)["per_step"]
    per_sample = evaluate(path, X[[0, 0, 0]], "--image", image)["per_sample"]
    assert per_sample["energy_pj"] == pytest.approx(12 * per_step["energy_pj"], 1e-4)
    assert per_sample["time_ns"] == pytest.approx(12 * per_step["step_ns"], 1e-4)
    assert "the network 600" in failure(relay(tmp_path, more=[("in", "out")]), X, "--image", image)


@pytest.mark.parametrize("dtype", [bool, np.float16, np.int64, ">f8"])
@pytest.mark.parametrize("labels", [Y[:, None], np.eye(3)[Y], Y * 1.0])
def test_data_is_taken_as_people_save_it(tmp_path, dtype, labels):
    result = evaluate(relay(tmp_path), np.asfortranarray(X.astype(dtype)[:, :, None]), y=labels)
    assert result["accuracy"] == 1 and not result["real_input"]


def test_steps_cut_a_sample_short_or_hold_it(tmp_path):
    assert evaluate(relay(tmp_path), X, "--steps", 4)["outputs"].tolist() == X[:, :4].sum(1).tolist()
    held = evaluate(relay(tmp_path), np.array([[0.5, 0.25, -1]]), "--steps", 12, "--output", "mid")
    assert held["outputs"].tolist() == [[6, 3, 0]] and held["real_input"] and "accuracy" not in held


@pytest.mark.parametrize(
    ("x", "y", "options", "words"),
    [
        (X[:, :, :2], Y, "", "x: has shape [40, 10, 2], but the network's input is [3]"),
        (X[:0], Y, "", "holds nothing"),
        (X[:, 0], Y, "", "say for how long with --steps"),
        (X, Y, "--steps 11", "more than the 10 that x has"),
        (np.where(X, np.nan, 0)[:1], Y, "", "x[0][0][1]: nan is not a finite number"),
        (X.swapaxes(0, 1), Y, "", "its samples before its steps"),
        (X, Y[:5], "", "y: has shape [5]"),
        (X, Y + 1, "", "3 is over the output's classes, which end at 2"),
        (X, Y, "--output oot", 'did you mean "out"?'),
        (X, Y, "--output in", "no layer on the chip"),
    ],
)
def test_data_that_does_not_suit_is_explained(tmp_path, x, y, options, words):
    assert words in failure(relay(tmp_path), x, *options.split(), y=y)


def test_a_network_whose_ends_are_open_is_explained(tmp_path):
    three = [{"name": name, "size": 3} for name in "abc"]
    assert '"a" and "b" could be the output' in failure(network_file(tmp_path, three, []), X)
    assert "feeds only one" in failure(network_file(tmp_path, [p | {"host": True} for p in three], []), X)
    assert "name the output" in failure(relay(tmp_path, more=[("out", "mid")]), X)
    assert "no host population" in failure(relay(tmp_path, host=False), X * 0.5)
    pictures = [{"name": "in", "shape": [2, 3, 4], "host": True}, three[0]]
    assert "input is [2, 3, 4]" in failure(network_file(tmp_path, pictures, []), np.ones((5, 9, 3, 4, 2)))


@pytest.mark.parametrize("ruined", ["n1", "n3", "cells"])
def test_the_layer_that_rounding_harms_is_named_on_any_threads(tmp_path, ruined):
    layers = [
        linear(normal(30, 3) + 0.2),
        IF,
        linear(normal(20, 30) + 0.03),
        IF,
        linear(normal(3, 20) + 0.03),
    ]
    path, options = (
        chain(tmp_path, (3,), *layers),
        (*PLAIN, "--weight-bits", 12, "--population-bits", f"{ruined}=3"),
    )
    results = [evaluate(path, X, *options, "-j", threads, y=Y) for threads in (1, 5)]
    assert results[0]["worst_layer"] == ruined
    assert repr(results[0]) == repr(results[1])
    text = synpack("eval", path, tmp_path / "data.npz", *options).stdout
    assert (
        f"{results[0]['accuracy']:.2%} on the chip and {results[0]['unrounded_accuracy']:.2%} unrounded"
        in text
    )
    assert f'They part most at "{ruined}"' in text
    assert "agreement" not in evaluate(path, X, *options, "--chip-only")


@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_the_unrounded_network_is_the_chips_where_nothing_is_rounded(tmp_path, seed, channels_first):
    rng = np.random.default_rng(seed)

    def projection(source, target, kind, *shape, **fields):
        weights, delays = rng.integers(-30, 50, shape) / 4, rng.integers(0, 4, shape) * (seed % 2)
        return {
            "from": source,
            "to": target,
            "type": kind,
            "weights": weights.tolist(),
            "delays": delays.tolist(),
            **fields,
        }

    def grid(name, *shape, **fields):
        shape = shape[-1:] + shape[:-1] if channels_first else shape
        return {"name": name, "shape": shape, "channels_first": channels_first, **fields}

    neuron = {"threshold": 20, "reset": ["hard", "soft"][seed // 2], "refractory": 1 + seed % 3}
    populations = [
        grid("in", 7, 6, 2, host=True),
        grid("a", 3, 3, 4, neuron=neuron, bias=64),
        {"name": "b", "size": 9, "neuron": neuron},
    ]
    edges = {"pre": rng.integers(0, 36, 50).tolist(), "post": rng.integers(0, 9, 50).tolist()}
    projections = [
        projection("in", "a", "conv", 3, 2, 1, 4, stride=2, dilation=[2, 3], padding=1, groups=2),
        projection("a", "b", "dense", 36, 9),
        projection("a", "b", "sparse", 50, **edges),
        projection("b", "b", "one_to_one", 9),
    ]
    x = rng.random((6, 30, 84)) < 0.2
    result = evaluate(network_file(tmp_path, populations, projections), x, "--quantise", "--weight-bits", 10)
    assert (
        result["outputs"].sum() > 100 and result["outputs"].tolist() == result["unrounded_outputs"].tolist()
    )
    assert [layer["deviation"] for layer in result["layers"]] == [0, 0]


@pytest.mark.parametrize("seed", range(40))
def test_wide_kernels_after_pools_are_the_chips_too(tmp_path, seed):
    rng = np.random.default_rng(seed)
    channels, sizes = [2, *rng.choice([3, 9, 16, 40, 70], 2).tolist()], [rng.integers(9, 14, 2)]
    projections, first = [], bool(seed % 2)
    for layer in 0, 1:
        window, taps, stride = rng.integers(1, [[2 + 2 * layer], [4], [3]], (3, 2))
        dilation = np.where(window == 1, rng.integers(1, 3, 2), 1)
        padding = window * rng.integers(0, 2, 2) + (window * taps * dilation > sizes[-1]) * window * taps
        groups = channels[layer] if seed % 8 == 7 and channels[layer] == channels[layer + 1] else 1
        weights = rng.integers(-7, 9, (*taps, channels[layer] // groups, channels[layer + 1])) / 4
        fields = {"stride": stride * window, "dilation": dilation, "padding": padding}
        fields["weights"] = weights.repeat(window[0], 0).repeat(window[1], 1)
        ends = {"from": "abc"[layer], "to": "abc"[layer + 1], "type": "conv", "groups": groups}
        projections.append(ends | {key: value.tolist() for key, value in fields.items()})
        sizes.append((sizes[-1] + 2 * padding - (taps * window - 1) * dilation - 1) // (stride * window) + 1)
    populations = [
        {"name": name, "shape": [c, *s.tolist()] if first else [*s.tolist(), c], "channels_first": first}
        | ({"host": True} if name == "a" else {"neuron": {"threshold": 3, "reset": "soft"}})
        for name, c, s in zip("abc", channels, sizes, strict=True)
    ]
    if seed % 3 == 0:
        weights = rng.integers(-3, 5, (channels[2] * sizes[2].prod(), 5)) / 4
        populations.append({"name": "d", "size": 5, "neuron": {"threshold": 9}})
        projections.append({"from": "c", "to": "d", "type": "dense", "weights": weights.tolist()})
    x = rng.random((2, 10, 2 * sizes[0].prod())) < [[[0.03]], [[0.5]]]
    result = evaluate(network_file(tmp_path, populations, projections), x, "--quantise", "--weight-bits", 5)
    assert result["outputs"].any() and result["outputs"].tolist() == result["unrounded_outputs"].tolist()
    assert not any(layer["deviation"] for layer in result["layers"])


def test_the_unrounded_network_has_the_files_own_weights(tmp_path):
    weights, pre, kernel = np.array([0.7, -0.62, 0.33, -0.2, 0.06, 0.07]), [2, 0, 1, 0, 2, 1], np.array(0.3)
    readout = {"name": "out", "shape": [1, 3, 1], "neuron": {"threshold": 0.35, "voltage_decay": 4096}}
    populations = [{"name": "in", "shape": [1, 3, 1], "host": True}, readout]
    sparse = {
        "from": "in",
        "to": "out",
        "type": "sparse",
        "pre": pre,
        "post": [0, 0, 1, 1, 2, 2],
        "weights": weights.tolist(),
    }
    shared = {"from": "in", "to": "out", "type": "one_to_one", "weights": kernel.item()}
    drive = (X[:, :, pre] * weights).reshape(40, 10, 3, 2).sum(3) + X * kernel.item()
    result = evaluate(
        network_file(tmp_path, populations, [sparse, shared]), X, "--quantise", "--weight-bits", 3
    )
    assert (
        result["unrounded_outputs"].tolist() == (drive > 0.35).sum(1).tolist() != result["outputs"].tolist()
    )


@pytest.mark.parametrize("size", [1, 20, 70])
def test_a_wrap_stops_an_evaluation_unless_it_is_wanted(tmp_path, size):
    populations = [{"name": "in", "size": 300, "host": True}, {"name": "out", "size": size}]
    path = network_file(
        tmp_path, populations, [{"from": "in", "to": "out", "type": "dense", "weights": -127}]
    )
    x = np.zeros((9, 4, 300))
    x[5:, 2] = 1
    assert "sample 5, step 3, neuron out[0]: its input wraps" in failure(path, x)
    result = evaluate(path, x, "--wrap")
    assert (result["wraps"], result["outputs"].tolist()) == (4 * size, [[0] * size] * 5 + [[1] * size] * 4)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_read_out_that_saturates_stops_an_evaluation(tmp_path, sign):
    path = chain(tmp_path, (50,), linear(np.full((1, 50), sign * 0.1)), neuron={"type": "I", "r": 1.0})
    assert "the read-out's voltage outgrows" in failure(path, np.ones((1, 40, 50)), *PLAIN)
    result = evaluate(path, np.ones((1, 40, 50)), *PLAIN, "--population-bits", "cells=4")
    assert result["outputs"].item() == pytest.approx(sign * 5 * 40 * 41 / 2, 1e-4)


def test_real_values_get_room_or_are_harmless_or_stop_the_evaluation(tmp_path):
    path = chain(
        tmp_path, (3,), linear(normal(4, 3)), neuron=CUBA | {"tau_mem": 2.0, "tau_syn": 20.0, "w_in": 20.0}
    )
    x, image = normal(40, 30, 3) * 100, tmp_path / "net.spk"
    result = evaluate(path, x, *PLAIN)
    assert deviation(result["outputs"], result["unrounded_outputs"]) < 0.01
    synpack("map", path, "-o", image, *PLAIN)
    assert "past the largest bias, and --calibrate" in failure(path, x, *PLAIN, "--image", image)
    held = evaluate(path, x[:, 0], *PLAIN, "--image", image, "--steps", 30)
    assert deviation(held["outputs"], held["unrounded_outputs"]) < 0.01
    np.save(tmp_path / "x.npy", x)
    synpack("map", path, "-o", image, *PLAIN, "--calibrate", tmp_path / "x.npy")
    again = evaluate(path, x, *PLAIN, "--image", image, "--calibrate", tmp_path / "x.npy")
    assert again["outputs"].tolist() == result["outputs"].tolist()
