"""Assignments on the command line: their table, and what is refused."""

import csv
import io
import json
import os

import pytest
from program import as_json, synpack

NETWORK = {
    "synpack": 1,
    "populations": [
        {"name": "in", "size": 4, "host": True},
        {"name": "=a,b", "size": 1500},
        {"name": "out", "size": 3, "names": ["x", "-y", "z"]},
    ],
    "projections": [
        {"from": "in", "to": "=a,b", "type": "dense", "weights": 3},
        {"from": "=a,b", "to": "out", "type": "dense", "weights": 1},
    ],
}
HEADER = "population,neuron,chip,core\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.json").write_text(json.dumps(NETWORK))
    (tmp_path / "chip.json").write_text('{"synpack_chip": 1, "dead_cores": ["0:0", "0:9"]}')


def mapping(table, *options):
    with open("kept.csv", "w", newline="") as file:
        file.write(table)
    return synpack(
        "map",
        "net.json",
        "--chip",
        "chip.json",
        "--assign",
        "kept.csv",
        "-o",
        "net.spk",
        *options,
        status=None,
    )


def homes(table=HEADER, *options):
    assert mapping(table, *options).stderr == ""
    synpack("verify", "net.json", "net.spk")
    return synpack("dump", "net.spk", "--assignment").stdout


def sites(table, population):
    rows = csv.DictReader(io.StringIO(table))
    return [(int(row["chip"]), int(row["core"])) for row in rows if row["population"] == population]


def test_the_table_says_where_each_neuron_lives():
    rows = list(csv.reader(io.StringIO(homes())))
    assert rows[0] == ["population", "neuron", "chip", "core", "compartment", "name"]
    assert [row[5] for row in rows[-3:]] == ["x", "'-y", "z"]
    cores = as_json("dump net.spk")["cores"]
    assert [(row[0].lstrip("'"), *map(int, row[1:5])) for row in rows[1:]] == sorted(
        (own["population"], own["neuron"], core["chip"], core["core"], own["compartment"])
        for core in cores
        for own in core["neurons"]
    )


def test_a_dumped_table_keeps_every_neuron_on_its_core():
    first = homes(HEADER + "out,0,1,77\n")
    again = homes(first)
    assert sites(first, "out")[0] == (1, 77)
    assert [sites(again, name) for name in ("'=a,b", "out")] == [
        sites(first, name) for name in ("'=a,b", "out")
    ]


def test_a_table_as_a_spreadsheet_saves_it_is_the_same():
    saved = '\ufeffCore;Chip;Neuron;Population\r\n77;1;0,0;"out"\r\n;;;\r\n77;1;0;out\r\n'
    assert homes(saved) == homes(HEADER + "out,0,1,77\n")


def test_a_population_is_confined_by_the_table_or_by_an_option():
    table = homes(HEADER + "out,*,2,*\n", "--confine", "=a,b=0:9-10", "--confine", "=a,b=0:100")
    assert {chip for chip, _ in sites(table, "out")} == {2}
    assert set(sites(table, "'=a,b")) == {(0, 10), (0, 100)}


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("ou,0,0,1", [], 'kept.csv: line 2: there is no population "ou"; did you mean "out"?'),
        ("in,0,0,1", [], 'line 2: population "in" is on the host, so it takes no core'),
        ("out,3,0,1", [], 'line 2: population "out" has no neuron 3: its neurons are 0 to 2'),
        ("out,0,0,128", [], "line 2: there is no core 0:128: a chip has the cores 0 to 127"),
        ("out,0,16384,0", [], "line 2: there is no chip 16384"),
        ("out,0,0,-1", [], "line 2: core -1 is negative"),
        ("out,0,0,9", [], "line 2: core 0:9 is dead"),
        ("out,0,0,*", [], "line 2: a single neuron needs a core"),
        ("out,0,0,1\nout,0,0,2", [], 'line 3: neuron 0 of "out" is assigned twice: to core 0:2, and earlier'),
        ("out,*,0,9", [], 'population "out" is confined to cores that are all dead'),
        ("out,0,0,1", ["--confine", "out=1"], "outside the cores that its population is confined to"),
        ("out,0,1,1", ["--chips", "1"], "core 1:1 has an assigned neuron, but --chips 1 ends with chip 0"),
        ("out,0,0,1\nout,1,0,2", ["--cores", "1"], "the assignment names 2 cores, but --cores allows 1"),
        ("", ["--confine", "ou=1"], '--confine: there is no population "ou"'),
        ("", ["--confine", "out=0:120-4000000000"], "--confine: there is no core 0:128"),
        ("", ["--confine", "=a,b=0:1"], "confined"),
    ],
)
def test_what_cannot_be_is_refused(rows, options, message):
    verdict = mapping(HEADER + rows + "\n", *options)
    assert verdict.returncode == 1
    assert message in verdict.stderr
    assert not os.path.exists("net.spk")


def test_a_core_that_is_too_full_is_named_with_its_resource():
    verdict = mapping(HEADER + "".join(f'"=a,b",{neuron},0,5\n' for neuron in range(1025)))
    assert verdict.returncode == 1
    assert "core 0:5" in verdict.stderr
    assert "compartments" in verdict.stderr


def test_a_table_of_other_names_is_refused():
    assert 'neuron 2 of "out" is named "z", not "x"' in mapping("name," + HEADER + "x,out,2,0,1\n").stderr


@pytest.mark.parametrize("text", ["out", "out=", "out=0:", "out=0:5-4", "out=0:1x"])
def test_a_confinement_that_makes_no_sense_is_a_wrong_call(text):
    assert mapping(HEADER, "--confine", text).returncode == 2
