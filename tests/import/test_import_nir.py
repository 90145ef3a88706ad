"""NIR files, against the same graphs worked out with NumPy."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from imported import Imported, Tree, basis, convolve, refusal, rows, sum_pool, write
from nir_files import CUBA, IF, LIF, chain, conv, delay, graph, linear, normal, pool, port

PLAIN = ("--framework", "nir", "--dt", "1")
BITS = ("--weight-bits", "14")
FINE = (*PLAIN, *BITS)


@pytest.mark.parametrize("seed", range(24))
def test_any_path_of_kernels_is_one_exact_projection(tmp_path: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    shape = (4, *rng.integers(9, 13, 2))
    x, offset, path = basis(*shape), np.zeros((1, *shape)), []
    for _ in range(2):
        size, stride, padding = rng.integers(1, 3, 2) + [0, 1], rng.integers(1, 3, 2), rng.integers(0, 2, 2)
        if rng.random() < 0.4:
            path.append(pool(size, stride, padding, "AvgPool2d"))
            x, offset = (sum_pool(v, size, stride, padding) / size.prod() for v in (x, offset))
        else:
            groups, dilation = int(rng.choice([1, 2, 4])), np.array([rng.integers(1, 3), 1])
            weight, bias = rng.normal(0, 0.5, (4, 4 // groups, *size)), rng.normal(0, 0.1, 4)
            path.append(
                conv(weight, stride=stride, padding=padding, dilation=dilation, groups=groups, bias=bias)
            )
            x, offset = (convolve(v, weight, stride, padding, dilation, groups) for v in (x, offset))
            offset = offset + bias[:, None, None]
    network = Imported(chain(tmp_path, shape, *path), *FINE)
    assert len(network.types("cells")) == 1
    network.check("in", "cells", x, offset)


@pytest.mark.parametrize(("size", "kind"), [(8, "conv"), (7, "sparse")])
def test_pool_before_a_padded_convolution_stays_a_kernel_unless_it_crops(
    tmp_path: Path, size: int, kind: str
) -> None:
    weight = normal(3, 2, 3, 3)
    network = Imported(chain(tmp_path, (1, 2, size, size), pool(2, 2), conv(weight, padding="same")), *FINE)
    assert network.types("cells") == [kind]
    assert ("one by one" in network.notes) == (kind == "sparse")
    network.check("in", "cells", convolve(sum_pool(basis(2, size, size), 2), weight, padding=1))


def test_conv1d_runs_along_the_last_axis(tmp_path: Path) -> None:
    weight = normal(3, 2, 4)
    network = Imported(chain(tmp_path, (1, 2, 9), conv(weight, stride=2, padding=1, dilation=2)), *FINE)
    assert network.types("cells") == ["conv"]
    network.check("in", "cells", convolve(basis(2, 1, 9), weight[:, :, None], (1, 2), (0, 1), (1, 2)))


@pytest.mark.parametrize(
    ("shape", "node", "kept"),
    [
        ((8, 5), linear(normal(2, 5)), [5]),
        ((2, 3), linear(normal(2, 6)), [2, 3]),
        ((8, 1, 2, 2), pool(2, 2), [1, 2, 2]),
    ],
)
def test_a_batch_axis_is_left_out(tmp_path: Path, shape: Any, node: Tree, kept: list[int]) -> None:
    network = Imported(chain(tmp_path, shape, node), *PLAIN)
    assert network.shape("in") == kept
    assert ("batch" in network.notes) == (len(kept) < len(shape))


def test_dense_nodes_join_kernels_on_either_side(tmp_path: Path) -> None:
    before, kernel, gains, after = normal(32, 5), normal(2, 2, 2, 2), normal(2, 3, 3), normal(1, 3, 18)
    path = (
        linear(before),
        conv(kernel, input_shape=[4, 4], padding="valid"),
        {"type": "Scale", "scale": gains},
    )
    flatten = {"type": "Flatten", "start_dim": 0, "end_dim": -1}
    network = Imported(chain(tmp_path, (5,), *path, flatten, linear(after, normal(3))), *FINE)
    assert network.types("cells") == ["dense"]
    network.check(
        "in", "cells", rows(convolve(before.T.reshape(5, 2, 4, 4), kernel) * gains) @ after[0].T, normal(3)
    )


def test_subgraphs_branches_and_loops_keep_their_names(tmp_path: Path) -> None:
    into, back = normal(3, 3), normal(1, 3, 3)[0]
    inner = graph(
        {"input": port("Input", 3), "zelle é": IF, "back": linear(back), "output": port("Output", 3)},
        [("input", "zelle é"), ("zelle é", "back"), ("back", "zelle é"), ("zelle é", "output")],
    )
    nodes = {"in": port("Input", 3), "fc": linear(into), "rnn": inner, "end": IF, "spare": linear(into)}
    edges = [("in", "fc"), ("fc", "rnn"), ("in", "rnn.input"), ("rnn", "end")]
    network = Imported(write(tmp_path, {"node": graph(nodes, edges)}), *FINE)
    assert list(network.populations) == ["in", "rnn.zelle é", "end"]
    network.check("in", "rnn.zelle é", into.T + np.eye(3))
    network.check("rnn.zelle é", "rnn.zelle é", back.T)
    network.check("rnn.zelle é", "end", np.eye(3))
    assert '"spare" has no edges' in network.notes


def test_a_spare_node_beside_neurons_without_input_is_refused(tmp_path: Path) -> None:
    nodes = {"in": port("Input", 3), "fc": linear(normal(2, 3)), "cells": IF}
    assert 'node "fc" has no edges' in refusal(write(tmp_path, {"node": graph(nodes, [])}), *PLAIN)


def test_an_axis_that_a_later_node_mixes_is_never_dropped_as_a_batch(tmp_path: Path) -> None:
    path = linear(normal(2, 3)), {"type": "Flatten", "start_dim": 0, "end_dim": -1}, linear(normal(2, 8))
    assert "weight" in refusal(chain(tmp_path, (4, 3), *path), *PLAIN)


def test_a_time_step_that_rounds_every_decay_away_is_refused(tmp_path: Path) -> None:
    call = chain(tmp_path, (2,), neuron=LIF | {"r": 1e4}), "--framework", "nir", "--dt", "1e-6"
    assert "voltage_decay is at most 0.41" in refusal(*call)
    assert set(Imported(*call, "--decays", "32").parameter("cells", "voltage_decay")) == {0}


def test_neurons_without_input_have_their_own_size(tmp_path: Path) -> None:
    nodes = {"a": LIF, "z": LIF | {"v_leak": np.array([1.5, 3.0])}}
    network = Imported(write(tmp_path, {"node": graph(nodes, [("z", "a")])}), "--dt", "0.001")
    assert network.size("a") == 2
    network.check("a", "z", np.zeros((2, 2)), [0.15, 0.3])


def test_delays_add_along_a_path_also_through_a_later_mix(tmp_path: Path) -> None:
    first, second = normal(3, 2), normal(4, 3)
    before, between, after = np.array([0, 1]), np.array([2, 0, 2]), np.array([0, 0, 1, 3])
    path = delay(before / 2), linear(first), delay(between / 2), linear(second), delay(after / 2), delay(0.6)
    call = chain(tmp_path, (2,), *path, neuron=IF | {"r": 2}), "--framework", "nir", "--dt", "0.5", *BITS
    assert "0.6 is 1.2 steps of 0.5" in refusal(*call)
    network = Imported(*call, "--quantise")
    steps = before[:, None, None] + between[:, None] + after + 1
    for step in range(8):
        network.check("in", "cells", (first.T[:, :, None] * second.T * (steps == step)).sum(1), delay=step)
    assert "by up to 0.2 of a step" in network.notes


@pytest.mark.parametrize(("shape", "kind"), [((2, 1, 1), "conv"), ((2, 3, 3), "sparse")])
def test_delays_by_channel_keep_a_kernel(tmp_path: Path, shape: Any, kind: str) -> None:
    weight, before, after = normal(4, 1, 2, 2), np.arange(np.prod(shape)).reshape(shape) % 2, np.arange(4) % 3
    network = Imported(chain(tmp_path, (2, 3, 3), delay(before), conv(weight, groups=2), delay(after)), *FINE)
    assert network.types("cells") == [kind]
    steps = np.broadcast_to(before, (2, 3, 3)).reshape(-1, 1) + np.repeat(after, 4)
    for step in range(4):
        network.check(
            "in", "cells", rows(convolve(basis(2, 3, 3), weight, groups=2)) * (steps == step), delay=step
        )


def test_cuba_neurons_share_one_threshold_whatever_their_own(tmp_path: Path) -> None:
    weight, bias = normal(12, 3), normal(12)
    threshold, leak, reset, tau = np.linspace(0.1, 0.3, 12), 0.02, -0.05, np.linspace(0.01, 0.02, 12)
    cells = CUBA | {"v_threshold": threshold, "v_leak": leak, "v_reset": reset, "tau_mem": tau, "w_in": 3.0}
    network = Imported(chain(tmp_path, (3,), linear(weight, bias), neuron=cells), "--dt", "0.001", *BITS)
    share, unit = 0.001 / tau, threshold - reset
    network.check("in", "cells", weight.T * share * 6 / 4 / unit, share * (6 * bias + leak - reset) / unit)
    assert len(set(network.parameter("cells", "threshold"))) == 1
    assert set(network.parameter("cells", "current_decay")) == {1023}
    assert network.parameter("cells", "voltage_decay").tolist() == np.rint(4096 * share).tolist()
    assert "v_reset is 0" in network.notes


@pytest.mark.parametrize(("levels", "kind"), [(2, "conv"), (9, "sparse")])
def test_thresholds_within_a_channel_keep_a_kernel_if_a_core_holds_them(
    tmp_path: Path, levels: int, kind: str
) -> None:
    weight, threshold = normal(1, 1, 2, 2), 1.0 + np.arange(9).reshape(1, 3, 3) % levels
    network = Imported(
        chain(tmp_path, (1, 4, 4), conv(weight), neuron=IF | {"v_threshold": threshold}), *PLAIN
    )
    assert network.types("cells") == [kind]
    network.check("in", "cells", convolve(basis(1, 4, 4), weight) / threshold)


def test_a_time_step_that_would_round_the_weights_away_is_refused(tmp_path: Path) -> None:
    path = chain(tmp_path, (2,), linear(normal(2, 2)), neuron=IF)
    assert "time step (--dt)" in refusal(path, "--framework", "nir", "--dt", "1e-9")


def test_a_threshold_node_forgets_its_input_and_may_be_negative(tmp_path: Path) -> None:
    cells = {"type": "Threshold", "threshold": np.array([0.5, -0.25])}
    network = Imported(chain(tmp_path, (1,), linear(np.ones((2, 1))), neuron=cells), "--reset", "soft")
    unit = network.weights("in", "cells")[0]
    assert ((network.parameter("cells", "threshold") - network.bias("cells")) / unit).tolist() == [0.5, -0.25]
    assert network.populations["cells"]["neuron"]["voltage_decay"] == 4096
    assert network.populations["cells"]["neuron"]["reset"] == "hard"


@pytest.mark.parametrize(
    ("last", "name", "decay"),
    [
        ({"type": "I", "r": 1.0}, "cells", 0),
        (LIF | {"type": "LI"}, "cells", 410),
        (linear(normal(2, 2)), "out", 4096),
    ],
)
def test_what_never_spikes_is_a_read_out(tmp_path: Path, last: Tree, name: str, decay: int) -> None:
    network = Imported(chain(tmp_path, (2,), neuron=last), "--dt", "0.001")
    assert network.populations[name]["neuron"]["threshold"] == 131071
    assert network.populations[name]["neuron"]["voltage_decay"] == decay
    assert abs(network.weights("in", name)).max() == 127
    assert "read-out" in network.notes


def test_an_input_shape_replaces_the_files(tmp_path: Path) -> None:
    network = Imported(chain(tmp_path, (2, 4, 4), pool(2, 2)), *PLAIN, "--input-shape", "2,6,4")
    assert network.shape("cells") == [2, 3, 2]


@pytest.mark.parametrize(
    ("neuron", "options", "words"),
    [
        (LIF | {"r": 100.02}, "", "give it with --dt"),
        (LIF | {"tau": -1.0}, "--dt 1", 'node "cells": tau: -1 is negative'),
        (LIF | {"tau": 0.0}, "", "tau: is zero"),
        (LIF | {"r": np.inf}, "--dt 0.001", "r or w_in is infinite"),
        (LIF, "--dt 0.02", 'node "cells": tau: 0.01 is shorter than the time step'),
        (CUBA, "--dt 1e-7", "tau_syn: 0.004 is 40000 steps"),
        (IF | {"v_reset": 2.0}, "--dt 1", "v_reset: 2 is above the threshold"),
        (IF | {"v_reset": 0.5}, "--dt 1 --reset soft", "contradicts --reset soft"),
        (IF | {"r": np.ones(3)}, "--dt 1", "r: has shape [3], but needs one value"),
        ({"type": "IF", "r": 1.0}, "", 'node "cells": v_threshold: is missing'),
        ({"type": "Izhikevich\n"}, "", 'node "cells": type "Izhikevich\\x0a" is not supported'),
    ],
)
def test_a_neuron_that_the_chip_lacks_is_named(
    tmp_path: Path, neuron: Tree, options: str, words: str
) -> None:
    assert words in refusal(chain(tmp_path, (2,), neuron=neuron), "--framework", "nir", *options.split())


@pytest.mark.parametrize(
    ("shape", "node", "words"),
    [
        ((2,), linear(np.ones((2, 3))), "weight: has shape [2, 3], but an input of shape [2] needs [2, 2]"),
        ((2,), linear(np.ones(2)), "needs [out, in]"),
        ((2,), delay(63), "63 steps"),
        ((2,), delay(-1), "negative"),
        ((2,), pool(2, 2), "lacks the axes"),
        ((2,), {"type": "I", "r": 1.0}, 'node "cells": takes the graded output of the I node "n0"'),
        ((2, 4, 4), conv(np.ones((2, 3, 1, 1))), "takes 3 channels"),
        ((2, 4, 4), conv(np.ones((3, 1, 1, 1)), groups=2), "groups: 2 must divide"),
        ((2, 4, 4), conv(np.ones((2, 2, 5, 1))), "spans a height of 5"),
        ((2, 4, 4), conv(np.ones((2, 2, 1, 1)), stride=0), "stride: 0 is not a whole number from 1"),
        ((2, 4, 4), conv(np.ones((2, 2, 1, 1)), stride=[1, 1, 1]), "stride: has 3 values"),
        ((2, 4, 4), conv(np.ones((2, 2, 1, 1)), padding="wrap"), 'padding: "wrap"'),
        ((2, 4, 4), conv(np.ones((2, 2, 1, 1)), padding=10**6), "must hold 1 to"),
        ((10**6, 10**6), delay(1), 'node "in": shape [1000000, 1000000] must hold 1 to'),
    ],
)
def test_a_node_that_does_not_suit_its_input_is_named(
    tmp_path: Path, shape: Any, node: Tree, words: str
) -> None:
    assert words in refusal(chain(tmp_path, shape, node), *PLAIN)


@pytest.mark.parametrize(
    ("edges", "words"),
    [
        ("in>gone", 'the node "gone" does not exist'),
        ("in>cells in>cells", "is listed twice"),
        ("cells>in", "nothing can lead into an Input"),
        ("a>cells", 'node "a": no edge leads into it'),
        ("in>a a>b b>a", "loop that passes no neuron"),
        ("in>a in>cells a>cells", "which do not add"),
        ("in>empty", 'subgraph "empty" has 0 Input nodes'),
    ],
)
def test_a_faulty_graph_is_explained(tmp_path: Path, edges: str, words: str) -> None:
    nodes = {
        "in": port("Input", 2),
        "a": linear(np.ones((3, 2))),
        "b": delay(1),
        "cells": IF,
        "empty": graph({}, []),
    }
    assert words in refusal(
        write(tmp_path, {"node": graph(nodes, [e.split(">") for e in edges.split()])}), *PLAIN
    )


def test_paths_that_double_at_every_node_are_refused(tmp_path: Path) -> None:
    nodes, edges = {"n0": port("Input", 2)}, []
    for i in range(40):
        nodes |= {f"side{i}": delay(0), f"n{i + 1}": delay(0)}
        edges += [(f"n{i}", f"side{i}"), (f"side{i}", f"n{i + 1}"), (f"n{i}", f"n{i + 1}")]
    assert "over 1024 paths" in refusal(write(tmp_path, {"node": graph(nodes, edges)}), "--dt", "1")
