"""A plain reader of images, written from docs/image-format.md alone. It gives what `dump --json` does."""

import io
import math
import struct
import zlib
from typing import Any

Row = dict[str, Any]

HOST_NEURON = ["population", "neuron", "first_axon", "axon_count", "atom", "rate"]
CORE_TABLES = {
    "neurons": [*HOST_NEURON, "compartment", "profile", "bias", "bias_exp"],
    "output_axons": ["type", "chip", "core", "axon"],
    "profiles": ["threshold", "current_decay", "voltage_decay", "refractory", "soft_reset"],
    "input_axons": ["type", "ptr", "length", "base"],
    "formats": [
        *["compression", "sign", "weight_bits", "weight_exp", "delay_bits"],
        *["index_bits", "skip_bits", "index_offset", "index_mult"],
    ],
}
RESOURCES = ["compartments", "words", "input_axons", "output_slots", "formats", "profiles", "thresholds"]
EVENTS = ["neuron", "spike", "message_out", "message_in", "synapse", "hop_x", "hop_y", "barrier"]
NAMES = {
    "type": {0: "discrete", 1: "pop16", 2: "pop32"},
    "compression": {0: "sparse", 1: "runlength", 3: "dense"},
    "sign": {1: "mixed", 2: "excitatory", 3: "inhibitory"},
}


class Stream:
    def __init__(self, file: io.BytesIO, packed_size: int, size: int, crc: int) -> None:
        packed = file.read(packed_size)
        content = zlib.decompress(packed)
        assert (zlib.crc32(packed), len(content)) == (crc, size)
        self.bytes = iter(content)

    def number(self) -> int:
        byte = next(self.bytes)
        return byte if byte < 128 else byte - 128 + 128 * self.number()

    def numbers(self, count: int) -> list[int]:
        return [self.number() for _ in range(count)]

    def real(self) -> float:
        return float(struct.unpack("d", struct.pack("Q", self.number()))[0])

    def members(self, names: dict[int, Any]) -> list[Any]:
        bits = self.number()
        return [name for code, name in names.items() if bits >> code & 1]

    def text(self) -> str:
        return bytes(iter(self.bytes.__next__, 0)).decode()

    def column(self, rows: int) -> list[int]:
        values = [0]
        while len(values) <= rows:
            n = self.number()
            step = -(n >> 2) - 1 if n & 2 else n >> 2
            for _ in range(self.number() + 2 if n & 1 else 1):
                values.append(values[-1] + step)
        return values[1:]

    def table(self, keys: list[str]) -> list[Row]:
        rows = self.number()
        columns = [[NAMES[key][v] if key in NAMES else v for v in self.column(rows)] for key in keys]
        return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]


def read_chip(directory: Stream) -> Row:
    chip: Row = {"synpack_chip": 1, "name": directory.text(), "mesh": directory.numbers(2)}
    chip["cores_per_tile"] = directory.number()
    chip["compressions"] = directory.members(NAMES["compression"])
    chip["weight_bits"] = directory.members({bits: bits for bits in range(9)})
    chip["axon_types"] = directory.members(NAMES["type"])
    chip |= {key: directory.number() for key in RESOURCES}
    chip |= {unit: {event: directory.real() for event in EVENTS} for unit in ("ns", "pj")}
    chip["dead_cores"] = [f"{directory.number()}:{directory.number()}" for _ in range(directory.number())]
    return chip


def read_population(directory: Stream) -> tuple[Row, list[str]]:
    name, flags = directory.text(), directory.number()
    shape = directory.numbers(directory.number())
    population = {"name": name, "shape": shape, "channels_first": bool(flags & 1), "host": bool(flags & 2)}
    for key in ("poisson_hz", "start_voltage", "zero_mv", "voltage_mv", "current_na") if flags & 8 else ():
        if bits := directory.numbers(directory.number()):
            population[key] = [float(f"{struct.unpack('f', struct.pack('I', b))[0]:.9g}") for b in bits]
    names = [directory.text() for _ in range(math.prod(shape) if flags & 4 else 0)]
    return population, names


def name_neurons(neurons: list[Row], populations: list[tuple[Row, list[str]]]) -> None:
    for neuron in neurons:
        population, names = populations[neuron["population"]]
        neuron["population"] = population["name"]
        del neuron["rate"]
        if names:
            neuron["name"] = names[neuron["neuron"]]


def read_core(block: Stream) -> Row:
    core: Row = {name: block.table(keys) for name, keys in CORE_TABLES.items()}
    words = block.number()
    core["memory"] = bytes(block.bytes).hex()
    assert len(core["memory"]) == 16 * words
    for place, row in enumerate(core["formats"]):
        row["id"] = place + 1
    for row in core["profiles"]:
        row["reset"] = "soft" if row.pop("soft_reset") else "hard"
    return core


def read_host_neurons(block: Stream) -> list[Row]:
    neurons, axons = block.table(HOST_NEURON), block.table(CORE_TABLES["output_axons"])
    for neuron in neurons:
        first = neuron.pop("first_axon")
        neuron["axons"] = axons[first : first + neuron.pop("axon_count")]
    return neurons


def read_image(content: bytes) -> Row:
    file = io.BytesIO(content)
    magic, version, *sizes = struct.unpack("<8s4I", file.read(24))
    assert magic == b"\x89SPK\r\n\x1a\n" and version in (1, 2)
    directory = Stream(file, *sizes)
    image: Row = {"name": directory.text(), "cores": [], "host_inputs": []}
    *_, population_count, core_count, host_block_count = directory.numbers(7)
    directory.numbers(2 * (version > 1))  # what takes the binding resource
    flags = directory.number() if version > 1 else 0
    if flags & 4:
        image["step_ms"] = directory.real()
    if flags & 8:
        image["seed"] = directory.number()
    if flags & 16:
        image["chip"] = read_chip(directory)
    if flags & 2:
        directory.numbers(8 + 15)  # the estimate
    populations = [read_population(directory) for _ in range(population_count)]
    image["populations"] = [population for population, _ in populations]

    for index in range(core_count + host_block_count):
        block = Stream(file, *directory.numbers(3))
        if index < core_count:
            chip, core, delay_bits, *_ = directory.numbers(3 + 7)
            image["cores"].append({"chip": chip, "core": core, "delay_bits": delay_bits, **read_core(block)})
            name_neurons(image["cores"][-1]["neurons"], populations)
        else:
            image["host_inputs"] += read_host_neurons(block)
        directory.numbers(2)  # messages
        directory.numbers(4 * directory.number())  # spans
        directory.numbers(directory.number())  # targets
    name_neurons(image["host_inputs"], populations)
    assert not file.read() and not bytes(directory.bytes)
    return image
