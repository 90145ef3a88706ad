"""The dump and trace commands."""

import pytest
from program import as_json, synpack


def test_one_core_agrees_with_the_whole_dump(image, cores, tmp_path):
    site, core = max(cores.items(), key=lambda item: len(item[1]["memory"]))
    alone = as_json("dump", image, "--core", site)
    assert {key: alone[key] for key in core} == core
    assert synpack("dump", image, "--core", site, "--brief").stdout == alone["answer"] + "\n"
    assert synpack("dump", image, "--core", site).stdout in synpack("dump", image).stdout

    synpack("dump", image, "--core", site, "--raw", tmp_path / "m.bin", "--raw", tmp_path / "m.hex")
    assert (tmp_path / "m.bin").read_bytes().hex() == core["memory"]
    assert (
        "".join(bytes.fromhex(line)[::-1].hex() for line in (tmp_path / "m.hex").read_text().split())
        == core["memory"]
    )


def test_summary_and_traffic_agree_when_every_rate_is_one(image):
    summary, traffic = as_json("dump", image, "--summary"), as_json("dump", image, "--traffic")
    assert (summary["neurons"], summary["synapses"]) == (6000, 3002)
    assert (traffic["rates"], traffic["spikes"], traffic["messages"]) == (
        "all_one",
        6003,
        summary["messages"],
    )


@pytest.mark.parametrize(
    ("words", "neuron"), [(["2"], 2), (["2", "--name"], 0), (["700"], 1), (["left eye"], 2)]
)
def test_digits_are_a_number_before_they_are_a_name(image, words, neuron):
    assert as_json("trace", image, "in", *words)["neuron"] == neuron


def test_reverse_trace_names_the_sources(image):
    sources = as_json("trace", image, "wide", 5, "--reverse")["sources"]
    assert [(s["name"], s["weight"], s["delay"]) for s in sources] == [("2", 7, 0), ("left eye", -9, 3)]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["dump", "--core", "1:0"], 1, "chips 0 to 0"),
        (["dump", "--core", "5"], 2, "CHIP:CORE"),
        (["dump", "--core", "0:4294967296"], 2, "CHIP:CORE"),
        (["dump", "--raw", "core.bin"], 2, "needs --core"),
        (["dump", "--summary", "--traffic"], 2, "do not go together"),
        (["trace", "wide", "3000"], 1, "0 to 2999"),
        (["trace", "narrow", "0"], 1, '"wide"'),
        (["report", "-o", "/dev/full"], 1, "No space left"),
    ],
)
def test_a_wrong_request_gets_one_line_with_what_is_valid(image, words, status, message):
    (line,) = synpack(words[0], image, *words[1:], status=status).stderr.splitlines()
    assert message in line
