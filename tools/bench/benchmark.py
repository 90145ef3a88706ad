#!/usr/bin/python3
"""Times every feature through the command line, C and Python, on inputs that it generates.

Each time is the least wall time of several runs. Each ratio is to a baseline from the same run. The command
line's time is its whole process; C's and Python's are their calls, files included.
"""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import inputs
import numpy as np

STEPS = 100
# The command line's words for each feature, over the operands that driver.c and features.py take.
COMMANDS = {
    "convert": "convert {0} -o {1}",
    "map": "map {0} -o {1}",
    "verify": "verify {0} {1}",
    "dump": "dump {0} --json",
    "trace": "trace {0} {population} 0",
    "report": "report {0} -o {1}",
    "run": "run {0} --input {1} --steps {2} -o {3}",
    "encode": "encode {0} --json",
    "eval": "eval {0} {1}",
}


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    texts = (f"{cell:,.0f}" if isinstance(cell, float) and cell >= 100 else cell for cell in cells)
    print(
        "|",
        " | ".join(f"{text:.3g}" if isinstance(text, float) else str(text) for text in texts),
        "|",
        flush=True,
    )


def megabytes(*paths: Path) -> float:
    return sum(path.stat().st_size for path in paths) / 1e6


@dataclass
class Measured:
    """One feature on one input."""

    seconds: float
    peak_mb: float
    stages: dict[str, float]
    python_seconds: float

    def cells(self) -> list[float]:
        ratios = [sum(self.stages.values()) / self.seconds, self.python_seconds / self.seconds]
        return [self.seconds * 1e3, self.peak_mb, *ratios]


MEASURED = ["command, ms", "peak MB", "C / command", "Python / command"]


class Bench:
    """Runs in a scratch folder. A command's standard output goes to the file `stdout`."""

    def __init__(self, build: Path, runs: int, scale: float, seed: int) -> None:
        self.build, self.runs, self.scale, self.rng = build, runs, scale, np.random.default_rng(seed)
        sys.path.insert(0, str(build / "python"))
        self.package = importlib.import_module("synpack")
        self.in_python = importlib.import_module("features").FEATURES
        warnings.simplefilter("ignore", self.package.ImportNote)
        self.networks = {
            "small convolutional": self.convolutional(16, 16),
            "large convolutional": self.convolutional(self.large(400), 200),
            "small dense": inputs.chain(self.rng, 2, 100),
            "large dense": inputs.chain(self.rng, self.large(16), 900),
            "small irregular": inputs.irregular(self.rng, 2000, 20),
            "large irregular": inputs.irregular(self.rng, self.large(100_000), 60),
        }
        self.paths = {
            name: inputs.write_json(net, Path(name, "net.json")) for name, net in self.networks.items()
        }

    def large(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def convolutional(self, height: int, width: int) -> inputs.Network:
        return inputs.convolutional(self.rng, height + height % 2, width)

    def least(self, work: Callable[[], object]) -> float:
        seconds = []
        for _ in range(self.runs):
            began = time.perf_counter()
            work()
            seconds.append(time.perf_counter() - began)
        return min(seconds)

    def execute(self, *words: object) -> str:
        with open("stdout", "wb") as output:
            done = subprocess.run(list(map(str, words)), stdout=output, stderr=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(map(str, words))}: {done.stderr}")
        return done.stderr

    def process(self, *words: object) -> tuple[float, float]:
        """Seconds and peak MB."""
        peak_kb = self.execute("/usr/bin/time", "-f", "%M", *words).split()[-1]
        return self.least(lambda: self.execute(*words)), int(peak_kb) / 1024

    def map(self, network: Path, *options: object) -> tuple[float, float]:
        return self.process(self.build / "synpack", "map", network, "-o", "net.spk", *options)

    def stages(self, feature: str, *operands: object) -> dict[str, float]:
        self.execute(self.build / "bench_driver", feature, *operands)
        seconds: dict[str, float] = {}
        for line in Path("stdout").read_text().splitlines():
            stage, spent = line.split("\t")
            seconds[stage] = seconds.get(stage, 0) + float(spent)
        return seconds

    def measure(self, feature: str, *operands: object, **named: object) -> Measured:
        words = [word.format(*operands, **named) for word in COMMANDS[feature].split()]
        stages = [self.stages(feature, *operands) for _ in range(self.runs)]
        return Measured(
            *self.process(self.build / "synpack", *words),
            min(stages, key=lambda seconds: sum(seconds.values())),
            self.least(partial(self.in_python[feature], *map(str, operands))),
        )

    def summary(self) -> Any:
        return self.package.load_image("net.spk").summary


def readers(bench: Bench) -> None:
    table("Readers, through `convert`", "input", "format", "MB", *MEASURED, "read, MB/s", "read / md5sum")
    forms: list[tuple[str, str, str, Callable[[inputs.Network, Path], Path]]] = [
        ("JSON and .npy", "irregular", "net.json", inputs.write_json),
        ("JSON and .npz", "irregular", "net.json", partial(inputs.write_json, arrays="npz")),
        ("JSON alone", "irregular", "net.json", partial(inputs.write_json, arrays="inline")),
        ("edge list", "irregular", "net.csv", inputs.write_edge_list),
        ("NIR", "dense", "net.nir", inputs.write_nir),
        ("netx", "dense", "net.net", inputs.write_netx),
        ("Keras", "dense", "net.h5", inputs.write_keras),
    ]
    for (form, kind, file, write), size in product(forms, ["small", "large"]):
        path = write(bench.networks[f"{size} {kind}"], Path(f"{size} {form}", file))
        files = list(path.parent.iterdir())
        measured, baseline = bench.measure("convert", path, "out.json"), bench.process("md5sum", *files)[0]
        read = measured.stages["read"]
        row(size, form, megabytes(*files), *measured.cells(), megabytes(*files) / read, read / baseline)


def encode(bench: Bench) -> None:
    table("`encode --json`", "lists", *MEASURED, "lists/s")
    for count in [20, bench.large(5000)]:
        measured = bench.measure("encode", inputs.write_lists(bench.rng, count, Path("lists.json")), "out")
        row(count, *measured.cells(), count / measured.seconds)


def commands(bench: Bench) -> None:
    table("Commands", "input", "command", *MEASURED, "time / map", "figures")
    passes = {}
    for name, path in bench.paths.items():
        network = bench.networks[name]
        spikes = inputs.write_spikes(bench.rng, network, STEPS, Path("spikes.csv"))
        mapped = bench.measure("map", path, "net.spk")
        passes[name], summary = mapped.stages, bench.summary()
        results = [("map", mapped, f"{summary.synapses:,} synapses on {summary.cores} cores")]
        verified = bench.measure("verify", path, "net.spk")
        results.append(("verify", verified, f"{summary.synapses / verified.seconds / 1e6:.0f} M synapses/s"))
        dumped = bench.measure("dump", "net.spk", "out")
        results.append(("dump --json", dumped, f"{megabytes(Path('out')) / dumped.seconds:.0f} MB/s"))
        traced = bench.measure("trace", "net.spk", "out", population=network.populations[0]["name"])
        results += [("trace", traced, ""), ("report", bench.measure("report", "net.spk", "out"), "")]
        ran = bench.measure("run", "net.spk", spikes, STEPS, "out")
        speed = megabytes(spikes) / ran.stages["read"]
        results.append(("run", ran, f"{STEPS} steps; spikes read at {speed:.0f} MB/s"))
        for command, measured, figures in results:
            row(name, f"`{command}`", *measured.cells(), measured.seconds / mapped.seconds, figures)

    stages = list(dict.fromkeys(stage for seconds in passes.values() for stage in seconds))
    table("`map` by pass, in ms", "input", *stages)
    for name, seconds in passes.items():
        row(name, *(seconds[stage] * 1e3 if stage in seconds else "" for stage in stages))


def evaluate(bench: Bench) -> None:
    table("`eval` of a NIR file", "input", "samples", *MEASURED, "samples/s")
    for name, samples in [("small dense", 20), ("large dense", bench.large(200))]:
        network = bench.networks[name]
        np.savez("data.npz", x=bench.rng.random((samples, STEPS, *network.populations[0]["shape"])) < 0.1)
        measured = bench.measure(
            "eval", inputs.write_nir(network, Path(f"{name} eval", "net.nir")), "data.npz"
        )
        row(name, samples, *measured.cells(), samples / measured.seconds)


def metis(bench: Bench) -> None:
    table("All of `map`, beside the cut alone", "input", "parts", "map, ms", "gpmetis, ms", "time", "memory")
    for name in ["small irregular", "large irregular"]:
        ours, parts = bench.map(bench.paths[name]), max(2, bench.summary().cores)
        graph = inputs.write_metis_graph(bench.networks[name], Path("graph"))
        theirs = bench.process("gpmetis", "-ufactor=15", graph, parts)
        row(name, parts, ours[0] * 1e3, theirs[0] * 1e3, ours[0] / theirs[0], ours[1] / theirs[1])


def threads(bench: Bench) -> None:
    table("`map` on one and two threads", "input", "one, ms", "two, ms", "speed-up")
    for name, path in bench.paths.items():
        one, two = (bench.map(path, "--threads", count)[0] for count in [1, 2])
        row(name, one * 1e3, two * 1e3, one / two)


def budgets(bench: Bench) -> None:
    """The last column is the most that a budget's step is over that of a smaller one."""
    table(
        "Steps within budgets",
        "network",
        "fewest cores",
        "µs",
        "one chip: cores",
        "µs",
        "even work",
        "rise, %",
    )
    networks = {
        "convolutional": bench.convolutional(32, 32),
        "dense": inputs.chain(bench.rng, 3, 500),
        "irregular": inputs.irregular(bench.rng, 10_000, 30),
        "random": inputs.scattered(bench.rng, 5000, 60),
    }
    for name, made in networks.items():
        network = bench.package.load(inputs.write_json(made, Path(f"budget {name}", "net.json")))
        fewest = network.map().summary
        sizes = np.unique(np.geomspace(fewest.cores, 128, bench.large(25) + 1).round().astype(int))
        images = [network.map(cores=int(size)) for size in sizes]
        steps = np.array([image.summary.step_ns for image in images]) / 1e3
        rise = (steps / np.minimum.accumulate(steps)).max() - 1
        even = images[-1].traffic().data["even_ns"] / 1e3
        row(name, fewest.cores, fewest.step_ns / 1e3, images[-1].summary.cores, steps[-1], even, 100 * rise)


def growth(bench: Bench) -> None:
    table("`map` at 1 and 10 times the size", "more", "cores", "1x, ms", "10x, ms", "time", "memory")
    rng, large = bench.rng, bench.large
    directions: dict[str, Callable[[int], inputs.Network]] = {
        "neurons": lambda times: inputs.irregular(rng, times * large(20_000), 30),
        "neurons of 30 random targets": lambda times: inputs.scattered(rng, times * large(20_000), 30),
        "neurons of 10 random targets": lambda times: inputs.scattered(rng, times * large(20_000), 10),
        "synapses per neuron": lambda times: inputs.irregular(rng, large(30_000), times * 20),
        "populations": lambda times: inputs.chain(rng, times * large(500), 40),
        "projections": lambda times: inputs.bundle(rng, times * large(60), 10_000),
        "chips": lambda times: bench.convolutional(times * large(100), 200),
    }
    for direction, make in directions.items():
        costs, cores = [], []
        for times in [1, 10]:
            costs.append(bench.map(inputs.write_json(make(times), Path(f"{direction} {times}", "net.json"))))
            cores.append(bench.summary().cores)
        (small, small_mb), (big, big_mb) = costs
        row(direction, f"{cores[0]} to {cores[1]}", small * 1e3, big * 1e3, big / small, big_mb / small_mb)


def main() -> None:
    every = [readers, encode, commands, evaluate, metis, threads, budgets, growth]
    sections = {section.__name__: section for section in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="of the large inputs; 0.02 is a quick check")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    build = options.build.resolve()
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")  # for C, as docs/library.md advises
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        bench = Bench(build, options.runs, options.scale, options.seed)
        for name in options.only:
            sections[name](bench)


if __name__ == "__main__":
    main()
