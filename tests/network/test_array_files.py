"""Arrays as NumPy writes them, and files that are damaged or past a limit."""

import gzip
import io
import json
import os
import resource
import struct
import subprocess
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from program import synpack

KERNEL = np.arange(120).reshape(2, 3, 4, 5)
MEMORY_CAP = 160 << 20


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


# A program built with ASan cannot start under the cap, and runs without it.
CAN_CAP = not synpack("--version", status=None, preexec_fn=cap_memory).returncode


def convert(path: Path, output: Path | str = "/dev/stdout") -> subprocess.CompletedProcess[str]:
    return synpack("convert", path, "-o", output, status=None, preexec_fn=cap_memory if CAN_CAP else None)


def network(folder: Path, file: str, **more: str) -> Path:
    populations = [{"name": "a", "shape": [2, 3, 4]}, {"name": "b", "shape": [1, 1, 5]}]
    projection = {"from": "a", "to": "b", "type": "conv", "weights": {"file": file, **more}}
    path = folder / "net.json"
    path.write_text(json.dumps({"synpack": 1, "populations": populations, "projections": [projection] * 2}))
    return path


def weights(path: Path) -> Any:
    result = convert(path)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["projections"][1]["weights"]


def refusal(path: Path) -> str:
    result = convert(path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.stderr
    return result.stderr


def npy_bytes(array: Any) -> bytes:
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def with_header(header: str, data: bytes = b"") -> bytes:
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


@pytest.mark.parametrize("code", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "g"])
def test_every_type_and_order_gives_the_same_weights(tmp_path: Path, code: str) -> None:
    values = (KERNEL - (0 if code[0] == "u" else 60)).astype(code)
    for byte_order in "<>":
        for order in "CF":
            np.save(tmp_path / "w.npy", values.astype(values.dtype.newbyteorder(byte_order), order=order))
            assert weights(network(tmp_path, "w.npy")) == values.astype(int).tolist()


def test_later_versions_and_unaligned_data_are_read(tmp_path: Path) -> None:
    for version in (2, 3):
        with (tmp_path / "w.npy").open("wb") as file:
            np.lib.format.write_array(file, KERNEL, version=(version, 0))
        assert weights(network(tmp_path, str(tmp_path / "w.npy"))) == KERNEL.tolist()
    header = '{"shape":(2L,3L,4L,5L),"descr":"<i4","fortran_order":False}'
    (tmp_path / "w.npy").write_bytes(with_header(header, KERNEL.astype("<i4").tobytes()))
    assert weights(network(tmp_path, "w.npy")) == KERNEL.tolist()


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_archive_gives_the_array_that_is_asked_for(tmp_path: Path, save: Any) -> None:
    save(tmp_path / "w.npz", KERNEL)
    assert weights(network(tmp_path, "w.npz")) == KERNEL.tolist()
    save(tmp_path / "w.npz", first=KERNEL, second=np.asfortranarray(-KERNEL))
    assert weights(network(tmp_path, "w.npz", key="second")) == (-KERNEL).tolist()
    assert 'needs a "key" to say which array; it has "first", "second"' in refusal(network(tmp_path, "w.npz"))
    assert 'has no array "third"' in refusal(network(tmp_path, "w.npz", key="third"))


def test_numpy_reads_what_convert_writes(tmp_path: Path) -> None:
    np.save(tmp_path / "w.npy", -KERNEL)
    assert convert(network(tmp_path, "w.npy"), tmp_path / "out.json").returncode == 0
    name = json.loads((tmp_path / "out.json").read_text())["projections"][0]["weights"]["file"]
    assert np.load(tmp_path / name).tolist() == (-KERNEL).tolist()


HEADER = "{'descr': '<i2', 'fortran_order': False, 'shape': %s}"
FAULTS = {
    "is empty": b"",
    "is not a .npy file": b"1,2,3,4,5,6,7,8,9",
    "is version 4 of the .npy format": b"\x93NUMPY\x04" + bytes(20),
    "is cut short in its header": npy_bytes(KERNEL)[:50],
    "is cut short: it has 959 bytes": npy_bytes(KERNEL.astype("i8"))[:-1],
    "is too long": npy_bytes(KERNEL) * 2,
    'has the type "<c16"': npy_bytes(KERNEL.astype("<c16")),
    'has the type "|O"': npy_bytes(KERNEL.astype(object)),
    "holds records": npy_bytes(np.zeros(3, [("shape", "i4")])),
    "has more axes than the limit of 8": npy_bytes(np.zeros([1] * 9)),
    "no valid shape": with_header(HEADER % "(-1,)"),
    "no valid fortran_order": with_header("{'descr': '<i2', 'shape': ()}"),
    "is over the limit of 2147483647 elements": with_header(HEADER % "(4294967296, 4294967296)"),
    "header of 20000 bytes is over the limit": with_header(" " * 20000),
    "weights[0][0][0][1]: 0.5 is not an integer": npy_bytes((KERNEL / 2).astype("f2")),
    "weights[0][0][0][0]: 5.9604645e-08 is not": npy_bytes(np.full(KERNEL.shape, 2.0**-24, "f2")),
    "inf is not a finite number": npy_bytes(np.full(KERNEL.shape, np.inf, "f2")),
    "1.0000000000000002 is not an integer": npy_bytes(np.ones(KERNEL.shape, "g") + np.finfo("g").eps),
    "is not a sound .npz file": b"PK\x03\x04" + bytes(100),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_array_is_refused_with_its_cause(tmp_path: Path, cause: str) -> None:
    (tmp_path / "w.npy").write_bytes(FAULTS[cause])
    assert cause in refusal(network(tmp_path, "w.npy"))


def test_what_is_no_file_is_refused_without_waiting(tmp_path: Path) -> None:
    os.mkfifo(tmp_path / "pipe.npy")
    assert "pipe.npy: is read in parts, so it must be a file" in refusal(network(tmp_path, "pipe.npy"))
    assert "absent.npy: cannot read: No such file" in refusal(network(tmp_path, "absent.npy"))


def test_an_archive_that_belies_its_size_or_checksum_is_refused(tmp_path: Path) -> None:
    def archive(surplus: int, **declared: int) -> Path:
        with zipfile.ZipFile(tmp_path / "w.npz", "w", zipfile.ZIP_DEFLATED) as file:
            file.writestr("w.npy", npy_bytes(KERNEL) + bytes(surplus))
            for field, value in declared.items():
                setattr(file.infolist()[0], field, value)
        return network(tmp_path, "w.npz")

    size = len(npy_bytes(KERNEL))
    assert "w.npy: is too long" in refusal(archive(1 << 20))
    assert "expands past the size" in refusal(archive(1 << 20, file_size=size))
    assert "more than the archive can hold" in refusal(archive(0, file_size=1 << 40))
    assert "CRC" in refusal(archive(0, CRC=1))


def test_text_past_a_limit_is_refused_in_little_memory(tmp_path: Path) -> None:
    path = tmp_path / "net.json"
    path.write_bytes(gzip.compress(b" " * (1 << 20)) * 4000)
    assert "expands over the limit of 250 times" in refusal(path)
    path.write_text("[" * 100_000)
    assert "maximum parsing depth" in refusal(path)
    path.write_text('{"name": "' + 'a, \\"' * 100_000 + '"}')
    assert "line 1: a string or number is over the limit of 65536 bytes" in refusal(path)
    os.truncate(path, 1 << 30)
    assert "over the limit of 256 MiB of JSON" in refusal(path)
    path = tmp_path / "edges.csv"
    path.write_bytes(gzip.compress(b"a,b,1\n") + gzip.compress(b"\n" * (1 << 20)) * 4000)
    assert "over the limit of 4194304 empty rows" in refusal(path)


@pytest.mark.parametrize("keys", [{"type": "dense"}, {"type": "sparse", "pre": [0], "post": [0]}])
def test_a_few_digits_that_ask_for_too_many_weights_are_refused_before_any_is_made(
    tmp_path: Path, keys: dict[str, Any]
) -> None:
    populations = [{"name": "a", "size": 1 << 27}, {"name": "b", "size": 15}]
    projections = [{"from": "a", "to": "b", "weights": 1, **keys}] * 33
    path = tmp_path / "net.json"
    path.write_text(json.dumps({"synpack": 1, "populations": populations, "projections": projections}))
    assert "weights: they take the network over the limit of 4294967296" in refusal(path)


def test_a_fault_far_into_a_file_is_named(tmp_path: Path) -> None:
    values = np.zeros((100, 100), "f4")
    values[73, 21] = 0.25
    np.save(tmp_path / "w.npy", values)
    projection = {"from": "a", "to": "a", "type": "dense", "weights": {"file": "w.npy"}}
    path = tmp_path / "net.json"
    path.write_text(
        json.dumps({"synpack": 1, "populations": [{"name": "a", "size": 100}], "projections": [projection]})
    )
    assert "weights[73][21]: 0.25 is not an integer" in refusal(path)
