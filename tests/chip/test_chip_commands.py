"""Chip files and their schema, and the tables that a testbench loads."""

import collections
import json
import random
import subprocess
from pathlib import Path

import jsonschema
import pytest
from program import synpack

DATA = Path(__file__).parents[2] / "data"
SCHEMA = json.loads((DATA / "chip.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)


def read(**keys):
    return synpack("chip", "--chip", "-", input=json.dumps({"synpack_chip": 1, **keys}), status=None)


def test_the_default_chip_is_a_file_to_start_from(tmp_path):
    printed = synpack("chip").stdout
    assert set(json.loads(printed)) == set(SCHEMA["properties"]) - {"$schema"}
    assert read().stdout == printed
    (tmp_path / "chip.json").write_text("\ufeff" + printed, newline="\r\n")
    for name, options in (("with", ["--chip", tmp_path / "chip.json"]), ("without", [])):
        synpack("map", DATA / "example.json", "-o", tmp_path / name, *options)
    assert (tmp_path / "with").read_bytes() == (tmp_path / "without").read_bytes()


@pytest.mark.parametrize("name", ["small_chip", "large_chip"])
def test_the_chips_of_data_are_sound(name):
    keys = json.loads((DATA / f"{name}.json").read_text())
    VALIDATOR.validate(keys)
    assert json.loads(read(**keys).stdout).items() >= keys.items()


def trial_values(key, rule):
    yield from (None, [], 1.5, "1")
    if "maximum" in rule:
        yield from (rule["minimum"] - 1, rule["minimum"], rule["maximum"], rule["maximum"] + 1)
    yield from {
        "synpack_chip": [2],
        "name": ["a" * 255, "a" * 256],
        "mesh": [[0, 1], [1, 256], [1, 257], [1], [1, 1, 1]],
        "compartments": [32, 64, 100, 4096, 8192],
        "compressions": [["dense"], ["dense", "pop16"]],
        "weight_bits": [[1, 8], [7], [0], [9]],
        "axon_types": [["pop16"], ["Pop16"]],
        "dead_cores": [["16383:0"], ["0"], ["0:-1"], ["0:0 "], [0]],
        "ns": [{}, {"spike": 0}, {"spike": -1}, {"spike": 1e6 + 1}, {"spike": "1"}, {"spikes": 1}],
    }.get(key, [])


@pytest.mark.parametrize("key", SCHEMA["properties"])
def test_the_schema_and_the_reader_agree(key):
    for value in trial_values(key, SCHEMA["properties"][key]):
        keys = {"synpack_chip": 1, "mesh": [1, 1], "cores_per_tile": 1, key: value}
        verdict = read(**keys)
        assert verdict.returncode == (not VALIDATOR.is_valid(keys)), value
        assert not verdict.returncode or (key in verdict.stderr and verdict.stderr.count("\n") == 1)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"compartments": 1000}, "compartments: needs a power of two from 64 to 4096, but is 1000"),
        ({"words": -1}, "words: needs a whole number from 1 to 65536, but is -1"),
        ({"formats": "all"}, "formats: needs a whole number from 1 to 15"),
        (
            {"mesh": [9, 8]},
            "mesh: 9 x 8 tiles with cores_per_tile 4 are 288 cores, but a chip has 1 to 256",
        ),
        ({"weight_bits": [7]}, "weight_bits: needs a list of one or more of 1 to 6, and 8"),
        (
            {"dead_cores": ["0:1", "2:128"]},
            "dead_cores[1]: is 2:128, but chips are 0 to 16383 and their cores 0 to 127",
        ),
        ({"pj": {"hop_x": -3}}, "pj.hop_x: needs a number from 0 to 1000000"),
        ({"word": 5}, 'word: unknown key; did you mean "words"?'),
    ],
)
def test_a_bad_chip_gets_its_key_and_range(keys, message):
    assert read(**keys).stderr.endswith(f": {message}\n")


def test_a_classic_encoder_needs_its_compression(tmp_path):
    options = ["--chip", DATA / "small_chip.json", "--encoder", "runlength", "-o", tmp_path / "no.spk"]
    verdict = synpack("map", DATA / "example.json", *options, status=1)
    assert "needs runlength compression" in verdict.stderr


def layered_network():
    """With the synapses of each source, as (population, neuron, delay) and weight."""
    dice, sizes = random.Random(1), [40, 300, 200]
    first = [[dice.randint(-128, 127) for _ in range(sizes[1])] for _ in range(sizes[0])]
    second = [
        (pre, post, dice.randint(0, 9), dice.randint(-3000, 3000))
        for pre in range(sizes[1])
        for post in dice.sample(range(sizes[2]), 40 if pre % 2 else 3)
    ]
    columns = dict(zip(["pre", "post", "delays", "weights"], zip(*second, strict=True), strict=True))
    neuron = {"threshold": 70000, "current_decay": 100, "voltage_decay": 4096, "refractory": 9}
    network = {
        "synpack": 1,
        "populations": [
            {"name": "in\nendmodule", "size": sizes[0], "host": True},
            {"name": "hidden", "size": sizes[1], "neuron": neuron, "bias": -5},
            {"name": "out", "size": sizes[2]},
        ],
        "projections": [
            {"from": "in\nendmodule", "to": "hidden", "type": "dense", "weights": first},
            {"from": "hidden", "to": "out", "type": "sparse", **columns},
        ],
    }
    synapses = collections.defaultdict(dict)
    for pre, row in enumerate(first):
        synapses[0, pre] = {(1, post, 0): weight for post, weight in enumerate(row) if weight}
    for pre, post, delay, weight in second:
        synapses[1, pre] |= {(2, post, delay): weight} if weight else {}
    return network, synapses


def exported(folder, chip):
    (folder / "net.json").write_text(json.dumps(layered_network()[0]))
    text = json.dumps({"synpack_chip": 1, **chip})
    synpack("map", folder / "net.json", "--chip", "-", "-o", folder / "net.spk", input=text)
    synpack("export", folder / "net.spk", "--readmemh", folder / "tables")
    return folder / "tables"


SMALL = {"mesh": [2, 1], "cores_per_tile": 1, "compartments": 256, "dead_cores": ["0:0"]}


@pytest.mark.parametrize("chip", [{}, SMALL, {"compressions": ["runlength"], "weight_bits": [3]}])
def test_icarus_verilog_follows_a_spike_to_its_weights(chip, tmp_path):
    tables, program = exported(tmp_path, chip), tmp_path / "follow"
    subprocess.run(["iverilog", "-I", tables, "-o", program, DATA / "follow_spike.v"], check=True)
    for population, neuron in [(0, 39), (1, 0), (1, 299)]:
        call = ["vvp", "-n", program, f"+folder={tables}", f"+population={population}", f"+neuron={neuron}"]
        sums = collections.Counter()
        for line in subprocess.run(call, capture_output=True, text=True, check=True).stdout.splitlines():
            *target, weight = map(int, line.split())
            sums[tuple(target)] += weight
        assert dict(sums) == layered_network()[1][population, neuron]


def rows(path):
    heading, _, *lines = path.read_text().splitlines()
    fields = dict(field.split(":") for field in heading.split()[1:])
    assert all([str(4 * len(digits)) for digits in line.split("_")] == [*fields.values()] for line in lines)
    return [dict(zip(fields, (int(digits, 16) for digits in line.split("_")), strict=True)) for line in lines]


def test_the_tables_hold_every_neuron_with_its_parameters(tmp_path):
    tables, seen = exported(tmp_path, SMALL), []
    for core in rows(tables / "cores.hex"):
        name = f"core_{core['chip']}_{core['core']}_{{}}.hex"
        for table in ("formats", "input_axons", "output_axons", "profiles"):
            assert len(rows(tables / name.format(table))) == core[table]
        profiles = rows(tables / name.format("profiles"))
        for own in rows(tables / name.format("compartments")):
            if own["used"] and own["population"] == 1:
                assert [own["bias"], *profiles[own["profile"]].values()] == [65531, 70000, 100, 4096, 9, 0]
                seen.append(own["neuron"])
    assert sorted(seen) == [*range(300)]


def test_a_damaged_image_exports_nothing(tmp_path):
    tables = exported(tmp_path, {})
    content = bytearray((tmp_path / "net.spk").read_bytes())
    content[-6] ^= 1
    (tmp_path / "net.spk").write_bytes(content)
    synpack("export", tmp_path / "net.spk", "--readmemh", tables / "again", status=1)
    assert not (tables / "again").exists()
