#!/usr/bin/python3
"""Times `synpack run` beside Brian2's C++ standalone mode, and prints the ratio.

Both simulate the same networks with the same threads, and count spikes without writing them. Only the steps
are timed: not building, compiling or loading. The neurons have no leak and are driven by their biases, so
both tools do exact arithmetic and must count the same spikes. Needs Debian's python3-brian, and an
otherwise idle machine.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
THRESHOLD = 512
BIAS_EXP = 6  # puts a bias in the units of the weights
WALL_CLOCK = "[] { timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec * 1e-9; }()"


@dataclass
class Edges:
    """A projection for Brian2, with neurons numbered through all populations."""

    pre: Integers
    post: Integers
    weights: Integers | int
    delays: Integers | None = None


@dataclass
class Network:
    """One network, as a synpack document and as Brian2's edges."""

    name: str
    steps: int
    populations: list[dict[str, Any]] = field(default_factory=list)
    projections: list[dict[str, Any]] = field(default_factory=list)
    edges: list[Edges] = field(default_factory=list)

    def biases(self) -> Integers:
        return np.concatenate([population["bias"] for population in self.populations])

    def add(self, name: str, bias: Integers) -> Integers:
        """Adds a population in the shape of its biases, and returns its neurons' numbers."""
        first = sum(population["bias"].size for population in self.populations)
        self.populations.append(
            {
                "name": name,
                "shape": bias.shape,
                "neuron": {"threshold": THRESHOLD},
                "bias": bias.ravel(),
                "bias_exp": BIAS_EXP,
            }
        )
        return np.arange(first, first + bias.size, dtype=np.int64).reshape(bias.shape)


@dataclass
class Result:
    seconds: float
    spikes: int


def brunel(rng: np.random.Generator) -> Network:
    """3,200 excitatory and 800 inhibitory neurons, 10% connected, with delays of 1 to 6 steps."""
    network = Network("brunel", steps=10_000)
    cells = {name: network.add(name, rng.integers(30, 40, n)) for name, n in (("exc", 3200), ("inh", 800))}
    for source, weight in (("exc", 8), ("inh", -40)):
        for target in cells:
            pre, post = np.nonzero(rng.random((cells[source].size, cells[target].size)) < 0.1)
            delays = rng.integers(1, 7, pre.size)
            arrays = {"pre": pre, "post": post, "weights": weight, "delays": delays}
            network.projections.append({"from": source, "to": target, "type": "sparse", **arrays})
            network.edges.append(Edges(cells[source][pre], cells[target][post], weight, delays))
    return network


def unroll(source: Integers, target: Integers, kernel: Integers, stride: int) -> Edges:
    """The synapses of a 3 x 3 convolution with a padding of 1, by source."""
    padded = np.pad(source, ((1, 1), (1, 1), (0, 0)), constant_values=-1)
    y, x, tap_y, tap_x, channel_in, channel_out = np.indices((*target.shape[:2], *kernel.shape), sparse=True)
    pre, post, weights = np.broadcast_arrays(
        padded[y * stride + tap_y, x * stride + tap_x, channel_in], target[y, x, channel_out], kernel
    )
    real = (pre >= 0) & (weights != 0)
    order = np.argsort(pre[real], kind="stable")
    return Edges(pre[real][order], post[real][order], weights[real][order])


def convolutional(rng: np.random.Generator) -> Network:
    """Four 3 x 3 convolutions of 16 to 64 channels on 32 x 32 x 3."""
    network = Network("convolutional", steps=2_000)
    source = network.add("layer0", rng.integers(5, 45, (32, 32, 3)))
    for layer, (channels, stride) in enumerate([(16, 1), (32, 2), (32, 1), (64, 2)], 1):
        side = source.shape[0] // stride
        target = network.add(f"layer{layer}", np.full((side, side, channels), 12))
        kernel = np.rint(rng.laplace(0, 24, (3, 3, source.shape[2], channels))).clip(-254, 254).astype(int)
        geometry = {"stride": [stride, stride], "padding": [1, 1, 1, 1]}
        ends = {"from": f"layer{layer - 1}", "to": f"layer{layer}"}
        network.projections.append({**ends, "type": "conv", "weights": kernel, **geometry})
        network.edges.append(unroll(source, target, kernel, stride))
        source = target
    return network


def map_network(synpack: Path, network: Network, folder: Path) -> Path:
    def save_array(array: Integers) -> dict[str, str]:
        name = f"{len(list(folder.iterdir()))}.npy"
        np.save(folder / name, array)
        return {"file": name}

    document = {"synpack": 1, "populations": network.populations, "projections": network.projections}
    (folder / "net.json").write_text(json.dumps(document, default=save_array))
    image = folder / "net.spk"
    subprocess.run([synpack, "map", folder / "net.json", "-o", image], check=True, stdout=subprocess.DEVNULL)
    return image


def run_synpack(synpack: Path, image: Path, steps: int, threads: int, repeats: int) -> Result:
    command = [
        str(synpack),
        "run",
        str(image),
        f"--steps={steps}",
        f"--threads={threads}",
        "--time",
        "--json",
    ]
    runs = [subprocess.run(command, check=True, capture_output=True, text=True) for _ in range(repeats)]
    seconds = min(float(re.findall(r"took (\S+) s", run.stderr)[0]) for run in runs)
    return Result(seconds, json.loads(runs[0].stdout)["spikes"])


def brian_synapses(brian: Any, neurons: Any, edges: Edges) -> Any:
    """The quickest form that holds the edges: no weight or delay is stored where all are the same."""
    if isinstance(edges.weights, int):
        synapses = brian.Synapses(neurons, neurons, on_pre=f"v_post += {edges.weights}")
        synapses.connect(i=edges.pre, j=edges.post)
    else:
        synapses = brian.Synapses(neurons, neurons, "w : 1 (constant)", on_pre="v_post += w")
        synapses.connect(i=edges.pre, j=edges.post)
        synapses.w = edges.weights
    if edges.delays is not None:
        synapses.delay = edges.delays * brian.defaultclock.dt
    return synapses


def start_brian(threads: int) -> Any:
    """Brian2 in its standalone mode, with nothing left of an earlier network."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import brian2 as brian

    brian.BrianLogger.log_level_error()
    brian.set_device("cpp_standalone", build_on_run=False)
    brian.device.reinit()
    brian.device.activate(build_on_run=False)
    brian.prefs.devices.cpp_standalone.openmp_threads = threads if threads > 1 else 0
    brian.prefs.devices.cpp_standalone.extra_make_args_unix = ["-j2"]
    return brian


def run_brian(network: Network, folder: Path, threads: int, repeats: int) -> Result:
    brian = start_brian(threads)
    brian.prefs.core.default_float_dtype = np.float32
    biases = network.biases()
    model = "v : 1\nbias : 1 (constant)"
    neurons = brian.NeuronGroup(biases.size, model, threshold=f"v > {THRESHOLD}", reset="v = 0")
    neurons.bias = biases
    neurons.run_regularly("v += bias", when="groups")
    monitor = brian.SpikeMonitor(neurons, record=False)
    simulation = brian.Network(neurons, monitor, [brian_synapses(brian, neurons, e) for e in network.edges])
    # As on the chip, a reset does not swallow what arrives for the next step.
    simulation.schedule = ["start", "groups", "thresholds", "resets", "synapses", "end"]
    # Without OpenMP, Brian2 would report processor time.
    brian.device.insert_code("before_network_run", f"double began = {WALL_CLOCK};")
    brian.device.insert_code("after_network_run", f"Network::_last_run_time = {WALL_CLOCK} - began;")
    simulation.run(network.steps * brian.defaultclock.dt, namespace={})
    brian.device.build(directory=str(folder), run=False)
    seconds = []
    for _ in range(repeats):
        brian.device.run(str(folder), with_output=False, run_args=[])
        seconds.append(brian.device._last_run_time)
    return Result(min(seconds), int(np.sum(monitor.count[:])))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("synpack", type=Path, help="the program, such as build/synpack")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--repeats", type=int, default=3, help="the least time counts")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    synpack = args.synpack.resolve()

    print("| network | neurons | synapses | steps | spiking per step | threads | Brian2 | synpack | ratio |")
    print("|---|---|---|---|---|---|---|---|---|")
    for build in (brunel, convolutional):
        network = build(np.random.default_rng(args.seed))
        neurons, synapses = network.biases().size, sum(edges.pre.size for edges in network.edges)
        with tempfile.TemporaryDirectory() as folder:
            image = map_network(synpack, network, Path(folder))
            for threads in args.threads:
                ours = run_synpack(synpack, image, network.steps, threads, args.repeats)
                theirs = run_brian(network, Path(folder) / f"brian{threads}", threads, args.repeats)
                if ours.spikes != theirs.spikes:
                    sys.exit(f"{network.name}: synpack counts {ours.spikes} spikes, Brian2 {theirs.spikes}")
                print(
                    f"| {network.name} | {neurons:,} | {synapses:,} | {network.steps:,} "
                    f"| {ours.spikes / neurons / network.steps:.1%} | {threads} | {theirs.seconds:.3f} s "
                    f"| {ours.seconds:.3f} s | {theirs.seconds / ours.seconds:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
