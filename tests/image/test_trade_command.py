"""The table and the plot of cores against time and energy."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from program import synpack


@pytest.fixture(autouse=True)
def network(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    populations = [{"name": "in", "size": 5000, "host": True}, {"name": "out", "size": 5000}]
    projections = [{"from": "in", "to": "out", "type": "one_to_one", "weights": 600}]
    Path("net.json").write_text(
        json.dumps({"synpack": 1, "populations": populations, "projections": projections})
    )


def points(options=""):
    return json.loads(synpack(f"trade net.json --json {options}").stdout)["points"]


def test_budgets_grow_from_the_fewest_cores_to_the_largest():
    assert [point["budget"] for point in points()] == [None, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256]
    assert [point["budget"] for point in points("--cores 10 --chips 1")] == [None, 6, 8, 10]
    assert [point["budget"] for point in points("--cores 5")] == [None]
    assert "net.json: needs" in synpack("trade net.json --cores 4 --plot trade.svg", status=1).stderr
    assert not Path("trade.svg").exists()


def test_each_row_is_what_map_gives_at_the_same_rates():
    Path("spikes.csv").write_text("step,population,neuron\n0,in,3\n1,out,3\n3,in,4000\n")
    for point in points("--cores 12 --rates spikes.csv"):
        budget = f"--cores {point['budget']}" if point["budget"] else ""
        summary = json.loads(synpack(f"map net.json -o net.spk --rates spikes.csv --json {budget}").stdout)
        mapped = {**summary, **summary["per_step"], "budget": point["budget"]}
        assert point == {key: mapped[key] for key in point}
        assert mapped["spikes"] == 0.75


def test_the_plot_shows_the_figures_of_the_table():
    rows = [
        line.split() for line in synpack("trade net.json --cores 8 --plot trade.svg").stdout.splitlines()[3:]
    ]
    plot = ElementTree.parse("trade.svg")
    labels = [text.text for text in plot.findall(".//{*}text")]
    assert len(plot.findall(".//{*}circle")) == 2 * len(rows) == 6
    for budget, cores, _, time, time_unit, _, energy, energy_unit, _ in rows:
        assert {budget, cores, f"{time} {time_unit}", f"{energy} {energy_unit}"} <= set(labels)
