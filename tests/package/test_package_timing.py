"""Estimates, the trade and the files for SANA-FE, from Python."""

import io
from pathlib import Path

import program

import synpack

EXAMPLE = Path(__file__).parents[2] / "data" / "example.json"


def test_the_summary_has_the_estimate_unless_the_image_is_of_version_1():
    image = synpack.load(EXAMPLE).map()
    assert image.summary.step_ns > 1800
    assert round(image.summary.energy_pj / image.traffic().data["energy_pj"], 4) == 1
    assert (
        synpack.load_image(Path(__file__).parents[1] / "version1" / "two_chips.spk").summary.step_ns is None
    )


def test_the_trade_is_that_of_the_command(tmp_path):
    trade = synpack.load(EXAMPLE).trade(cores=4)
    assert (
        f"{trade}\n"
        == program.synpack("trade", EXAMPLE, "--cores", "4", "--plot", tmp_path / "command.svg").stdout
    )
    trade.plot(tmp_path / "package.svg")
    assert (
        (tmp_path / "package.svg").read_text() == (tmp_path / "command.svg").read_text() == trade._repr_svg_()
    )


def test_the_files_for_sanafe_are_those_of_the_command(tmp_path):
    image, netlist = synpack.load(EXAMPLE).map(), io.BytesIO()
    image.save(tmp_path / "a.spk")
    image.export_sanafe(tmp_path / "package.yaml", netlist)
    program.synpack(
        "export", tmp_path / "a.spk", "--architecture", tmp_path / "a.yaml", "--netlist", tmp_path / "a.net"
    )
    assert netlist.getvalue() == (tmp_path / "a.net").read_bytes()
    assert (tmp_path / "package.yaml").read_text() == (tmp_path / "a.yaml").read_text()
