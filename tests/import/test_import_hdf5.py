"""HDF5 files that are damaged, too large for their size, or point at other files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest
from imported import Imported, Tree, refusal, write

NEURON: Tree = {"type": "CUBA", "iDecay": 1, "vDecay": 1, "vThMant": 1}
WEIGHT = np.array([[2.0, 4.0]])


def with_weight(folder: Path, make: Callable[[h5py.Group, str], object]) -> Path:
    """make gets the layer, and another file that holds sound weights."""
    other = str(folder / "other.h5")
    with h5py.File(other, "w") as file:
        file["weight"] = WEIGHT
    path = write(folder, {"layer": {"0": {"type": "dense", "shape": [1], "neuron": NEURON}}})
    with h5py.File(path, "a") as file:
        make(file["layer/0"], other)
    return path


def external_link(layer: h5py.Group, other: str) -> None:
    layer["weight"] = h5py.ExternalLink(other, "weight")


def link_through_a_link(layer: h5py.Group, other: str) -> None:
    layer["door"] = h5py.ExternalLink(other, "/")
    layer["weight"] = h5py.SoftLink("door/weight")


def external_storage(layer: h5py.Group, other: str) -> None:
    layer.create_dataset("weight", data=WEIGHT, external=[(other + ".raw", 0, WEIGHT.nbytes)])


def virtual_dataset(layer: h5py.Group, other: str) -> None:
    layout = h5py.VirtualLayout(WEIGHT.shape, WEIGHT.dtype)
    layout[:] = h5py.VirtualSource(other, "weight", WEIGHT.shape)
    layer.create_virtual_dataset("weight", layout)


@pytest.mark.parametrize("make", [external_link, link_through_a_link, external_storage, virtual_dataset])
def test_other_files_are_not_read(tmp_path: Path, make: Callable[[h5py.Group, str], None]) -> None:
    assert refusal(with_weight(tmp_path, make)).startswith("layer0: weight: lies in another file")


@pytest.mark.parametrize(
    ("dataset", "words"),
    [
        ({"shape": (10**6, 10**6), "chunks": (8, 8), "dtype": "f4"}, "more than a file of"),
        (
            {"shape": (2**40, 2**40), "chunks": (8, 8), "dtype": "f4", "compression": "gzip"},
            "more than a file of",
        ),
        ({"shape": (1, 2), "dtype": "f4"}, "holds no data"),
        ({"data": np.ones((1,) * 9)}, "has 9 axes"),
        ({"data": WEIGHT, "compression": "lzf"}, "filter 32000 (lzf)"),
        ({"data": WEIGHT * 1j}, "does not hold real numbers"),
        ({"data": [[1, np.nan]]}, "element 1 is nan"),
    ],
)
def test_an_array_is_checked_before_it_is_read(tmp_path: Path, dataset: Tree, words: str) -> None:
    assert words in refusal(with_weight(tmp_path, lambda layer, _: layer.create_dataset("weight", **dataset)))


@pytest.mark.parametrize("dtype", [">f8", "f2", "u1", ">i2", "?"])
def test_every_numeric_type_reads_alike(tmp_path: Path, dtype: Any) -> None:
    data = np.array([[0, 1]], dtype)
    path = with_weight(tmp_path, lambda layer, _: layer.create_dataset("weight", data=data, shuffle=True))
    assert Imported(path).weights("input", "layer0").tolist() == [[0], [1]]


def test_damage_gets_a_message(tmp_path: Path) -> None:
    path = with_weight(
        tmp_path, lambda layer, _: layer.create_dataset("weight", data=WEIGHT, fletcher32=True)
    )
    sound = path.read_bytes()
    path.write_bytes(sound.replace(WEIGHT.tobytes(), (WEIGHT + 2).tobytes()))
    assert refusal(path) == "layer0: weight: cannot be read: the file is damaged"
    path.write_bytes(sound[: len(sound) // 2])
    assert "cut short" in refusal(path)


@pytest.mark.parametrize("user_block", [0, 512])
@pytest.mark.parametrize(
    ("place", "offset"),
    [("heap", 0), ("heap", 15), ("heap", 24), ("heap", 31), ("type", 3), ("type", 5), ("type", 14)],
)
def test_a_damaged_string_heap_never_reaches_libhdf5(
    tmp_path: Path, user_block: int, place: str, offset: int
) -> None:
    path = tmp_path / "model.h5"
    with h5py.File(path, "w", userblock_size=user_block) as file:
        file["node/type"] = "LIF"
        reference = file["node/type"].id.get_offset()
    assert "a lone LIF node" in refusal(path)
    content = bytearray(path.read_bytes())
    content[offset + (content.index(b"GCOL") if place == "heap" else reference)] ^= 0x70
    path.write_bytes(content)
    assert refusal(path) == "node: type: cannot be read: the file is damaged"


@pytest.mark.parametrize("offset", [24, 31, 40])
def test_a_damaged_heap_behind_an_attribute_never_reaches_libhdf5(tmp_path: Path, offset: int) -> None:
    path = tmp_path / "model.h5"
    with h5py.File(path, "w") as file:
        file.attrs["model_config"] = "{}"
    content = bytearray(path.read_bytes())
    start = content.index(b"GCOL") + offset
    content[start : start + 512] = bytes(512)
    path.write_bytes(content)
    assert refusal(path) == "model_config: cannot be read: the file is damaged"


@pytest.mark.skipif(h5py.version.hdf5_version_tuple >= (2,), reason="this HDF5 knows the format")
def test_a_newer_format_is_not_called_damage(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")  # libhdf5 loses what it has parsed of the header
    path = tmp_path / "model.h5"  # the sample has one compressed string, and was saved with libver="latest"
    path.write_bytes(Path(__file__).with_name("written_by_hdf5_2.h5").read_bytes())
    assert refusal(path).startswith("node: type: is in the format of a newer HDF5")


def test_a_damaged_header_gets_one_line_also_at_exit(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")  # libhdf5 loses a header that it cannot parse
    path = write(tmp_path, {"node": {"type": "LIF"}})
    with h5py.File(path) as file:
        header = h5py.h5o.get_info(file["node/type"].id).addr
    sound = path.read_bytes()
    for offset in range(header, header + 72):
        content = bytearray(sound)
        content[offset] ^= 0x70
        path.write_bytes(content)
        refusal(path)


def test_a_graph_that_contains_itself_ends(tmp_path: Path) -> None:
    path = write(tmp_path, {"node": {"type": "NIRGraph", "nodes": {}}})
    with h5py.File(path, "a") as file:
        file["node/nodes/again"] = file["node"]
    assert "nested over 32 deep" in refusal(path)


@pytest.mark.parametrize(
    ("tree", "words"),
    [
        ({"pictures": [1]}, "has no /node (NIR), /layer (netx) or model_config (Keras)"),
        ({"@layer_names": ["dense"]}, "weights without their model"),
        ({"layer": 3}, "layer: is not a group"),
        ({"node": {"type": "LIF"}}, "a lone LIF node"),
        ({"node": {"type": 3}}, "does not hold text"),
        ({"node": {"type": ["a", "b"]}}, "holds 2 strings"),
        ({"node": {"type": "NIRGraph", "nodes": {}, "edges": ["a"]}}, "must be pairs"),
        ({"node": {"type": "NIRGraph", "nodes": {}, "edges": []}}, "no inputs and no neurons"),
    ],
)
def test_a_file_that_holds_no_network_says_so(tmp_path: Path, tree: Tree, words: str) -> None:
    assert words in refusal(write(tmp_path, tree))
