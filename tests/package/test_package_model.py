"""Models in their own units, from Python."""

import json
import math

import numpy as np
import pytest

import synpack
from synpack import (
    IF_curr_delta,
    IF_curr_exp,
    LogNormal,
    Network,
    Normal,
    OneToOne,
    Population,
    Random,
    Uniform,
)

pytestmark = pytest.mark.filterwarnings("ignore::synpack.ImportNote")

PARTS = [
    Population("drive", 50, host=True, poisson_hz=Uniform(2000, 4000)),
    Population(
        "e",
        50,
        cell=IF_curr_exp(cm=0.25, tau_syn_E=2, tau_syn_I=2, v=Normal(-58, 3, high=-51)),
        positions=Uniform(0, 1),
        dimensions=3,
    ),
    OneToOne("drive", "e", 0.04),
    Random(
        "e",
        "e",
        LogNormal(-3, 0.5, factor=-1),
        delays=Uniform(1, 3),
        in_degree=9,
        allow_self_connections=False,
    ),
    Random("e", "e", 0.01, probability=0.9, falloff=("gaussian", 0.2), period=1),
]
CELL = {
    "type": "IF_curr_exp",
    "cm": 0.25,
    "tau_syn_E": 2,
    "tau_syn_I": 2,
    "v": {"normal": [-58, 3], "high": -51},
}
LOOP = {"from": "e", "to": "e", "type": "random"}
FILE = {
    "synpack": 1,
    "dt": 0.25,
    "seed": 2,
    "populations": [
        {"name": "drive", "size": 50, "host": True, "poisson_hz": {"uniform": [2000, 4000]}},
        {"name": "e", "size": 50, "cell": CELL, "positions": {"uniform": [0, 1]}, "dimensions": 3},
    ],
    "projections": [
        {"from": "drive", "to": "e", "type": "one_to_one", "weights": 0.04},
        LOOP
        | {
            "weights": {"lognormal": [-3, 0.5], "factor": -1},
            "delays": {"uniform": [1, 3]},
            "in_degree": 9,
            "allow_self_connections": False,
        },
        LOOP | {"weights": 0.01, "probability": 0.9, "falloff": {"gaussian": 0.2}, "period": 1},
    ],
}


def image_bytes(network, tmp_path):
    network.map().save(tmp_path / "net.spk")
    return (tmp_path / "net.spk").read_bytes()


def test_parts_give_the_image_of_the_file_also_one_by_one(tmp_path):
    (tmp_path / "net.json").write_text(json.dumps(FILE))
    right = image_bytes(synpack.load(tmp_path / "net.json"), tmp_path)
    with pytest.warns(synpack.ImportNote, match="tau_m 20 ms became 19.95"):
        assert image_bytes(Network(PARTS, dt=0.25, seed=2), tmp_path) == right
    network = Network(dt=0.25, seed=2)
    for part in PARTS:
        network.add(part)
    assert network.dt == 0.25 and image_bytes(network, tmp_path) == right


def test_a_run_counts_in_ms_hz_and_mv():
    cell = IF_curr_delta(tau_m=10, i_offset=np.array([1.0, 3.0]), tau_refrac=0)
    run = synpack.Run(Network([Population("a", 2, cell=cell)], dt=0.2).map())
    run.probe("a", 0)
    run.advance(ms=1000)
    assert run.steps == 5000 and run.rates()["a"] == pytest.approx(1000 / (10 * math.log(2)) / 2, rel=0.02)
    times = run.readings["time_ms"]
    assert run.readings["voltage_mv"] == pytest.approx(-55 - 10 * np.exp(-times / 10), abs=0.02)


def test_sources_are_recorded_on_request_and_follow_the_seed():
    image = Network(PARTS, dt=0.25).map()
    runs = [synpack.Run(image), synpack.Run(image, record=["drive"]), synpack.Run(image, seed=1)]
    for run in runs:
        run.advance(ms=100)
    assert set(runs[0].spikes["population"]) == {1}
    assert len(runs[1].spikes) == round(runs[1].rates()["drive"] * 50 / 10)
    assert runs[0].rates() == runs[1].rates() != runs[2].rates()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Network(PARTS), 'give "dt"'),
        (lambda: Network(PARTS, dt=0), "must be over 0"),
        (lambda: Network([*PARTS, Random("e", "e", 1)], dt=1), "exactly one of"),
        (lambda: Network([Population("a", 2)]).add(Random("a", "a", 1, total=1)), "with dt or seed"),
        (lambda: synpack.Run(Network(PARTS, dt=1).map()).advance(1, ms=1), "give one"),
    ],
)
def test_wrong_calls_say_why(make, words):
    with pytest.raises(synpack.InputError, match=words):
        make()
