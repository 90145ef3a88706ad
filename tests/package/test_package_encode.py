"""The encoders and the layout alone."""

import io
import json
from pathlib import Path

import program
import pytest

import synpack
from synpack import AxonGroup, Layout, SynapseList

LISTS = [([0, 1, 2, 3], [6, -4, 8, 2]), ([4, 90, 700], [100, 2, -64])]


def delivered(encoded):
    rows = [row for entry in encoded.entries for row in entry.synapses[["compartment", "weight"]].tolist()]
    return sorted(row for row in rows if row[1])


@pytest.mark.parametrize("encoder", ["optimal", "sparse", "runlength", "dense1", "dense2"])
def test_lists_deliver_their_synapses_at_the_command_lines_price(encoder, tmp_path):
    file = tmp_path / "lists.json"
    file.write_text(
        json.dumps([{"encoder": encoder, "ids": ids, "weights": weights} for ids, weights in LISTS])
    )
    printed = program.as_json("encode", file)
    for (ids, weights), expected in zip(LISTS, printed, strict=True):
        encoded = synpack.encode(SynapseList(ids, weights), encoder)
        assert delivered(encoded) == list(zip(ids, weights, strict=True))
        assert [entry.bits for entry in encoded.entries] == [entry["bits"] for entry in expected["entries"]]
        assert encoded.words == expected["words"]


@pytest.mark.parametrize("options", [{"index_offset": 2**32}, {"index_mult": -(2**32)}, {"delays": 256}])
def test_options_do_not_wrap(options):
    with pytest.raises(synpack.InputError):
        synpack.encode(SynapseList([0], 1, **options))


def test_layout_holds_the_lists_for_each_axon_group():
    lists = synpack.encode_together([SynapseList(*item) for item in LISTS], max_formats=2)
    layout = Layout([lists], [AxonGroup(0, [10, 11]), AxonGroup(0, [20, 21], base=8)], chip=1, core=9)
    assert len(layout.core.formats) <= 2
    assert layout.core.input_axons[["ptr", "base"]].tolist() == [(0, 0), (0, 8)]
    assert layout.tables[1][["source_id", "atom"]].tolist() == [(20, 0), (21, 1)]
    assert layout.tables[1]["axon"][["chip", "core", "axon"]].tolist() == [(1, 9, 1)] * 2
    flat = layout.flat()
    first_list = flat.rows[flat.pointers[0] :][: flat.lengths[0][0]]
    assert sorted(first_list["weight"]) == sorted(LISTS[0][1])


def test_lists_of_an_image_decode():
    parts = [synpack.Population("a", 1, host=True), synpack.Population("b", 4)]
    image = synpack.Network([*parts, synpack.Dense("a", "b", [LISTS[0][1]])]).map(max_formats=7)
    place = image.cores[["chip", "core"]].tolist()[0]
    assert sorted(weight for _, weight in delivered(image.decode_list(*place, 0))) == sorted(LISTS[0][1])
    assert sorted(image.flat(*place).rows["weight"]) == sorted(LISTS[0][1])
    explained = image.explain_flat(*place)
    assert explained.line in str(explained) and str(max(LISTS[0][1])) in json.dumps(explained.data)
    brief, whole = io.BytesIO(), io.BytesIO()
    image.dump(brief, brief=True)
    image.dump(whole)
    assert 0 < len(brief.getvalue()) < len(whole.getvalue())


def test_formats_merge_into_the_widest():
    formats = [synpack.encode(SynapseList([0, last], 2), "sparse").entries[0].format for last in (9, 200)]
    assert synpack.merge_formats(formats, 2)["index_bits"].tolist() == [6, 8]
    assert synpack.merge_formats(formats, 1)["index_bits"].tolist() == [8, 8]
    assert formats[0]["index_bits"] == 6
    with pytest.raises(synpack.NoFitError):
        synpack.merge_formats(formats, 1, soft_reset=[False, True])


def test_a_file_of_lists_is_explained_as_by_the_command():
    path = Path(__file__).parents[2] / "data/lists.json"
    printed = program.synpack("encode", path).stdout
    answer = synpack.explain_lists(path)
    assert str(answer) == printed.rstrip("\n") and answer.data[0]["words"]
