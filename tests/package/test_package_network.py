"""Building networks from arrays, and mapping them."""

import json
import pickle
from pathlib import Path

import h5py
import numpy as np
import program
import pytest
import scipy.sparse

import synpack
from synpack import Conv, Dense, Network, OneToOne, Population, Sparse

EXAMPLE = Path(__file__).parents[2] / "data/example.json"
WEIGHTS = np.arange(12).reshape(3, 4) * 3 % 7


def pair(*projections, **target):
    return Network([Population("a", 3, host=True), Population("b", 4, **target), *projections])


def image_bytes(*projections, **target):
    return bytes(pair(*projections, **target).map())


def misaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "weights",
    [
        *(
            WEIGHTS.astype(dtype)
            for dtype in ["i1", "u1", ">i2", "u4", "u8", "f2", ">f4", "f8", np.longdouble]
        ),
        WEIGHTS.tolist(),
        np.asfortranarray(WEIGHTS),
        WEIGHTS[::-1, ::-1].copy()[::-1, ::-1],
        np.repeat(WEIGHTS, 2, axis=1)[:, ::2],
        misaligned(WEIGHTS),
    ],
)
def test_any_type_and_stride_gives_the_same_image(weights):
    assert image_bytes(Dense("a", "b", weights)) == image_bytes(Dense("a", "b", WEIGHTS))


@pytest.mark.parametrize(
    "projection",
    [
        Dense("a", "b", WEIGHTS + 0.5),
        Dense("a", "b", WEIGHTS + 2**32),
        Dense("a", "b", 2**64 + 1),
        Dense("a", "b", np.uint64(2**64 - 1)),
        Dense("a", "b", WEIGHTS + np.longdouble(2) ** -60),
        Dense("a", "b", WEIGHTS + 1j),
        Dense("a", "b", np.nan),
        Dense("a", "b", "1"),
        Dense("a", "b", np.ma.masked_equal(WEIGHTS, 3)),
        Dense("a", "b", np.ones((1,) * 9)),
        Dense("a", "b", WEIGHTS.T),
        Dense("a", "b", 1, delays=256),
        Dense("a", "b", 1, weight_exp=2**32),
        Dense("a\0c", "b", 1),
        Sparse("a", "b", 1, pre=[2**32], post=[0]),
        Sparse("a", "b", scipy.sparse.eye(4, 3)),
        Sparse("a", "b", scipy.sparse.eye(3, 4), delays=[1, 2, 3]),
        Sparse("a", "b", scipy.sparse.eye(3, 4), pre=[0, 1, 2]),
        Conv("a", "b", 1, stride=2**32 + 1),
        Conv("a", "b", 1, padding=(1, 1, 1)),
        Conv("a", "b", 1, padding="full"),
    ],
)
def test_nothing_is_wrapped_cut_or_rounded(projection):
    network = pair()
    with pytest.raises(synpack.InputError):
        network.add(projection)
    assert network.projections == []


@pytest.mark.parametrize("part", [Population("c", -1), Population("c", 2.5), Population("c", 3, names=["x"])])
def test_bad_population_is_refused(part):
    with pytest.raises(synpack.InputError):
        Network([part])


def test_error_has_the_librarys_message():
    with pytest.raises(synpack.InputError, match=r"70.*62"):
        pair(Dense("a", "b", 1, delays=70))


@pytest.mark.parametrize("form", ["coo", "csr", "csc", "lil", "dok", "dia", "bsr"])
def test_sparse_matrix_has_the_synapses_of_its_dense_form(form):
    matrix, delays = (scipy.sparse.coo_matrix(values).asformat(form) for values in (WEIGHTS, WEIGHTS % 3))
    image = pair(Sparse("a", "b", matrix, delays=delays)).map()
    image.verify(pair(Dense("a", "b", WEIGHTS, delays=WEIGHTS % 3)))


def test_repeated_pairs_add_without_wrapping():
    matrix = scipy.sparse.coo_matrix((np.int8([100, 100]), ([1, 1], [2, 2])), shape=(3, 4))
    pair(Sparse("a", "b", matrix)).map().verify(pair(Sparse("a", "b", 200, pre=[1], post=[2])))


def test_every_field_means_what_it_does_in_a_file(tmp_path):
    kernel = np.arange(3 * 2 * 1 * 4).reshape(3, 2, 1, 4) - 9
    neuron = {"threshold": 90, "current_decay": 2000, "voltage_decay": 7, "refractory": 2}
    extras = {"bias": [1, 2, 3, 4], "bias_exp": 1, "rate": 0.25}
    conv = {"stride": [2, 1], "dilation": [1, 2], "padding": [1, 0, 2, 0], "groups": 2, "weight_exp": 1}
    names = [f"nö{i}" for i in range(60)]
    file = {
        "synpack": 1,
        "name": "all",
        "populations": [
            {"name": "in", "shape": [2, 6, 5], "host": True, "channels_first": True},
            {"name": "c", "shape": [3, 5, 4], "neuron": neuron, **extras},
            {"name": "d", "size": 60, "neuron": {"reset": "soft"}, "names": names},
        ],
        "projections": [
            {"from": "in", "to": "c", "type": "conv", "weights": kernel.tolist(), **conv},
            {"from": "c", "to": "d", "type": "one_to_one", "weights": 5, "delays": 3},
        ],
    }
    (tmp_path / "all.json").write_text(json.dumps(file))
    parts = [
        Population("in", (2, 6, 5), host=True, channels_first=True),
        Population("c", (3, 5, 4), **neuron, **extras),
        Conv("in", "c", kernel, **conv),
        OneToOne("c", "d", 5, delays=3),
        Population("d", 60, reset="soft", names=names),
    ]
    network = Network(parts, name="all")
    assert bytes(network.map()) == bytes(synpack.load(tmp_path / "all.json").map())
    assert network.populations[2] == synpack.PopulationInfo("d", 60, (60,), False, False, names)
    assert network.projections[1].source == "c" and network.projections[1].max_delay == 3


def test_image_is_the_command_lines(tmp_path):
    printed = program.synpack("map", EXAMPLE, "-o", tmp_path / "cli.spk", "--encoder", "dense1").stdout
    image = synpack.load(EXAMPLE).map(encoder="dense1")
    assert bytes(image) == (tmp_path / "cli.spk").read_bytes()
    assert str(image) + "\n" == printed


def test_network_and_image_survive_a_round_trip(tmp_path):
    network = synpack.load(EXAMPLE)
    network.save(tmp_path / "net.json")
    synpack.load(tmp_path / "net.json").map().save(tmp_path / "net.spk")
    image = pickle.loads(pickle.dumps(synpack.load_image(tmp_path / "net.spk")))
    assert bytes(image) == bytes(network.map())


def test_quantising_is_asked_for_and_told(tmp_path):
    (tmp_path / "edges.csv").write_text("pre,post,weight\n0,1,0.3\n1,2,-0.7\n")
    with pytest.raises(synpack.InputError, match="quantise"):
        synpack.load(tmp_path / "edges.csv")
    with pytest.warns(synpack.ImportNote, match="scale") as notes:
        synpack.load(tmp_path / "edges.csv", quantise=True)
    assert notes[0].filename == __file__


def test_each_failure_has_its_exception(tmp_path):
    with pytest.raises(synpack.NoFitError):
        Network([Population("a", 3000)]).map(cores=2)
    with pytest.raises(synpack.MismatchError):
        pair(Dense("a", "b", 1)).map().verify(pair(Dense("a", "b", 2)))
    with pytest.raises(synpack.FileError, match="missing"):
        synpack.load(tmp_path / "missing.json")
    with pytest.raises(synpack.InputError, match="cores"):
        pair().map(cores=2**32 + 1)


def test_arrays_are_quantised_only_when_asked():
    parts = [Population("a", 3, host=True), Population("b", 4, threshold=1.0), Dense("a", "b", WEIGHTS / 7)]
    with pytest.raises(synpack.InputError):
        Network(parts)
    with pytest.warns(synpack.ImportNote, match="scale") as notes:
        assert Network(parts, quantise=True).map().summary.synapses == np.count_nonzero(WEIGHTS)
    assert notes[0].filename == __file__


@pytest.mark.filterwarnings("ignore::synpack.ImportNote")
def test_what_is_added_to_a_quantised_network_is_scaled_with_it():
    weights = WEIGHTS / 7
    parts = [Population("a", 3, host=True), Population("b", 4, threshold=1.0), Dense("a", "b", weights)]
    more = Dense("b", "b", -3 * np.eye(4))
    whole = Network([*parts, more], quantise=True, weight_bits={"b": 6})
    network = Network(parts, quantise=True, weight_bits={"b": 6})
    weights[:] = 0
    with pytest.raises(synpack.InputError, match="nowhere"):
        network.add(Dense("b", "nowhere", 1))
    network.add(more)
    network.map().verify(whole)
    network.set_rates([[0, 0, 0]], 1)
    with pytest.raises(synpack.InputError, match="set_rates"):
        network.add(more)


@pytest.mark.filterwarnings("ignore::synpack.ImportNote")
def test_quantising_frees_cores_that_thresholds_and_decays_would_take():
    rng = np.random.default_rng(0)
    thresholds, decays = rng.uniform(0.5, 1.5, 512), rng.uniform(100, 900, 512)
    cells = Population("b", 512, threshold=thresholds, voltage_decay=decays)
    parts = [Population("a", 8, host=True), cells, Dense("a", "b", rng.normal(size=(8, 512)))]
    assert Network(parts, quantise=True, decays=32).map().summary.cores == 1


@pytest.mark.filterwarnings("ignore::synpack.ImportNote")
@pytest.mark.parametrize("mode", ["r", "r+"])
def test_a_file_loads_while_h5py_holds_it(tmp_path, mode):
    with h5py.File(tmp_path / "model.net", "w") as file:
        layer = {"type": "dense", "shape": [1], "weight": [[2, 4]], "neuron/type": "CUBA"}
        for key, value in (layer | {"neuron/iDecay": 1, "neuron/vDecay": 1, "neuron/vThMant": 1}).items():
            file[f"layer/0/{key}"] = value
    with h5py.File(tmp_path / "model.net", mode) as file:
        assert synpack.load(tmp_path / "model.net").projections[0].weights == 2
        assert file["layer/0/type"][()] == b"dense"


@pytest.mark.filterwarnings("ignore::synpack.ImportNote")
def test_the_options_of_a_table_reach_the_library(tmp_path):
    edges, cells, matrix = (tmp_path / name for name in ["edges.csv", "cells.csv", "matrix.csv"])
    edges.write_text("A;B, or so;C;sign;kind;x\na;A;1.000;-1;gap;0\nA;A;7;1;chemical;0\na;a;9;1;other;0\n")
    cells.write_text("cell,threshold\na,20\nA,30\n")
    matrix.write_text("A,a\n7,-1000\n-1000,0\n")
    common = {"exact_names": True, "neuron": {"bias": 2}, "neuron_table": cells}
    read = synpack.load(
        edges,
        columns={"source": 1, "target": "B, or so", "weight": "C", "neuron": "cell"},
        header=True,
        inhibitory={"sign": -1},
        undirected={"kind": "gap"},
        only={"kind": ["gap", "chemical"]},
        ignore="x",
        decimal=",",
        **common,
    )
    neurons = Population("neurons", 2, threshold=[30, 20], bias=2, names=["A", "a"])
    image = Network([neurons, Dense("neurons", "neurons", [[7, -1000], [-1000, 0]])]).map()
    image.verify(read)
    image.verify(synpack.load(matrix, matrix="columns", columns={"neuron": "cell"}, **common))
    with pytest.raises(synpack.InputError, match="inhibitory: needs a dict"):
        synpack.load(edges, inhibitory="sign=-1")


@pytest.mark.filterwarnings("ignore::synpack.ImportNote")
@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize(("thresholds", "kind"), [(12, "conv"), (12 * 9, "sparse")])
def test_folding_thresholds_changes_no_spike(channels_first, thresholds, kind):
    rng = np.random.default_rng(1)
    levels = np.resize([1, 2, 3, 4, 6, 8, 12, 16, 24, 48], thresholds)  # each divides the highest
    shapes = [(4, 6, 7), (12, 3, 3)] if channels_first else [(6, 7, 4), (3, 3, 12)]
    kernel = rng.integers(-1, 3, (2, 3, 2, 12))
    geometry = {"stride": 2, "dilation": (1, 2), "padding": (1, 0, 2, 1), "groups": 2}
    parts = [
        Population("a", shapes[0], host=True, channels_first=channels_first),
        Population("b", shapes[1], threshold=levels, bias=3, channels_first=channels_first),
        Conv("a", "b", kernel, delays=rng.integers(0, 3, kernel.shape), **geometry),
        synpack.OneToOne("b", "b", -1),
    ]
    networks = Network(parts), Network(parts, quantise=True)
    runs = [synpack.Run(network.map(), record=["b"]) for network in networks]
    for run in runs:
        run.poisson("a", 0.3, seed=1)
        run.advance(50)
    assert networks[1].projections[0].type == kind
    assert len(runs[0].spikes) > 100 and np.array_equal(runs[0].spikes, runs[1].spikes)
    assert len(set(networks[1].map().core(0, 0).profiles["threshold"])) == 1
