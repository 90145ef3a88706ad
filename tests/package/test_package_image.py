"""Looking inside an image, and running it."""

import gc
import html
import io
import json

import numpy as np
import pytest

import synpack
from synpack import Network, OneToOne, Population, Run


def relay():
    """A spike of in[i] makes out[i] spike."""
    return Network(
        [
            Population("in", 3, host=True),
            Population('"out"', 3, threshold=10, bias=[0, 0, -1], names=["x", "y", "z"]),
            OneToOne("in", '"out"', [50, 60, 70], delays=2),
        ]
    )


@pytest.fixture
def image():
    return relay().map()


def test_tables_are_those_of_the_dump(image):
    output = io.BytesIO()
    image.dump(output, json=True)
    (dumped,) = json.loads(output.getvalue())["cores"]
    core = image.core(dumped["chip"], dumped["core"])
    assert core.memory.tobytes().hex() == dumped["memory"]
    assert core.neurons["bias"].tolist() == [neuron["bias"] for neuron in dumped["neurons"]]
    assert core.input_axons["ptr"].tolist() == [axon["ptr"] for axon in dumped["input_axons"]]
    assert core.profiles["threshold"].tolist() == [10]
    assert image.cores[["neuron_count", "words"]].tolist() == [(3, len(core.memory))]
    assert [len(block.neurons) for block in image.host_blocks()] == [3]
    assert (image.summary.synapses, image.summary.used["compartments"]) == (3, 3)


def test_answers_come_as_text_and_data(image):
    place = image.cores[0]
    for answer in [
        image.explain(),
        image.explain_core(place["chip"], place["core"]),
        image.trace("in", 1),
        image.trace('"out"', "y", reverse=True),
        image.traffic(),
    ]:
        assert str(answer).startswith(answer.line)
        assert answer.data["answer"] == answer.line


def test_what_does_not_exist_is_an_error(image):
    for ask in [
        lambda: image.core(1, 0),
        lambda: image.core(2**32, 0),
        lambda: image.trace("in", 3),
        lambda: image.trace("inn", 0),
        lambda: image.traffic({"in": [1, 1]}),
    ]:
        with pytest.raises(synpack.InputError):
            ask()


def test_traffic_takes_rates(image):
    assert image.traffic({"in": [0.5, 0.25, 0]}).data["messages"] == 0.75


def test_notebook_shows_the_report(image):
    assert html.unescape(image._repr_html_().split('"')[1]) == image.report()


def test_failed_write_names_its_cause(image):
    with pytest.raises(synpack.FileError, match="No space left"):
        image.dump("/dev/full")


def test_run_delivers_spikes_after_their_delay(image):
    run = Run(image, record='"out"')
    run.probe('"out"', "z")
    run.inject("in", [0, 4], 1)
    run.advance(10)
    assert run.spikes.tolist() == [(3, 1, 1), (7, 1, 1)]
    assert run.samples["voltage"].tolist() == list(range(-1, -11, -1))
    assert run.state('"out"').spike_counts.tolist() == [0, 2, 0]
    assert (run.steps, run.activity().synaptic_operations) == (10, 2)
    assert "<svg" in run.plot() and "10 steps" in str(run)
    run.clear()
    assert len(run.spikes) == 0


def test_spikes_replay_from_a_table_and_from_a_file(image, tmp_path):
    first = Run(image, record=["in"])
    first.poisson("in", 0.3, seed=2**63)
    first.advance(50)
    first.save_spikes(tmp_path / "in.csv")
    assert len(first.spikes) > 20
    for spikes in [first.spikes, first.spikes.tolist(), tmp_path / "in.csv"]:
        again = Run(image, record=["in"])
        again.inject_spikes(spikes)
        again.advance(50)
        assert again.spikes.tolist() == first.spikes.tolist()


@pytest.mark.parametrize("step", [-1, 2**32, 0.5, np.nan])
def test_steps_do_not_wrap(image, step):
    with pytest.raises(synpack.InputError):
        Run(image).inject("in", step, 0)


def test_measured_rates_reach_the_image():
    network = relay()
    network.set_rates([(0, 0, 1), (1, 0, 1)], steps=8)
    assert network.map().host_blocks()[0].neurons["rate"].tolist() == [0, 0.25, 0]


def test_run_keeps_its_image_alive():
    run = Run(relay().map())
    del run.image
    gc.collect()
    run.inject_spikes([(0, 0, 0)])
    run.advance(5)
    assert run.spikes.tolist() == [(0, 0, 0), (3, 1, 0)]


def test_a_run_stops_at_a_wrap_and_can_be_reset():
    parts = [synpack.Population("in", 300, host=True), synpack.Population("out", 1)]
    image = synpack.Network([*parts, synpack.Dense("in", "out", -127)]).map()
    strict, wrapping = Run(image), Run(image, wrap=True)
    strict.inject("in", 0, range(300))
    wrapping.inject("in", 0, range(300))
    with pytest.raises(synpack.WrapError, match=r"step 1, neuron out\[0\]"):
        strict.advance(3)
    wrapping.advance(3)
    assert wrapping.activity().wraps == 1
    strict.reset()
    strict.set_biases("out", 100)
    strict.advance(3)
    assert (strict.steps, strict.state("out").voltages.tolist()) == (3, [300])
