"""The image file against its description, and the images of version 1, which every release must open."""

import json
from pathlib import Path

import pytest
from image_reader import read_image
from program import as_json, synpack

KEPT = Path(__file__).resolve().parents[1] / "version1"
NAMES = ["every_feature", "two_chips"]


def assert_whole(network, image):
    verdict = synpack("verify", network, image)
    assert verdict.stderr == ""
    assert verdict.stdout.startswith("verified")
    default = {"chip": json.loads(synpack("chip").stdout)}
    assert default | read_image(image.read_bytes()) == as_json("dump", image)


@pytest.mark.parametrize("name", NAMES)
def test_an_image_of_version_1_opens_whole_and_verifies(name):
    assert_whole(KEPT / f"{name}.json", KEPT / f"{name}.spk")


@pytest.mark.parametrize("name", NAMES)
def test_a_new_image_is_as_the_page_says(name, tmp_path):
    synpack("map", KEPT / f"{name}.json", "-o", tmp_path / "new.spk")
    assert_whole(KEPT / f"{name}.json", tmp_path / "new.spk")


def test_an_image_records_its_chip(tmp_path):
    chip = {"synpack_chip": 1, "name": "é", "mesh": [3, 2], "compartments": 2048, "dead_cores": ["0:1"]}
    chip |= {"ns": {"hop_y": 1 / 3}, "axon_types": ["discrete", "pop32"]}
    (tmp_path / "chip.json").write_text(json.dumps(chip))
    network, image = KEPT / "every_feature.json", tmp_path / "new.spk"
    synpack("map", network, "--chip", tmp_path / "chip.json", "-o", image)
    assert_whole(network, image)
    recorded = read_image(image.read_bytes())["chip"]
    assert recorded == json.loads(synpack("chip", "--chip", tmp_path / "chip.json").stdout)
    assert recorded["ns"]["hop_y"] == 1 / 3


def test_verify_names_the_image_and_the_difference(tmp_path):
    network = json.loads((KEPT / "every_feature.json").read_text())
    network["projections"][3]["weights"] = [-7] * 299 + [-8]
    (tmp_path / "changed.json").write_text(json.dumps(network))
    verdict = synpack("verify", tmp_path / "changed.json", KEPT / "every_feature.spk", status=1)
    assert verdict.stdout == ""
    assert 'every_feature.spk: "field" neuron 299 to "field" neuron 299 on core ' in verdict.stderr
    assert verdict.stderr.endswith("delay 20: the image delivers weight -7, the network -8\n")


def test_damage_in_the_last_block_fails_each_command_that_reads_all(tmp_path):
    content = bytearray((KEPT / "every_feature.spk").read_bytes())
    content[-6] ^= 0x80
    image = tmp_path / "damaged.spk"
    image.write_bytes(content)
    for call in (["dump"], ["dump", "--json"], ["verify", KEPT / "every_feature.json"]):
        verdict = synpack(*call, image, status=1)
        assert verdict.stderr.endswith("damaged.spk: host block 0: damaged: the checksum is wrong\n")
