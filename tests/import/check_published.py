"""The published networks in $SHARED/data, which the project does not carry.

SYNPACK=build/synpack SHARED=../shared /usr/bin/python3 -m pytest tests/import/check_published.py
"""

import csv
import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from imported import Array, Imported, convolve, refusal, rows, sum_pool
from program import synpack

SHARED = Path(os.environ["SHARED"])
DATA = SHARED / "data"
NETWORKS = sorted(
    str(path.relative_to(DATA))
    for folder in ("nir", "netx", "keras", "connectome")
    for path in (DATA / folder).iterdir()
)
NORSE = ["--framework", "norse", "--dt", "1e-4", "--reset", "hard"]
OPTIONS = {
    "nir/braille_noDelay_bias_zero.nir": ["--reset", "hard"],
    "nir/braille_noDelay_noBias_subtract.nir": ["--reset", "soft"],
    "nir/cnn_sinabs.nir": ["--framework", "sinabs", "--reset", "soft"],
    "nir/lif_norse.nir": NORSE,
    "nir/lif_rockpool.nir": ["--framework", "rockpool"],
    "nir/lif_scalar_params.nir": NORSE,
    "nir/two_lif_neurons.nir": ["--framework", "nir", "--dt", "1e-4"],
}
REFUSED = {
    "nir/braille_noDelay_bias_zero_subgraph.nir": 'the node "lif1.lif" does not exist',
    "nir/nirviz_srnn.nir": "a time constant must be positive",
    "netx/pilotnet_sdnn.net": "SDNN neurons send graded spikes",
}


def replay(
    folder: Path, name: str, source: str, spikes: Array, steps: int, target: str, *options: str
) -> Array:
    """Maps a network and runs it. Spikes go in and come out as rows of step, neuron."""
    image, given, recorded = folder / "net.spk", folder / "in.csv", folder / "out.csv"
    synpack("map", DATA / name, "-o", image, *options)
    given.write_text("step,population,neuron\n" + "".join(f"{t},{source},{n}\n" for t, n in spikes))
    synpack("run", image, "--steps", steps, "--input", given, "--record", target, "-o", recorded)
    with recorded.open() as file:
        return np.array([(int(row["step"]), int(row["neuron"])) for row in csv.DictReader(file)]).reshape(
            -1, 2
        )


@pytest.mark.parametrize("name", NETWORKS)
def test_every_file_maps_exactly_or_is_explained(tmp_path: Path, name: str) -> None:
    path, plain, image, again = DATA / name, tmp_path / "net.json", tmp_path / "a.spk", tmp_path / "b.spk"
    if name in REFUSED:
        assert REFUSED[name] in refusal(path, "--framework", "nir", "--dt", "1e-4", output=plain)
        return
    options = OPTIONS.get(name, [])
    if options:
        assert options[0] in refusal(path, output=plain)
    synpack("map", path, "-o", image, *options)
    synpack("verify", path, image, *options)
    synpack("convert", path, "-o", plain, *options)
    synpack("map", plain, "-o", again)
    assert image.read_bytes() == again.read_bytes()
    referee = [sys.executable, str(SHARED / "tools/referee.py"), str(plain), "-"]
    verdict = subprocess.run(
        referee, input=synpack("dump", image, "--json").stdout, capture_output=True, text=True
    )
    assert verdict.returncode == 0, verdict.stdout + verdict.stderr


def test_oxford_replays_its_spike_counts(tmp_path: Path) -> None:
    def events(name: str) -> Array:
        return np.asarray(np.rint(np.load(DATA / f"recordings/oxford_{name}.npy")[:, [2, 0]]), int)

    spikes = replay(tmp_path, "netx/oxford.net", "input", events("input"), 2000, "layer1")
    assert len(spikes) == 9632
    assert len(set(map(tuple, spikes)) & set(map(tuple, events("ground_truth")))) == 8398


def test_tiny_kernels_give_the_recorded_spikes(tmp_path: Path) -> None:
    """The recording lets a spike cross a layer within its step, and has no bias in step 0."""
    network = Imported(DATA / "netx/tiny.net", output=tmp_path / "net.json")
    spikes, *recorded = (
        rows(np.moveaxis(np.load(DATA / f"recordings/tiny_{name}.npy"), -1, 0))
        for name in ("input", "layer1", "output")
    )
    for n, expected in enumerate(recorded, 1):
        name = f"layer{n}"
        drive = 64 * spikes @ network.weights(f"layer{n - 1}", name)
        drive[1:] += 64 * network.bias(name)
        assert set(network.parameter(name, "current_decay")) == {4095}
        kept, voltage, spikes = 1 - network.parameter(name, "voltage_decay") / 4096, 0, np.zeros_like(drive)
        for step, added in enumerate(drive):
            voltage = np.trunc(voltage * kept) + added
            spikes[step] = voltage > 64 * network.parameter(name, "threshold")
            voltage *= 1 - spikes[step]
        np.testing.assert_array_equal(spikes, expected)


def test_lif_norse_spikes_one_synapse_after_its_recording(tmp_path: Path) -> None:
    given, _, recorded = np.loadtxt(DATA / "recordings/lif_norse.csv", delimiter=",").T
    spikes = replay(tmp_path, "nir/lif_norse.nir", "input", np.argwhere(given[:, None]), 1000, "1", *NORSE)
    assert spikes[:, 0].tolist() == (np.flatnonzero(recorded) + 1).tolist()


def simulate_chain(path: Path, x: Array, soft: bool) -> Array:
    """Runs nodes 0, 1, ... of a sinabs file in floats, with time as the batch. Gives each output's spikes."""
    with h5py.File(path) as file:
        for name in sorted(filter(str.isdigit, file["node/nodes"]), key=int):
            node = {key: value[()] for key, value in file["node/nodes"][name].items()}
            if node["type"] == b"Conv2d":
                x = convolve(x, node["weight"], node["stride"], node["padding"]) + node["bias"][:, None, None]
            elif node["type"] == b"SumPool2d":
                x = sum_pool(x, node["kernel_size"], node["stride"])
            elif node["type"] == b"Affine":
                x = rows(x) @ node["weight"].T + node["bias"]
            elif node["type"] == b"IF":
                voltage = np.zeros(x.shape[1:])
                for step in x:
                    voltage += node["r"] * step
                    step[...] = voltage >= node["v_threshold"]
                    voltage -= step * (node["v_threshold"] if soft else voltage)
    return np.asarray(x.sum(0))


def count_both_ways(folder: Path, path: Path, seed: int, reset: str) -> tuple[Array, Array]:
    """The spikes of cnn_sinabs's outputs on random input: in floats, and on the chip."""
    steps, synapses = 300, 5
    x = np.random.default_rng(seed).random((steps, 2, 34, 34)) < 0.05
    spikes = replay(
        folder,
        str(path),
        "input",
        np.argwhere(rows(x)),
        steps + synapses,
        "12",
        "--framework",
        "sinabs",
        "--reset",
        reset,
    )
    return simulate_chain(path, x.astype(float), reset == "soft"), np.bincount(spikes[:, 1], minlength=10)


@pytest.mark.parametrize("reset", ["hard", "soft"])
@pytest.mark.parametrize("seed", range(3))
def test_cnn_sinabs_ranks_its_outputs_as_floats_do(tmp_path: Path, seed: int, reset: str) -> None:
    """The network is chaotic: moving its float weights by 1e-4 already moves each count by about its square
    root. So only counts that lie further apart than that have an order."""
    expected, counts = count_both_ways(tmp_path, DATA / "nir/cnn_sinabs.nir", seed, reset)
    ahead = expected[:, None] - expected > 2 * np.sqrt(expected[:, None] + expected)
    assert ahead.sum() >= 9
    assert (counts[:, None] > counts)[ahead].all()


@pytest.mark.parametrize("reset", ["hard", "soft"])
def test_cnn_sinabs_equals_floats_once_its_weights_need_no_rounding(tmp_path: Path, reset: str) -> None:
    path = tmp_path / "rounded.nir"
    path.write_bytes((DATA / "nir/cnn_sinabs.nir").read_bytes())
    with h5py.File(path, "a") as file:
        for node in file["node/nodes"].values():
            if "weight" in node:
                node["weight"][...] = np.rint(node["weight"][()] * 64) / 64
    expected, counts = count_both_ways(tmp_path, path, 0, reset)
    assert expected.sum() > 50
    np.testing.assert_array_equal(counts, expected)
