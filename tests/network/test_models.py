"""Models in their own units on the command line, from the file to rates, voltages and a plot."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from image_reader import read_image
from program import synpack

DATA = Path(__file__).parents[2] / "data"
CELL = {"type": "IF_curr_exp", "tau_refrac": 2, "v": [-65, -60, -55, -51]}
MODEL = {
    "synpack": 1,
    "dt": 0.5,
    "seed": 4,
    "populations": [
        {"name": "drive", "size": 4, "host": True, "poisson_hz": 6000},
        {"name": "cells", "size": 4, "cell": CELL},
    ],
    "projections": [{"from": "drive", "to": "cells", "type": "one_to_one", "weights": 0.04, "delays": 2}],
}


def rates(line):
    return {
        own["name"]: own["rate_hz"] for own in json.loads(synpack(f"{line} --json").stdout)["populations"]
    }


def rows(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("net.json").write_text(json.dumps(MODEL))
    synpack("map net.json -o net.spk")


def test_a_run_needs_no_options_and_follows_the_seed():
    text = synpack("run net.spk").stdout
    assert text.startswith("Ran 1000 ms in 2,000 steps") and " Hz   cells\n" in text
    assert rates("run net.spk") == rates("run net.spk --seed 4") != rates("run net.spk --seed 0")
    assert rates("run net.spk")["drive"] == pytest.approx(6000, rel=0.03)


def test_a_spike_file_has_a_row_for_each_spike():
    done = synpack("run net.spk --duration 50 -o out.csv --json")
    written = rows("out.csv")
    assert (
        len(written) == json.loads(done.stdout)["spikes"] > 2 * len({tuple(row.values()) for row in written})
    )
    synpack("map net.json --rates out.csv -o placed.spk")


def test_probes_are_in_the_models_units_from_the_start():
    synpack("run net.spk --duration 1 --probe cells:1 --probe cells:3 --state state.csv")
    state = rows("state.csv")
    assert [float(row["time_ms"]) for row in state] == [0.5, 0.5, 1, 1]
    assert [float(row["voltage_mv"]) for row in state[:2]] == pytest.approx([-60.12, -51.35], abs=0.01)
    assert float(state[0]["current_na"]) == 0


def test_a_plot_counts_in_ms_and_leaves_the_sources_out():
    synpack("run net.spk --duration 250 --plot plot.svg")
    words = [text.strip() for text in ElementTree.parse("plot.svg").getroot().itertext() if text.strip()]
    assert "drive" not in words and words[2].endswith(" Hz")
    assert words[-7:] == ["0", "50", "100", "150", "200", "250", "ms"]


def test_the_plain_form_maps_to_the_same_image_which_keeps_it_all():
    synpack("convert net.json -o plain.json")
    synpack("map plain.json -o plain.spk")
    assert Path("plain.spk").read_bytes() == Path("net.spk").read_bytes()
    dump = json.loads(synpack("dump net.spk --json").stdout)
    assert (dump["step_ms"], dump["seed"], dump["populations"][0]["poisson_hz"]) == (0.5, 4, [6000])
    assert read_image(Path("net.spk").read_bytes())["populations"] == dump["populations"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("6000", "6001", "has poisson_hz 6000 in"),
        ("-51", "-52", "neuron 3 has start_voltage"),
        ("0.5", "1", "steps of 0.5 ms"),
    ],
)
def test_verify_sees_what_only_the_host_keeps(old, new, words):
    synpack("verify net.json net.spk")
    Path("other.json").write_text(json.dumps(MODEL).replace(old, new))
    assert words in synpack("verify other.json net.spk", status=1).stderr


def test_a_duration_needs_a_step():
    synpack("run net.spk --steps 3 --duration 3", status=2)
    assert "outside a run's" in synpack("run net.spk --duration 1e12", status=1).stderr
    synpack(f"map {DATA}/ring.json -o ring.spk")
    assert "--steps" in synpack("run ring.spk", status=2).stderr
    assert "no length" in synpack("run ring.spk --duration 3", status=1).stderr


def test_the_column_fires_as_in_brian2():
    """Brian2's rates are from tools/bench/models_beside_brian.py."""
    synpack(f"map {DATA}/column.json -o column.spk")
    found = list(rates("run column.spk --duration 400").values())[:8]
    assert found == pytest.approx([7.06, 18.44, 28.37, 47.00, 58.31, 52.02, 37.36, 59.18], rel=0.03)
