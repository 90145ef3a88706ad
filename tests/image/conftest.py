"""The image that the tests of dump, trace and report look into."""

import json

import pytest
from program import as_json, synpack

ODD = "</script><!--<script><img src=x onerror=\"document.title='run'\">&amp; 'é神"
NETWORK = {
    "synpack": 1,
    "name": ODD,
    "populations": [
        {"name": "in", "size": 3, "host": True, "names": ["2", "700", "left eye"]},
        {"name": "wide", "size": 3000},
        {"name": ODD, "size": 3000},
    ],
    "projections": [
        {
            "from": "in",
            "to": "wide",
            "type": "sparse",
            "pre": [0, 2],
            "post": [5, 5],
            "weights": [7, -9],
            "delays": [0, 3],
        },
        {"from": "wide", "to": ODD, "type": "one_to_one", "weights": 12},
    ],
}


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspect")
    (folder / "net.json").write_text(json.dumps(NETWORK))
    synpack("map", folder / "net.json", "-o", folder / "net.spk")
    return folder / "net.spk"


@pytest.fixture(scope="module")
def cores(image):
    return {f"{core['chip']}:{core['core']}": core for core in as_json("dump", image)["cores"]}
