"""The JSON Schema and the reader agree on every key, type and range."""

import copy
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema
import pytest
from program import ROOT, synpack

SCHEMA = json.loads((ROOT / "data/network.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
ENDS = {"from": "cell", "to": "cell"}
# Shapes agree whichever one key changes, since only the reader can check them.
NETWORK = {
    "synpack": 1,
    "populations": [{"name": "alone", "size": 1, "neuron": {}}, {"name": "cell", "shape": [1, 1, 1]}],
    "projections": [
        {**ENDS, "type": "dense", "weights": 1},
        {**ENDS, "type": "sparse", "weights": 1, "pre": 0, "post": 0},
        {**ENDS, "type": "one_to_one", "weights": 1},
        {**ENDS, "type": "conv", "weights": [[[[1]]]], "kernel": 1, "stride": 3},
        {**ENDS, "type": "pool", "kernel": 1, "stride": 3},
        {**ENDS, "type": "random", "weights": 1, "probability": 1},
    ],
}
CELL = {"type": "IF_curr_exp", "v_rest": -65, "v_reset": -65, "v_thresh": 9, "v": {"normal": [0, 9]}}
MODEL = {"synpack": 1, "dt": 1, "populations": [{"name": "alone", "size": 1, "cell": CELL}]}
PLACES = [
    ((), SCHEMA),
    (("populations", 0), SCHEMA["definitions"]["population"]),
    (("populations", 0, "neuron"), SCHEMA["definitions"]["neuron"]),
    *((("projections", i), SCHEMA["definitions"]["projection"]) for i in range(6)),
    (("populations", 0, "cell"), SCHEMA["definitions"]["cell"]),
]
ABSENT = object()


def read(document: Any) -> subprocess.CompletedProcess[str]:
    return synpack("convert /dev/stdin -o /dev/null", input=json.dumps(document), status=None)


def changed(place: tuple[Any, ...], key: str, value: Any) -> Any:
    document = inner = copy.deepcopy(MODEL if "cell" in place else NETWORK)
    for step in place:
        inner = inner[step]
    inner[key] = value
    if value is ABSENT:
        del inner[key]
    return document


def trial_values(key: str, rule: dict[str, Any], thorough: bool) -> Iterator[Any]:
    yield from (ABSENT, 1)
    if not thorough:
        return
    yield from (None, True, -1, {"path": "x"})
    if key not in ("populations", "projections", "weights"):
        yield [1]
    if key not in ("from", "to"):
        yield "a"
    if key != "type":
        yield from rule.get("enum", [])
    if key == "delays":
        yield from (62, 63, 0.5)
    yield from ({"normal": [1, 0]}, {"normal": [1]}) if key in ("weights", "bias", "tau_m") else ()
    for bound, step in (("minimum", -1), ("maximum", 1)):
        if bound in rule:
            yield from (rule[bound], rule[bound] + step)


@pytest.mark.parametrize(("place", "rules"), PLACES)
def test_both_accept_and_refuse_the_same(place: tuple[Any, ...], rules: dict[str, Any]) -> None:
    thorough = place[:1] != ("projections",) or place[1] == 3
    for key, rule in rules["properties"].items():
        for value in trial_values(key, rule, thorough):
            if key in ("pre", "post") and value == 1:
                value = 0  # the schema cannot know the population's size
            document = changed(place, key, value)
            result = read(document)
            assert result.returncode == (0 if VALIDATOR.is_valid(document) else 1), (
                key,
                value,
                result.stderr,
            )


def test_the_schema_has_every_key_that_the_reader_knows() -> None:
    for place, rules in PLACES:
        document = changed(place, "?" * 20, 0)
        assert not VALIDATOR.is_valid(document)
        known = re.search("known here: (.*)", read(document).stderr)
        assert known
        assert set(known[1].split(", ")) <= set(rules["properties"])


def test_examples_and_converted_files_are_valid(tmp_path: Path) -> None:
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    for name in ("data/brunel.json", "data/column.json"):
        VALIDATOR.validate(json.loads((ROOT / name).read_bytes()))
    for name in ("data/example.json", "data/ring.json", "tests/version1/network.json"):
        synpack("convert", ROOT / name, "-o", tmp_path / "out.json")
        VALIDATOR.validate(json.loads((ROOT / name).read_bytes()))
        VALIDATOR.validate(json.loads((tmp_path / "out.json").read_bytes()))
