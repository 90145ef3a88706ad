#!/usr/bin/python3
"""Runs models in their own units in synpack and in Brian2's C++ standalone mode: rates, then times.

Brian2 gets the synapses that synpack drew, before they were rounded, and integrates exactly in floats. Each
tool draws its own Poisson spikes, for several seeds. Both run on one thread and count spikes without writing
them. Times are the processor's, the least over the seeds, for the whole program and for its steps alone;
Brian2's compiling and synpack's mapping are in neither. Needs Debian's python3-brian.
"""

import argparse
import copy
import json
import math
import resource
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from run_beside_brian import start_brian

Json = dict[str, Any]
Array = NDArray[Any]
DEFAULTS = {"tau_m": 20, "c_m": 1, "v_rest": -65, "v_reset": -65, "v_thresh": -50, "tau_refrac": 0.1}
DEFAULTS |= {"i_offset": 0, "tau_syn_E": 5}
LEAK = "(v_rest - v) / (tau_m * ms)"
EQUATIONS = {
    "IF_curr_delta": f"dv/dt = {LEAK} + i_offset / (c_m * ms) : 1 (unless refractory)\n",
    "IF_curr_exp": f"dv/dt = {LEAK} + (I + i_offset) / (c_m * ms) : 1 (unless refractory)\n"
    "dI/dt = -I / (tau_syn_E * ms) : 1\n",
}


@dataclass
class Results:
    """One entry for each seed."""

    rates: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    whole: list[float] = field(default_factory=list)
    steps: list[float] = field(default_factory=list)


def processor_time(work: Callable[[], Any]) -> tuple[float, Any]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    result = work()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, result


def call(*words: object) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stderr)
    return result


def cell_populations(model: Json) -> list[Json]:
    return [population for population in model["populations"] if "cell" in population]


def fix_cells(model: Json) -> None:
    """Draws the cells' parameters here, so that both tools have the same."""
    rng = np.random.default_rng(0)
    for population in cell_populations(model):
        size = round(population.get("size", 0) * model.get("scale", 1)) or math.prod(population["shape"])
        for key, value in population["cell"].items():
            if isinstance(value, dict):
                ((kind, parameters),) = value.items()
                population["cell"][key] = getattr(rng, kind)(*parameters, size).tolist()


def drawn_projections(synpack: Path, model: Json, folder: Path) -> list[Json]:
    """Converts a twin without cells, which draws the same. Its weights are stretched to fill 16 bits."""
    twin, units = copy.deepcopy(model), []
    for population in cell_populations(twin):
        del population["cell"]
    for projection in twin["projections"]:
        weights = projection["weights"]
        if isinstance(weights, dict):
            a, b = weights.get("uniform") or weights.get("normal") or weights["lognormal"]
            largest = math.exp(a + 6 * b) if "lognormal" in weights else abs(a) + 7 * abs(b)
            units.append(largest * abs(weights.setdefault("factor", 1)) / 32000)
            weights |= {key: weights[key] / units[-1] for key in weights.keys() & {"factor", "low", "high"}}
        else:
            units.append(weights)
            projection["weights"] = 1
    (folder / "twin.json").write_text(json.dumps(twin))
    call(synpack, "convert", folder / "twin.json", "-o", folder / "plain.json")
    text = (folder / "plain.json").read_text()
    plain = json.loads(
        text, object_hook=lambda part: np.load(folder / part["file"]) if "file" in part else part
    )
    for population, converted in zip(model["populations"], plain["populations"], strict=True):
        population["neurons"] = math.prod(converted["shape"])
    for projection, unit in zip(plain["projections"], units, strict=True):
        projection["weights"] = np.asarray(projection["weights"]) * unit
    return list(plain["projections"])


def brian_neurons(brian: Any, populations: list[Json]) -> Any:
    """One group, in which a parameter that all neurons share is a constant."""
    (kind,) = {population["cell"]["type"] for population in populations}

    def values(key: str) -> Array:
        cells = [
            {**DEFAULTS, "c_m": p["cell"].get("cm", 1), **p["cell"]} for p in populations
        ]  # cm is a unit
        own = [cell.get(key, cell["v_rest"]) for cell in cells]
        return np.concatenate(
            [np.broadcast_to(x, p["neurons"]) for x, p in zip(own, populations, strict=True)]
        )

    shared = {key: float(values(key)[0]) for key in DEFAULTS if np.ptp(values(key)) == 0}
    group = brian.NeuronGroup(
        values("v").size,
        EQUATIONS[kind] + "".join(f"{key} : 1 (constant)\n" for key in DEFAULTS.keys() - shared),
        threshold="v > v_thresh",
        reset="v = v_reset",
        refractory="tau_refrac * ms + dt",  # Brian2 counts from the start of the spike's step
        method="exact",
        namespace=shared,
    )
    for key in {"v", *DEFAULTS} - shared.keys():
        setattr(group, key, values(key))
    return group


def brian_drive(brian: Any, target: Any, variable: str, hz: float, weight: float) -> Any:
    """PoissonInput is the quickest, but from 5 spikes a step on it draws normal numbers."""
    mean, inputs = hz * float(brian.defaultclock.dt), 10_000
    if mean < 5:
        return brian.PoissonInput(target, variable, inputs, hz / inputs * brian.Hz, weight)
    gate = " * int(not_refractory)" if variable == "v" else ""
    return target.run_regularly(f"{variable} += {weight} * poisson({mean}){gate}", when="synapses")


def brian_synapses(brian: Any, source: Any, target: Any, variable: str, parts: list[list[Array]]) -> Any:
    """No weight or delay is stored where all are the same."""
    pre, post, weights, delays = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(pre, kind="stable")
    one_weight, one_delay = (not np.any(values != values[0]) for values in (weights, delays))
    synapses = brian.Synapses(
        source,
        target,
        None if one_weight else "w : 1 (constant)",
        on_pre=f"{variable}_post += {weights[0] if one_weight else 'w'}",
        delay=delays[0] * brian.defaultclock.dt if one_delay else None,
    )
    synapses.connect(i=pre[order], j=post[order])
    if not one_weight:
        synapses.w = weights[order]
    if not one_delay:
        synapses.delay = delays[order] * brian.defaultclock.dt
    return synapses


def brian_network(brian: Any, model: Json, projections: list[Json]) -> tuple[Any, Any, dict[str, slice]]:
    cells = cell_populations(model)
    neurons = brian_neurons(brian, cells)
    variable = "I" if "I" in neurons.variables else "v"
    ends = np.cumsum([0, *(population["neurons"] for population in cells)])
    spans = {p["name"]: slice(int(a), int(b)) for p, a, b in zip(cells, ends, ends[1:], strict=False)}
    by_name = {population["name"]: population for population in model["populations"]}
    objects, bundles = [], defaultdict(list)
    for projection in projections:
        source, target, weights = by_name[projection["from"]], spans[projection["to"]], projection["weights"]
        if projection["type"] == "one_to_one":
            part = neurons[target]
            objects += [part, brian_drive(brian, part, variable, source["poisson_hz"], float(weights))]
            continue
        first = spans[source["name"]].start if "cell" in source else 0
        pre, post = np.asarray(projection["pre"]) + first, np.asarray(projection["post"]) + target.start
        key = ("cell" not in source and source["name"], None if weights.ndim else float(weights))
        bundles[key].append(np.broadcast_arrays(pre, post, weights, projection.get("delays", 0)))
    hosts = {
        name: brian.PoissonGroup(by_name[name]["neurons"], by_name[name]["poisson_hz"] * brian.Hz)
        for name, _ in bundles
        if name
    }
    for (name, _), parts in bundles.items():
        objects.append(brian_synapses(brian, hosts.get(name, neurons), neurons, variable, parts))
    monitor = brian.SpikeMonitor(neurons, record=False)
    network = brian.Network(neurons, monitor, objects, hosts.values())
    # A spike then takes one step more than its delay, as in the twin, and a jump counts before the leak.
    network.schedule = ["start", "groups", "synapses", "thresholds", "resets", "end"]
    return network, monitor, spans


def run_brian(model: Json, projections: list[Json], folder: Path, duration: float, seeds: int) -> Results:
    brian = start_brian(threads=1)
    brian.defaultclock.dt = model["dt"] * brian.ms
    network, monitor, spans = brian_network(brian, model, projections)
    network.run(duration * brian.ms, namespace={})
    brian.device.build(directory=str(folder), run=False)
    results = Results()
    for _ in range(seeds):  # without a seed, each run takes a new one
        results.whole.append(processor_time(lambda: brian.device.run(str(folder), False, []))[0])
        results.steps.append(brian.device._last_run_time)
        for name, span in spans.items():
            results.rates[name].append(float(np.mean(monitor.count[:][span])) * 1000 / duration)
    return results


def run_synpack(synpack: Path, model: Json, folder: Path, duration: float, seeds: int) -> Results:
    (folder / "model.json").write_text(json.dumps(model))
    call(synpack, "map", folder / "model.json", "-o", folder / "model.spk")

    def run(ms: float, seed: int) -> tuple[float, Any]:
        options = [f"--duration={ms}", f"--seed={seed}", "--threads=1", "--json"]
        return processor_time(lambda: call(synpack, "run", folder / "model.spk", *options))

    results = Results()
    for seed in range(seeds):
        seconds, done = run(duration, seed)
        results.whole.append(seconds)
        for population in json.loads(done.stdout)["populations"]:
            results.rates[population["name"]].append(population["rate_hz"])
    results.steps.append(min(results.whole) - min(run(0, 0)[0] for _ in range(seeds)))
    return results


def report(ours: Results, theirs: Results) -> None:
    print("\n| population | Brian2, Hz | synpack, Hz | difference |\n|---|--:|--:|--:|")
    for name, rates in theirs.rates.items():
        spreads = [f"{np.mean(hz):.2f} ± {np.std(hz, ddof=1):.2f}" for hz in (rates, ours.rates[name])]
        print(f"| {name} | {' | '.join(spreads)} | {np.mean(ours.rates[name]) / np.mean(rates) - 1:+.1%} |")
    print("\n| time | Brian2 | synpack | ratio |\n|---|--:|--:|--:|")
    for part in ("whole", "steps"):
        slow, fast = min(getattr(theirs, part)), min(getattr(ours, part))
        print(f"| {part} | {slow:.2f} s | {fast:.2f} s | {slow / fast:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("synpack", type=Path, help="the program, such as build/synpack")
    parser.add_argument("models", type=Path, nargs="+", help="each with one type of cell, and no array file")
    parser.add_argument("--duration", type=float, default=1000, help="in ms")
    parser.add_argument("--seeds", type=int, default=3, help="at least 2")
    args = parser.parse_args()
    synpack = args.synpack.resolve()
    for path in args.models:
        model = json.loads(path.read_text())
        fix_cells(model)
        print(f"\n{path}, {args.duration:g} ms; mean ± standard deviation of {args.seeds} seeds")
        with tempfile.TemporaryDirectory() as name:
            ours = run_synpack(synpack, model, Path(name), args.duration, args.seeds)
            projections = drawn_projections(synpack, model, Path(name))
            report(ours, run_brian(model, projections, Path(name) / "brian", args.duration, args.seeds))


if __name__ == "__main__":
    main()
