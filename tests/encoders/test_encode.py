"""`synpack encode` and `synpack dump --flat`."""

import json
import random

import pytest
from program import ROOT, synpack

GOLDEN = ROOT.parent / "shared/data/golden/encoders.json"
EVERY_KEY = {
    "name": 'mine, "quoted"',
    "encoder": "dense2",
    "shared_sign": True,
    "weight_bits": 8.0,
    "weight_exp": 1,
    "index_offset": 1,
    "index_mult": 2,
    "soft_reset": True,
    "max_entry_synapses": 3,
    "ids": [4, 6, 7],
    "weights": [3, 1e2, 5],
    "delays": [1, 9, 0],
    "kernel_ids": [11, 12, 13],
    "entries": "stale",
    "words": -1,
}


def output(*words):
    result = synpack(*words)
    assert result.stderr == ""
    return result.stdout


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "lists.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    return save


@pytest.mark.skipif(not GOLDEN.exists(), reason="needs NxTF's recorded results")
def test_classic_encoders_give_what_nxtf_gave(saved):
    recorded = json.loads(GOLDEN.read_text())
    bare = [{key: value for key, value in one.items() if key not in ("entries", "words")} for one in recorded]
    assert json.loads(output("encode", saved(bare), "--json")) == recorded

    optimal = json.loads(output("encode", saved([{**one, "encoder": "optimal"} for one in bare]), "--json"))
    for ours, theirs in zip(optimal, recorded, strict=True):
        assert sum(e["bits"] for e in ours["entries"]) <= sum(e["bits"] for e in theirs["entries"])


def test_json_keeps_the_users_keys_and_renews_the_rest(saved):
    [result] = json.loads(output("encode", saved([EVERY_KEY]), "--json"))
    assert {**result, "entries": "stale", "words": -1} == EVERY_KEY
    assert result["words"] == 2
    assert result["entries"][0] == {
        "format": {
            "compression": "dense",
            "sign": "excitatory",
            "weight_bits": 8,
            "weight_exp": 1,
            "delay_bits": 4,
            "index_bits": 6,
            "skip_bits": 0,
            "index_offset": 1,
            "index_mult": 2,
            "soft_reset": True,
        },
        "prefix": 4,
        "indices": [0, 1, 2],
        "weights": [6, 0, 200],
        "delays": [1, 0, 9],
        "kernel_ids": [11, 0, 12],
        "compartments": [13, 16, 19],
        "bits": 52,
    }


def test_text_shows_entries_and_every_encoders_total(saved):
    lines = output("encode", saved([{"ids": [0, 1, 2, 4], "weights": [1, 1, 1, 1]}])).splitlines()
    assert lines[0] == "List 0, optimal: 4 synapses in 21 bits, 1 word"
    assert lines[3].split() == ["weights", "1", "1", "1", "0", "1"]
    assert [line.split()[:3] for line in lines[-5:]] == [
        ["optimal", "21", "1"],
        ["sparse", "66", "2"],
        ["runlength", "56", "1"],
        ["dense1", "64", "2"],
        ["dense2", "56", "1"],
    ]


def test_a_total_that_leaves_lists_out_is_not_shown(saved):
    lines = output("encode", saved([{"ids": [0], "weights": [1001]}, EVERY_KEY]), "--brief").splitlines()
    assert lines[-1].split() == ["dense2", "cannot", "hold", "1", "list"]


def test_a_byte_order_mark_and_an_empty_list_are_fine(saved):
    path = saved(b'\xef\xbb\xbf[\r\n{"ids": [], "weights": [], "delays": null}]')
    assert json.loads(output("encode", path, "--json"))[0]["entries"] == []
    assert output("encode", saved([]), "--json") == "[]\n"


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (3, "[1]: needs an object"),
        ({"ids": 1, "weights": [2]}, "[1].ids: needs a list"),
        ({"ids": [1], "weights": ["2"]}, "[1].weights[0]: needs a number"),
        ({"ids": [1], "weights": [2.5]}, "[1].weights[0]: 2.5 is not an integer"),
        (
            {"ids": [1], "weights": [2], "delay": [3]},
            '[1].delay: there is no such key; did you mean "delays"',
        ),
        ({"ids": [1], "weights": [2], "encoder": "dense3"}, '[1].encoder: "dense3" is unknown'),
        ({"ids": [1], "weights": [2], "index_mult": -1}, "[1].index_mult: -1"),
        ({"ids": [1, 1], "weights": [2, 2], "encoder": "sparse"}, "[1].ids[1]: 1 repeats"),
    ],
)
def test_a_bad_list_prints_nothing_but_its_place(saved, second, message):
    result = synpack("encode", saved([EVERY_KEY, second]), "--json", status=1)
    assert result.stdout == ""
    assert f"lists.json: {message}" in result.stderr


def mapped(folder, weights, *options):
    network = {
        "synpack": 1,
        "populations": [
            {"name": "in", "size": len(weights), "host": True},
            {"name": "out", "size": len(weights[0]), "neuron": {"threshold": 10}},
        ],
        "projections": [{"from": "in", "to": "out", "type": "dense", "weights": weights, "delays": 2}],
    }
    (folder / "net.json").write_text(json.dumps(network))
    output("map", folder / "net.json", "-o", folder / "net.spk", *options)
    return folder / "net.spk"


def bell_shaped(sources, targets):
    generator = random.Random(1)
    return [[round(generator.gauss(0, 1 + i % 60)) for _ in range(targets)] for i in range(sources)]


def test_flat_rows_deliver_the_networks_weights(tmp_path):
    weights = bell_shaped(30, 1500)
    image = mapped(tmp_path, weights, "--max-formats", 7)
    flat = json.loads(output("dump", image, "--flat", "--json"))
    dump = json.loads(output("dump", image, "--json"))
    assert flat["columns"] == ["index", "weight", "delay", "format_id", "mantissa"]
    cores = {(core["chip"], core["core"]): core for core in flat["cores"]}
    neurons = {
        (c["chip"], c["core"], n["compartment"]): n["neuron"] for c in dump["cores"] for n in c["neurons"]
    }
    delivered = [[0] * len(row) for row in weights]
    for source in dump["host_inputs"]:
        for link in source["axons"]:
            core = cores[link["chip"], link["core"]]
            axon = core["input_axons"][link["axon"]]
            first = axon["pointer"] + sum(axon["lengths"][: source["atom"]])
            for index, weight, delay, format_id, mantissa in core["rows"][first:][
                : axon["lengths"][source["atom"]]
            ]:
                form = core["formats"][format_id - 1]
                assert (form["id"], mantissa * 2.0 ** form["weight_exp"]) == (format_id, weight)
                assert delay == 2 or weight == 0
                compartment = axon["base"] + form["index_offset"] + index * (form["index_mult"] + 1)
                delivered[source["neuron"]][neurons[link["chip"], link["core"], compartment]] += weight
    assert delivered == weights

    last = flat["cores"][-1]
    text = output("dump", image, "--flat", "--core", f"{last['chip']}:{last['core']}").splitlines()
    index, weight, delay, format_id, mantissa = last["rows"][-1]
    assert [int(cell) for cell in text[-1].split()] == [
        len(last["rows"]) - 1,
        index,
        weight,
        mantissa,
        delay,
        format_id,
    ]


def test_flat_view_names_the_option_that_it_needs(tmp_path):
    result = synpack("dump", mapped(tmp_path, bell_shaped(200, 300)), "--flat", status=1)
    assert result.stdout == ""
    assert "map with --max-formats 7" in result.stderr
