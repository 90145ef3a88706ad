"""Evaluating and calibrating from Python."""

import io

import numpy as np
import pytest
from imported import evaluate
from keras_files import layer, normal, save, source
from nir_files import chain, pool

import synpack

pytestmark = pytest.mark.filterwarnings("ignore::synpack.ImportNote")

X = np.random.default_rng(0).random((50, 8))
Y = (np.maximum(X @ normal(8, 12), 0) @ normal(12, 3)).argmax(1)


@pytest.fixture
def model(tmp_path):
    hidden = layer("Dense", "a", normal(8, 12), use_bias=False, activation="relu")
    return save(tmp_path, source(8), hidden, layer("Dense", "b", normal(12, 3), use_bias=False))


def test_arrays_and_files_give_what_the_command_gives(model):
    data = model.with_name("data.npz")
    printed = evaluate(model, X, "--steps", 64, "--calibrate", data, y=Y)
    network = synpack.load(model, calibrate=X)
    for result in (
        network.evaluate(X, Y, steps=64),
        network.evaluate(X, Y, steps=64, image=network.map(), threads=3),
        synpack.load(model, calibrate=data).evaluate(data, steps=64),
    ):
        np.testing.assert_allclose(result.outputs, printed["outputs"], 1e-6)
        assert result.predictions.tolist() == printed["predictions"]
        assert (result.accuracy, result.unrounded.accuracy) == (printed["accuracy"], 1)
        assert (result.latency, result.worst_layer) == (2, printed["worst_layer"])
        assert [(layer.name, layer.size) for layer in result.layers] == [("a", 12), ("b", 3)]
    table = io.BytesIO()
    result.save_predictions(table)
    assert table.getvalue().startswith(b"sample,prediction,unrounded,label\n0,")
    assert "100.00% unrounded" in repr(result) and "Per sample" in str(result)


def test_failures_are_exceptions(model):
    network = synpack.load(model, calibrate=X)
    bare = network.evaluate(X, steps=4, chip_only=True, output="a")
    assert (bare.accuracy, bare.unrounded, bare.outputs.shape) == (None, None, (50, 12))
    with pytest.raises(synpack.InputError, match="--calibrate"):
        synpack.Run(synpack.load(model).map())
    with pytest.raises(synpack.MismatchError):
        network.evaluate(X, steps=4, image=synpack.Network([synpack.Population("a", 1)]).map())
    with pytest.raises(synpack.CancelledError):
        network.evaluate(X, steps=4, progress=lambda stage, *_: stage != "evaluate")
    with pytest.raises(synpack.InputError, match="own labels"):
        network.evaluate("data.npz", Y)


def test_load_takes_the_framework_the_reset_and_the_input_shape(tmp_path):
    path = chain(tmp_path, (1, 4, 4), pool(2, 2))
    with pytest.raises(synpack.InputError, match="--reset soft"):
        synpack.load(path, framework="sinabs")
    with pytest.raises(synpack.InputError, match="is none of snntorch"):
        synpack.load(path, framework="torch")
    network = synpack.load(path, framework="sinabs", reset="hard", input_shape=(1, 6, 2))
    assert network.populations[1].shape == (1, 3, 1)
