"""`synpack run` and `synpack map --rates`, on a chain whose spikes can be worked out by hand."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from program import synpack

HEADER = "step,population,neuron\n"


def map_chain(size):
    """Each spike of a host neuron makes its partner spike three steps later."""
    network = {
        "synpack": 1,
        "populations": [{"name": "a=b:c", "size": size, "host": True}, {"name": "<out>", "size": size}],
        "projections": [{"from": "a=b:c", "to": "<out>", "type": "one_to_one", "weights": 600, "delays": 2}],
    }
    Path("net.json").write_text(json.dumps(network))
    synpack("map net.json -o net.spk")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    map_chain(3)
    Path("in.csv").write_text(HEADER + "1,a=b:c,2\n0,a=b:c,0\n9,a=b:c,1\n")


def test_every_spike_is_written_and_unplayed_input_is_reported():
    done = synpack("run net.spk --steps 5 --input in.csv -o out.csv --json")
    assert Path("out.csv").read_text() == HEADER + "0,a=b:c,0\n1,a=b:c,2\n3,<out>,0\n4,<out>,2\n"
    assert "before 1 of the input's 3 spikes" in done.stderr
    totals = json.loads(done.stdout)
    assert (totals["spikes"], totals["messages"], totals["synaptic_operations"]) == (4, 2, 2)


def test_spikes_on_standard_output_are_not_mixed_with_the_summary():
    done = synpack("run net.spk --steps 10 --input in.csv --record '<out>' -o /dev/stdout")
    assert done.stdout == HEADER + "3,<out>,0\n4,<out>,2\n"
    assert done.stderr.startswith("Ran 10 steps")


def test_a_probe_sees_the_state_after_the_reset():
    synpack("run net.spk --steps 4 --input in.csv --probe '<out>:0' --state state.csv")
    assert Path("state.csv").read_text().splitlines()[-2:] == ["2,<out>,0,0,0", f"3,<out>,0,{600 * 64},0"]


def test_a_run_that_is_written_in_chunks_is_one_file_for_any_threads():
    map_chain(50_000)
    synpack("run net.spk --steps 100 --poisson 0.001 --seed 4 -o one.csv --plot raster.svg --threads 1")
    synpack("run net.spk --steps 100 --poisson a=b:c=0.001 --seed 4 -o seven.csv --threads 7")
    assert Path("one.csv").read_text() == Path("seven.csv").read_text()
    rows = [line.split(",") for line in Path("one.csv").read_text().splitlines()[1:]]
    sent = [(int(step) + 3, neuron) for step, name, neuron in rows if name != "<out>" and int(step) < 97]
    assert sent == [(int(step), neuron) for step, name, neuron in rows if name == "<out>"]
    assert 4500 < len(sent) < 5200
    assert "<out>" in ElementTree.parse("raster.svg").getroot().itertext()


def test_measured_rates_reach_the_image():
    synpack("map net.json --rates in.csv -o placed.spk")
    traffic = json.loads(synpack("dump placed.spk --traffic --json").stdout)
    assert traffic["spikes"] == pytest.approx(3 / 10)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--poisson 20", 2, "from 0 to 1"),
        ("--poisson nobody=0.1", 1, "nobody"),
        ("--record nobody", 1, "nobody"),
        ("--probe '<out>:0'", 2, "--state"),
        ("--probe '<out>' --state state.csv", 2, "a neuron's number"),
        ("--probe '<out>:3' --state state.csv", 1, "0 to 2"),
        ("--probe a=b:c:0 --state state.csv", 1, "on the host"),
        ("--input net.json", 1, "net.json: line 1"),
        ("--plot /dev/full", 1, "No space left"),
    ],
)
def test_a_failure_names_its_cause_and_writes_nothing(options, status, cause):
    assert cause in synpack(f"run net.spk --steps 5 -o out.csv {options}", status=status).stderr
    assert not Path("out.csv").exists()


@pytest.mark.parametrize(
    ("shape", "projection", "neuron"),
    [
        ([300], {"type": "dense"}, {}),
        ([1, 1, 300], {"type": "conv", "kernel": [1, 1]}, {}),
        ([300], {"type": "sparse", "pre": list(range(300)), "post": 0}, {}),
        ([100], {"type": "dense"}, {"current_decay": 127}),
    ],
)
def test_a_wrap_is_foreseen_and_stops_the_run(shape, projection, neuron):
    out = {"name": "out", "shape": [1] * len(shape), "neuron": neuron}
    network = {
        "synpack": 1,
        "populations": [{"name": "in", "shape": shape, "host": True}, out],
        "projections": [{"from": "in", "to": "out", "weights": -127, **projection}],
    }
    Path("net.json").write_text(json.dumps(network))
    assert '"out" could wrap' in synpack("map net.json -o net.spk").stderr
    assert "neuron out[0]" in synpack("run net.spk --steps 50 --poisson 1 -o out.csv", status=1).stderr
    assert not Path("out.csv").exists()
    assert json.loads(synpack("run net.spk --steps 50 --poisson 1 --wrap --json").stdout)["wraps"] > 0


def test_all_populations_that_could_wrap_share_one_note():
    network = {
        "synpack": 1,
        "populations": [{"name": name, "shape": [300], "host": name == "a"} for name in "abcd"],
        "projections": [{"from": a, "to": b, "type": "dense", "weights": 127} for a, b in ("ab", "bc", "cd")],
    }
    Path("net.json").write_text(json.dumps(network))
    notes = synpack("convert net.json -o out.json").stderr
    assert notes.count("wrap") == 1
    assert '"b" and 2 more populations could wrap' in notes
