"""The files for SANA-FE, read back and held against the network."""

import json
import os
import re
from collections import Counter
from pathlib import Path

import pytest
from program import synpack


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def export(populations, projections=(), status=0, options=""):
    network = {"synpack": 1, "populations": populations, "projections": projections}
    Path("net.json").write_text(json.dumps(network))
    synpack(f"map net.json -o net.spk {options}")
    return synpack("export net.spk --architecture chip.yaml --netlist mapped.net", status=status)


def lines(kind):
    rows = [line.split() for line in Path("mapped.net").read_text().splitlines() if line[0] == kind]
    return [(row[1], dict(field.split("=") for field in row[2:])) for row in rows]


def test_the_architecture_is_the_images_chip():
    chip = {"mesh": [3, 2], "cores_per_tile": 1, "compartments": 64, "ns": {"barrier": 0.5}}
    Path("chip.json").write_text(json.dumps({"synpack_chip": 1, "dead_cores": ["0:0"], **chip}))
    populations = [{"name": "in", "size": 65, "host": True}, {"name": "out", "size": 1}]
    export(populations, options="--chip chip.json")
    text = Path("chip.yaml").read_text()
    for words in ("width: 4", "height: 2", "tile[0..5]", "host[0..1]", "input[0..63]", "sync: 500e-12"):
        assert words in text
    assert {ends.split("@")[1] for ends, _ in lines("&")} == {"1.0", "6.0", "7.0"}


def test_each_synapse_is_an_edge_and_stored_zeros_are_kept():
    weights = [[3, 0, -5, 7, 1], [2, 4, 6, 0, -8]]
    export(
        [{"name": "in\nx", "size": 2, "host": True}, {"name": "out", "size": 5}],
        [{"from": "in\nx", "to": "out", "type": "dense", "weights": weights, "delays": 5}],
    )
    edges = lines("e")
    assert {ends: (int(edge["weight"]), edge["delay"]) for ends, edge in edges if int(edge["weight"])} == {
        f"{i}.0->2.{j}": (weight, "5")
        for i, row in enumerate(weights)
        for j, weight in enumerate(row)
        if weight
    }
    assert len(edges) == json.loads(synpack("dump net.spk --traffic --json").stdout)["synaptic_operations"]
    assert {line[0] for line in Path("mapped.net").read_text().splitlines()} == set("#gne&")


def test_neurons_keep_their_parameters_exactly():
    neuron = {"threshold": 90, "voltage_decay": 1, "current_decay": 3071}
    export([{"name": "a", "size": 1, "bias": -3, "bias_exp": 1, "neuron": neuron}])
    assert lines("n")[0][1] == {
        "threshold": "90",
        "reset_mode": "hard",
        "refractory_delay": "1",
        "bias": "-0.09375",
        "leak_decay": "0.999755859375",
        "input_decay": "0.25",
    }


@pytest.mark.parametrize(("refractory", "mode"), [(1, "none"), (3, "hard")])
def test_a_soft_reset_is_an_edge_as_on_the_chip(refractory, mode):
    export([{"name": "a", "size": 1, "neuron": {"threshold": 90, "reset": "soft", "refractory": refractory}}])
    assert lines("n")[0][1]["reset_mode"] == mode
    assert lines("e") == [("0.0->0.0", {"weight": "-90"})]


def test_neurons_stand_on_their_cores_and_the_host_east_of_the_mesh():
    export([{"name": "in", "size": 5000, "host": True, "rate": 0.25}, {"name": "out", "size": 5000}])
    sites = dict(place.split("@") for place, _ in lines("&"))
    for core in json.loads(synpack("dump net.spk --json").stdout)["cores"]:
        assert {sites.pop(f"5000.{n['neuron']}") for n in core["neurons"]} == {
            "{}.{}".format(*divmod(core["core"], 4))
        }
    assert Counter(sites.values()) == {"32.0": 1024, "32.1": 1024, "32.2": 1024, "32.3": 1024, "33.0": 904}
    assert dict(lines("n"))["1025.0"] == {"poisson": "0.25"}
    assert (lines("g")[1025][1]["soma_hw_name"], sites["1025.0"]) == ("input[1]", "32.1")
    chip = Path("chip.yaml").read_text()
    assert "width: 9\n" in chip and "name: tile[0..31]\n" in chip and "name: host[0..1]\n" in chip
    assert re.findall(r"latency_process_spike: (.*)", chip) == ["3500e-12", "0e-12"]
    assert re.findall(r"energy_message_out: (.*)", chip) == ["111000e-15", "0e-15"]


@pytest.mark.parametrize(
    ("population", "delay", "message"),
    [
        ({"size": 1}, 6, "from a[0] to a[0] has a delay of 6 steps, but SANA-FE takes at most 5"),
        ({"size": 140_000}, 0, "takes 2 chips, but SANA-FE simulates one"),
        ({"size": 1, "neuron": {"refractory": 2, "current_decay": 9}}, 0, "a[0] has a refractory period and"),
    ],
)
def test_what_the_simulator_lacks_is_refused_and_leaves_no_file(population, delay, message):
    loop = {"from": "a", "to": "a", "type": "one_to_one", "weights": 2, "delays": delay}
    assert message in export([{"name": "a", **population}], [loop], status=1).stderr
    assert sorted(os.listdir()) == ["net.json", "net.spk"]
