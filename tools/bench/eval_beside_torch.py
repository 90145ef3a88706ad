#!/usr/bin/env python3
"""Times `synpack eval` beside batched PyTorch, and prints the ratio.

Both take the same spikes through the same networks of snnTorch's Leaky neurons, on the same threads.
PyTorch's time is that of its steps alone, at the best of several batch sizes. synpack's is that of the whole
process: it reads both files, maps the network, and runs the image and the unrounded network. Needs torch
and h5py, as conda-forge's pytorch-cpu and h5py give them, snntorch for --snntorch, and an
otherwise idle machine.
"""

import argparse
import importlib
import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import torch
from torch import nn

STEPS, ACTIVITY, BETA = 25, 0.13, 0.9
BATCHES = [50, 125, 500]
LEAKY = {"type": "LIF", "tau": 1e-4 / (1 - BETA), "r": 1 / (1 - BETA), "v_leak": 0.0, "v_threshold": 1.0}

Layers = list[nn.Sequential]  # each ends in neurons


def networks() -> dict[str, tuple[tuple[int, ...], Layers]]:
    torch.manual_seed(0)
    mlp = [nn.Sequential(nn.Linear(784, 1000)), nn.Sequential(nn.Linear(1000, 10))]
    cnn = [
        nn.Sequential(nn.Conv2d(1, 12, 5)),
        nn.Sequential(nn.AvgPool2d(2), nn.Conv2d(12, 32, 5)),
        nn.Sequential(nn.AvgPool2d(2), nn.Flatten(), nn.Linear(512, 10)),
    ]
    for layer in mlp + cnn:  # normal weights, and enough of them positive for every layer to spike
        weights = layer[-1].weight
        inputs = weights[0].numel()
        nn.init.normal_(weights, 0.6 / inputs, inputs**-0.5)
    return {"MLP 784-1000-10": ((784,), mlp), "CNN 12c5-p2-32c5-p2-10": ((1, 28, 28), cnn)}


def nir_node(module: Any) -> dict[str, Any]:
    if isinstance(module, nn.AvgPool2d):
        return {"type": "AvgPool2d", "kernel_size": 2, "stride": 2, "padding": 0}
    if isinstance(module, nn.Flatten):
        return {"type": "Flatten", "start_dim": 0, "end_dim": -1}
    kind = "Conv2d" if isinstance(module, nn.Conv2d) else "Affine"
    return {"type": kind, "weight": module.weight.detach().numpy(), "bias": module.bias.detach().numpy()}


def write_nir(shape: tuple[int, ...], layers: Layers, path: Path) -> None:
    chain = [node for layer in layers for node in [*map(nir_node, layer), LEAKY]]
    nodes = {"input": {"type": "Input", "shape": shape}, **{str(i): node for i, node in enumerate(chain)}}
    with h5py.File(path, "w") as file:
        file["node/type"] = "NIRGraph"
        file["node/edges"] = np.array(list(pairwise(nodes)), h5py.string_dtype())
        for name, fields in nodes.items():
            for key, value in fields.items():
                file[f"node/nodes/{name}/{key}"] = value


def count_spikes(layers: Layers, batches: list[torch.Tensor]) -> torch.Tensor:
    """Each batch is [steps, samples, input shape...]."""
    counts = []
    for batch in batches:
        voltages, fired = [torch.zeros(())] * len(layers), [torch.zeros(())] * len(layers)
        total = torch.zeros(())
        for spikes in batch:
            for i, layer in enumerate(layers):
                voltages[i] = layer(spikes).add_(voltages[i], alpha=BETA).sub_(fired[i])
                spikes = fired[i] = (voltages[i] > 1).float()
            total = total + spikes
        counts.append(total)
    return torch.cat(counts)


def count_with_snntorch(layers: Layers, batches: list[torch.Tensor]) -> torch.Tensor:
    """The same, with snnTorch's own neurons."""
    leaky = importlib.import_module("snntorch").Leaky
    counts = []
    for batch in batches:
        cells = [leaky(beta=BETA) for _ in layers]
        voltages = [cell.reset_mem() for cell in cells]
        total = torch.zeros(())
        for spikes in batch:
            for i, layer in enumerate(layers):
                spikes, voltages[i] = cells[i](layer(spikes), voltages[i])
            total = total + spikes
        counts.append(total)
    return torch.cat(counts)


def processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def least(work: Callable[[], object], clock: Callable[[], float], runs: int) -> float:
    def once() -> float:
        start = clock()
        work()
        return clock() - start

    return min(once() for _ in range(runs))


def compare(name: str, samples: int, folder: Path, args: Any) -> None:
    shape, layers = networks()[name]
    x = torch.rand(samples, STEPS, *shape) < ACTIVITY
    write_nir(shape, layers, folder / "net.nir")
    np.savez(folder / "data.npz", x=x.numpy())
    batched = [[part.transpose(0, 1).float().contiguous() for part in x.split(size)] for size in BATCHES]
    call = [args.synpack, "eval", folder / "net.nir", folder / "data.npz", "--reset", "soft"]
    run = partial(subprocess.run, capture_output=True, check=True)

    peer = count_with_snntorch if args.snntorch else count_spikes
    result, counts = json.loads(run([*call, "--json"]).stdout), peer(layers, batched[0]).numpy()
    if not np.abs(result["unrounded_outputs"] - counts).sum() < 0.01 * counts.sum():
        raise SystemExit(f"{name}: the two do not compute the same")
    neurons, spikes = (sum(layer[key] for layer in result["layers"]) for key in ("size", "spikes"))
    clock = processor_seconds if args.processor_time else time.perf_counter
    for threads in args.threads:
        torch.set_num_threads(threads)
        theirs = min(least(partial(peer, layers, batches), clock, args.runs) for batches in batched)
        threaded = [*call, "--threads", str(threads)]
        whole = least(partial(run, threaded), clock, args.runs)
        chip = least(partial(run, [*threaded, "--chip-only"]), clock, args.runs)
        times = f"{theirs:.3f} s | {whole:.3f} s | {theirs / whole:.1f} | {chip:.3f} s | {theirs / chip:.1f}"
        print(f"| {name} | {samples:,} | {spikes / neurons / STEPS:.0%} | {threads} | {times} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("synpack")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--samples", type=int, nargs="+", default=[500, 2500])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--processor-time", action="store_true", help="for one thread on a busy machine")
    parser.add_argument("--snntorch", action="store_true", help="use its neurons, not a lean loop like them")
    args = parser.parse_args()
    torch.set_grad_enabled(False)
    peer = "snnTorch" if args.snntorch else "PyTorch"
    print(f"| network | samples | spiking | threads | {peer} | `eval` | ratio | `--chip-only` | ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, samples in product(networks(), args.samples):
            compare(name, samples, Path(scratch), args)


if __name__ == "__main__":
    main()
