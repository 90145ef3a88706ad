"""The Python side of benchmark.py: what each command does, through the package. It mirrors driver.c."""

import json
from collections.abc import Callable
from pathlib import Path

import synpack


def run(image: str, spikes: str, steps: str, output: str) -> None:
    running = synpack.Run(synpack.load_image(image))
    running.inject_spikes(spikes)
    running.advance(int(steps))
    running.save_spikes(output)


def trace(path: str, output: str) -> None:
    image = synpack.load_image(path)
    Path(output).write_text(str(image.trace(image.populations[0].name, 0)))


def encode(path: str, _: str) -> None:
    """A frontend has arrays, so this makes one call for each list, and writes no text."""
    for item in json.loads(Path(path).read_text()):
        synpack.encode(synpack.SynapseList(item["ids"], item["weights"]))


FEATURES: dict[str, Callable[..., object]] = {
    "convert": lambda network, output: synpack.load(network).save(output),
    "map": lambda network, output: synpack.load(network).map().save(output),
    "verify": lambda network, image: synpack.load_image(image).verify(synpack.load(network)),
    "dump": lambda image, output: synpack.load_image(image).dump(output, json=True),
    "trace": trace,
    "report": lambda image, output: Path(output).write_text(synpack.load_image(image).report()),
    "run": run,
    "encode": encode,
    "eval": lambda network, data: synpack.load(network).evaluate(data),
}
