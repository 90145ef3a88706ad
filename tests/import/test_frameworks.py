"""Each framework's neurons, stepped with NumPy, against the file that its exporter writes for them."""

import csv
from dataclasses import dataclass, field

import numpy as np
import pytest
from imported import Imported, convolve, deviation, evaluate, refusal, rows, sum_pool, write
from nir_files import CUBA, IF, LIF, chain, conv, delay, graph, linear, normal, pool, port
from program import synpack

BITS = ("--weight-bits", "11")
SINGLE = "--single-spikes"
X = np.random.default_rng(0).random((30, 16, 8)) < 0.4


@dataclass
class Cells:
    """A layer as its framework steps it, and the node that stands for it."""

    node: dict
    options: str
    beta: object = 1
    alpha: float = 0
    gain: float = 1
    reset: str = "zero"  # or "rest", or a subtraction "before" or "after" the decay; "none" is a read-out
    leak: float = 0
    v_reset: float = 0
    start: float = 0
    late: bool = False
    input_name: str = field(default="input")

    def __call__(self, drive, recurrent=None):
        current, fired = np.zeros((2, *drive[:, 0].shape))
        voltage, out = current + self.start, np.zeros(drive.shape)
        for step in range(drive.shape[1]):
            current = self.alpha * current + self.gain * drive[:, step]
            current += 0 if recurrent is None else self.gain * fired @ recurrent.T
            voltage = self.beta * (voltage - fired * (self.reset == "before")) + current + self.leak
            voltage -= fired * {"after": 1, "rest": voltage}.get(self.reset, 0)
            before, fired = fired, (voltage > 1) * float(self.reset != "none")
            out[:, step] = voltage if self.reset == "none" else before if self.late else fired
            if self.reset in ("zero", "rest"):
                voltage = np.where(fired, self.v_reset, voltage)
        return out


def snntorch(beta, alpha=None):
    with np.errstate(divide="ignore"):
        r = 1 / (1 - np.asarray(beta, float))
    if alpha is None:
        return LIF | {"tau": 1e-4 * r, "r": r}
    return CUBA | {"tau_mem": 1e-4 * r, "r": r, "tau_syn": 1e-4 / (1 - alpha), "w_in": 1 / (1 - alpha)}


LEARNT = np.array([-0.2, 0.5, 0.9, 1, 1.1, 0.75])
KEPT, ROCKPOOL_R = np.exp(-0.25), 4 * np.exp(-0.25)
NORSE, JELLY = {"input_name": "input_tensor"}, {"input_name": "input_1"}
LI = {"type": "LI", "tau": 4.0, "r": 1.0, "v_leak": 0.0}
CASES = {
    "snntorch learnt": Cells(snntorch(LEARNT), "snntorch --reset soft", LEARNT.clip(0, 1), reset="after"),
    "snntorch zero": Cells(snntorch(0.9), "snntorch --reset hard", 0.9),
    "snntorch synaptic": Cells(snntorch(0.9, 0.5), "snntorch --reset soft", 0.9, 0.5, reset="after"),
    "snntorch synaptic zero": Cells(snntorch(0.9, 0.5), "snntorch --reset hard", 0.9, 0.5, reset="rest"),
    "norse iaf": Cells(IF, "norse --dt 0.001", **NORSE),
    "norse lif": Cells(
        CUBA | {"tau_mem": 0.002, "r": 1.0, "v_leak": 0.6, "v_reset": -0.2},
        "norse --dt 0.001", 0.5, 0.75, 0.5, leak=0.3, v_reset=-0.2, start=0.6, **NORSE),
    "norse box": Cells(
        LIF | {"tau": 0.00125, "r": 1.0}, "norse --dt 0.001 --reset soft", 0.2, 0, 0.8, "before", **NORSE),
    "sinabs iaf": Cells(IF, "sinabs --reset soft", reset="before"),
    "sinabs lif": Cells(
        LIF | {"tau": 0.5, "r": 1.0}, "sinabs --reset soft", np.exp(-2), 0, 1 - np.exp(-2), "before"),
    "sinabs leak": Cells(LI, "sinabs", KEPT, reset="none"),
    "rockpool lif": Cells(
        CUBA | {"tau_mem": 0.004, "tau_syn": 0.002, "r": ROCKPOOL_R},
        "rockpool", KEPT, np.exp(-0.5), np.exp(-0.5), "before"),
    "rockpool neuron": Cells(LIF | {"tau": 0.004, "r": ROCKPOOL_R}, "rockpool", KEPT, reset="before"),
    "rockpool synapse": Cells(LI | {"tau": 0.004, "r": ROCKPOOL_R}, "rockpool", KEPT, 0, KEPT, "none"),
    "spikingjelly if": Cells(IF | {"r": 1e4}, "spikingjelly --reset hard", **JELLY),
    "spikingjelly lif": Cells(
        LIF | {"tau": 4e-4, "r": 4.0}, "spikingjelly --reset soft", 0.75, reset="before", **JELLY),
    "spyx if": Cells(IF, "spyx", reset="after", late=True),
    "spyx lif": Cells(LIF | {"tau": 4.0, "r": 0.75}, "spyx", 0.75, reset="after", late=True),
    "spyx cuba": Cells(
        CUBA | {"tau_mem": 4.0, "tau_syn": 2.0, "r": 0.75}, "spyx", 0.75, 0.5, reset="before", late=True),
    "nir": Cells(CUBA | {"r": 20.0}, "nir --dt 0.001", 0.9, 0.75, 0.5, input_name="in"),
    "nir shifted": Cells(
        LIF | {"r": 10.0, "v_reset": -0.7}, "nir --dt 0.001", 0.9, v_reset=-0.7, input_name="in"),
    "spikingjelly shifted": Cells(
        IF | {"r": 1e4, "v_reset": -0.7}, "spikingjelly --reset hard", v_reset=-0.7, start=-0.7, **JELLY),
}  # fmt: skip


def file_of(folder, cells, nodes, shape=(8,)):
    nodes = {cells.input_name: port("Input", *shape), **nodes, "output": port("Output", 1)}
    return write(folder, {"node": graph(nodes, zip(nodes, list(nodes)[1:], strict=False))})


def told(cells):
    return ("--framework", *cells.options.split(), *BITS)


def check(result, expected):
    assert deviation(result["unrounded_outputs"], expected.sum(1)) < 1e-3
    assert deviation(result["outputs"], expected.sum(1)) < 0.02


def layers(folder, cells):
    """Two of them, or a read-out alone. Gives the file, and what it computes."""
    first, second, biases = 2 * normal(6, 8) + 0.1, 2 * normal(6, 6) + 0.2, normal(2, 6)
    nodes = {"a": linear(first, biases[0]), "hidden": cells.node}
    if cells.reset == "none":
        return file_of(folder, cells, nodes), lambda x: cells(x @ first.T + biases[0])
    nodes |= {"b": linear(second, biases[1]), "cells": cells.node}
    return file_of(folder, cells, nodes), lambda x: cells(
        cells(x @ first.T + biases[0]) @ second.T + biases[1]
    )


@pytest.mark.parametrize("case", CASES)
def test_spikes_and_real_values_give_what_the_framework_gave(tmp_path, case):
    path, compute = layers(tmp_path, CASES[case])
    check(evaluate(path, X, *told(CASES[case]), SINGLE), compute(X))
    values = X * normal(*X.shape) * 5
    check(evaluate(path, values, *told(CASES[case]), SINGLE), compute(values))
    held = np.repeat(values[:, :1], 9, 1)
    check(evaluate(path, values[:, 0], "--steps", 9, *told(CASES[case]), SINGLE), compute(held))


@pytest.mark.parametrize("case", CASES)
def test_told_nothing_a_file_is_read_rightly_or_refused_with_the_option(tmp_path, case):
    cells = CASES[case]
    path, compute = layers(tmp_path, cells)
    words = cells.options.split()
    dt = words[1:3] if "--dt" in words else []
    if synpack("convert", path, "-o", tmp_path / "net.json", *dt, status=None).returncode == 0:
        check(evaluate(path, X, *dt, *BITS, SINGLE), compute(X))
    else:
        message = refusal(path, *dt)
        assert words[0] in message or message.endswith("most likely it needs --reset soft")


@pytest.mark.parametrize(
    ("case", "options", "words"),
    [
        (
            "snntorch zero",
            "",
            "how its neurons reset, which changes its spikes; most likely it needs --reset soft",
        ),
        ("snntorch zero", "--reset hard --dt 0.001", "for a step of 0.0001, not 0.001"),
        ("snntorch zero", "--framework norse", 'node "cells": norse writes no such LIF'),
        ("norse box", "", "needs --framework norse --reset hard --dt 0.001; it could also be from"),
        ("norse lif", "--framework norse", "most likely norse's usual --dt 0.001"),
        ("sinabs iaf", "", "needs --framework sinabs --reset soft"),
        ("rockpool lif", "--dt 0.002", "needs --framework rockpool"),
        ("rockpool lif", "--framework rockpool --reset hard", "have only the soft one"),
        ("spikingjelly if", "--dt 1e-4", "needs --framework spikingjelly --reset hard"),
        ("spyx cuba", "", "needs --framework spyx"),
    ],
)
def test_what_is_open_or_contradicted_is_named(tmp_path, case, options, words):
    assert words in refusal(layers(tmp_path, CASES[case])[0], *options.split())


def test_nothing_is_asked_that_makes_no_difference(tmp_path):
    cells = Cells(LIF | {"tau": 0.00125, "r": 1.0}, "", 0.2, 0, 0.8, input_name="x")
    path, compute = layers(tmp_path, cells)
    check(evaluate(path, X, "--dt", 0.001, "--reset", "hard", *BITS), compute(X))
    notes = Imported(layers(tmp_path, CASES["snntorch zero"])[0], "--reset", "hard").notes
    assert "inferred --framework snntorch" in notes and "inferred dt = 0.0001" in notes


@pytest.mark.parametrize(("framework", "spikes"), [("sinabs", 4), ("nir", 3)])
def test_a_voltage_that_just_reaches_the_threshold_fires_if_the_trainers_did(tmp_path, framework, spikes):
    path = chain(tmp_path, (1,), linear(np.array([[0.25]])))
    result = evaluate(path, np.ones((1, 16, 1)), "--framework", framework, "--dt", 1, "--reset", "soft")
    assert result["outputs"] == result["unrounded_outputs"] == spikes


@pytest.mark.parametrize(("reset", "on_chip"), [("soft", 3), ("hard", 2)])
def test_an_evaluation_shows_what_the_chips_single_spikes_cost(tmp_path, reset, on_chip):
    path, options = (
        chain(tmp_path, (1,), linear(np.array([[2.75]]))),
        ("--framework", "sinabs", "--reset", reset),
    )
    x = np.zeros((1, 12, 1))
    x[0, [0, 11]] = 1
    result = evaluate(path, x, *options)
    assert (result["outputs"], result["unrounded_outputs"], result["bursts"]) == (on_chip, on_chip + 2, True)
    assert SINGLE in synpack("eval", path, tmp_path / "data.npz", *options).stdout
    result = evaluate(path, x, *options, SINGLE)
    assert (result["unrounded_outputs"], result["bursts"]) == (on_chip, False)


@pytest.mark.parametrize("case", ["snntorch zero", "spyx lif"])
def test_recurrent_layers_keep_their_frameworks_habits(tmp_path, case):
    cells, into, back = CASES[case], 2 * normal(6, 8) + 0.1, normal(6, 6)
    nodes = {"input": port("Input", 6), "lif": cells.node, "w_rec": linear(back), "output": port("Output", 6)}
    edges = [
        ("input", "w_rec" if cells.late else "lif"),
        ("lif", "w_rec"),
        ("w_rec", "lif"),
        ("lif", "output"),
    ]
    path = file_of(tmp_path, cells, {"fc": linear(into), "rnn": graph(nodes, edges)})
    stepped = cells if cells.late else Cells({}, "", cells.beta, reset="rest")
    check(evaluate(path, X, *told(cells)), stepped(X @ into.T, back))


def test_spyx_has_its_channels_last_and_pads_a_pool_in_total(tmp_path):
    cells, kernel, weight = CASES["spyx if"], normal(3, 2, 2, 2) + 0.1, normal(4, 12) + 0.1
    flatten = {"type": "Flatten", "start_dim": 0, "end_dim": -1}
    nodes = {"c": conv(kernel), "a": IF, "p": pool(2, 2, [1, 0]), "f": flatten, "fc": linear(weight), "b": IF}
    x = np.random.default_rng(1).random((10, 12, 4, 5, 2)) < 0.3
    hidden = cells(convolve(x.reshape(-1, 4, 5, 2).transpose(0, 3, 1, 2), kernel).reshape(10, 12, -1))
    pooled = sum_pool(hidden.reshape(-1, 3, 3, 4), 2, padding=(0, 1, 0, 0)).transpose(0, 2, 3, 1)
    expected = cells(rows(pooled).reshape(10, 12, -1) @ weight.T)
    check(evaluate(file_of(tmp_path, cells, nodes, (2, 4, 5)), x, *told(cells)), expected)


def test_each_population_of_an_image_does_what_the_trainers_did_shifted_by_its_depth(tmp_path):
    """With weights on a grid, so that nothing is rounded, and biases that would fire a neuron at once."""
    cells, rng = Cells(IF, ""), np.random.default_rng(3)
    weights, biases = rng.integers(-12, 13, (4, 8, 8)) / 16, rng.integers(-8, 20, (4, 8)) / 16
    nodes, edges, trains = {"n0": port("Input", 8)}, [], [X[:1] * 1.0]
    for i in range(4):
        nodes |= {f"w{i}": linear(weights[i], biases[i]), f"n{i + 1}": IF}
        skips = [0, 1] if i == 3 else []
        edges += [(f"n{i}", f"w{i}"), (f"w{i}", f"n{i + 1}"), *((f"n{k}", f"n{i + 1}") for k in skips)]
        trains.append(cells(trains[i] @ weights[i].T + biases[i] + sum(trains[k] for k in skips)))
    path, image, given = (
        write(tmp_path, {"node": graph(nodes, edges)}),
        tmp_path / "a.spk",
        tmp_path / "in.csv",
    )
    given.write_text("step,population,neuron\n" + "".join(f"{t},n0,{n}\n" for t, n in np.argwhere(X[0])))
    synpack("map", path, "-o", image, "--framework", "nir", "--dt", 1)
    synpack("run", image, "--steps", 20, "-i", given, "-o", tmp_path / "out.csv")
    spikes = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    for depth, train in enumerate(trains):
        own = [
            [int(row["step"]) - depth, int(row["neuron"])]
            for row in spikes
            if row["population"] == f"n{depth}"
        ]
        assert [spike for spike in own if spike[0] < 16] == np.argwhere(train[0]).tolist()
        assert train.sum() > 20


def test_a_clock_takes_no_name_of_the_users(tmp_path):
    nodes = {"in": port("Input", 1), "w": linear(np.ones((1, 1)), [0.5]), "clock0": IF}
    path = write(tmp_path, {"node": graph(nodes, [("in", "w"), ("w", "clock0")])})
    assert list(Imported(path, "--framework", "nir", "--dt", "1").populations) == ["in", "clock0", "clock0_2"]


def test_timing_that_the_chip_cannot_keep_is_refused(tmp_path):
    nodes = {"in": port("Input", 2), "a": IF, "b": IF, "wait": delay(62)}
    path = write(tmp_path, {"node": graph(nodes, [("in", "a"), ("a", "b"), ("b", "a")])})
    assert '"b" to "a": it closes a loop' in refusal(path, "--framework", "norse", "--dt", "1")
    assert "closes a loop" in Imported(path, "--framework", "nir", "--dt", "1").notes
    path = write(tmp_path, {"node": graph(nodes, [("in", "a"), ("a", "b"), ("in", "wait"), ("wait", "b")])})
    assert "must wait for a longer path" in refusal(path, "--framework", "nir", "--dt", "1")
