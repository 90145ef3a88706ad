"""Chips and assignments from Python."""

import pickle

import numpy as np
import pytest

import synpack
from synpack import Chip, Dense, Network, Population


def network(order=1):
    populations = [Population("in", 4, host=True), Population("a", 300), Population("b", 10)]
    return Network([*populations[::order], Dense("in", "a", 3), Dense("a", "b", 1)])


def test_a_chip_is_a_file_with_some_keys_changed(tmp_path):
    chip = Chip(compartments=np.int64(64), mesh=(2, 1), ns={"spike": 1 / 3})
    chip.save(tmp_path / "chip.json")
    other = Chip(tmp_path / "chip.json", ns={"hop_x": 0})
    assert other.data == chip.data | {"ns": Chip().data["ns"] | {"spike": 1 / 3, "hop_x": 0}}
    assert {chip, pickle.loads(pickle.dumps(chip)), eval(repr(chip), {"synpack": synpack})} == {chip}
    assert network().map(chip=tmp_path / "chip.json").chip == chip != network().map().chip
    with pytest.raises(synpack.InputError, match="words: needs a whole number from 1 to 65536"):
        Chip(words=0)


def test_the_chip_sets_cores_time_and_energy():
    free = dict.fromkeys(Chip().data["ns"], 0)
    chip = Chip(compartments=64, mesh=[1, 1], ns=free | {"barrier": 7}, pj=free | {"neuron": 2, "barrier": 5})
    first, *_, last = network().trade(chip=chip).data["points"]
    assert (first["cores"], first["chips"], last["budget"]) == (5, 2, 16)
    assert (first["step_ns"], first["energy_pj"]) == (7, 625)
    run = synpack.Run(network().map(chip=chip))
    run.advance(3)
    assert run.activity().per_step.data["step_ns"] == 7


def test_an_assignment_is_an_image_a_file_or_rows(tmp_path):
    image = network().map(assign=[(2, 3, 1, 9)], confine={"a": [(0, 4), (0, 6)]})
    homes = image.assignment()[["population", "neuron", "chip", "core"]]
    assert tuple(homes[303]) == (2, 3, 1, 9)
    assert {*homes["core"][:300]} <= {4, 6}
    image.save_assignment(tmp_path / "kept.csv")
    for assign in (image, tmp_path / "kept.csv", image.assignment(), homes):
        assert network().map(assign=assign).assignment()[[*homes.dtype.names]].tolist() == homes.tolist()
    assert tuple(network(-1).map(assign=image).assignment()[3])[:4] == (0, 3, 1, 9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"assign": [(3, 0, 0, 0)]}, r"assignment\[0\]: there is no population 3"),
        ({"confine": {"c": 0}}, "there is no population 'c'"),
        ({"confine": {"a": (0, 5)}}, "a list of chips and"),
    ],
)
def test_a_bad_assignment_is_refused(options, message):
    with pytest.raises(synpack.InputError, match=message):
        network().map(**options)


def test_the_tables_for_a_testbench_are_written(tmp_path):
    network().map().export_readmemh(tmp_path)
    assert "localparam CORES = 1," in (tmp_path / "board.vh").read_text()
