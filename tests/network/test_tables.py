"""Connection tables as programs and people write them: each is read as meant, or refused with the way out."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from program import synpack


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def convert(text, options=""):
    """In the text, / ends a line."""
    if text is not None:
        Path("table.txt").write_text(text.replace("/", "\n") + "\n")
    return synpack(f"convert table.txt -o - {options}", status=None)


def network(text, options=""):
    done = convert(text, options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def edges(text, options=""):
    """The sum of the weights by source, target and delay."""
    read = network(text, options)
    (neurons,) = read["populations"]
    names = np.array(neurons.get("names", range(10000)), str)
    sums = Counter()
    for edges in read["projections"]:
        columns = names[edges["pre"]], names[edges["post"]], edges.get("delays", 0), edges["weights"]
        for source, target, delay, weight in np.broadcast(*columns):
            sums[source, target, delay] += weight
    return dict(sums)


def listed(text):
    """From "a b 5, b c 7 2", with the weight and then any delay."""
    rows = [[*row.split(), 0] for row in text.split(",") if row]
    return {(row[0], row[1], int(row[3])): int(row[2]) for row in rows}


def refusal(text, options="", status=1):
    done = convert(text, options)
    assert done.returncode == status, done.stdout
    return done.stderr.splitlines()[-1]


PYNN = "# columns = ['i', 'j', 'delay', 'weight']/0.0\t1.0\t0.3\t50.0/1.0\t2.0\t0.1\t60.0"
FLYWIRE = "pre_root_id,post_root_id,neuropil,syn_count,nt_type/11,12,AL_L,7,GABA/12,11,AL_L,5,ACH/11,11,,1,"
GEPHI = "Source,Target,Type,Id,Label,Weight/a,b,Undirected,0,,3/b,c,Directed,1,,4/c,c,undirected,2,,1"
WORM = "Neuron 1,Neuron 2,Type,Nbr/a,b,S,2/b,a,R,2/a,c,Sp,9"
MARKET = "%%MatrixMarket matrix coordinate integer general/% a remark/3 3 2/1 2 4/3 1 -6"

# A table, the words of its refusal, the options that settle it, and the edges then.
AMBIGUOUS = [
    (PYNN, "in ms, as PyNN", "--dt 0.1", "0 1 50 2, 1 2 60"),
    (
        PYNN.replace("0.3", "3").replace("0.1", "1"),
        "--columns",
        "--columns delay=delay",
        "0 1 50 3, 1 2 60 1",
    ),
    ("pre,post,weight,delay (ms)/a,b,1,4/b,a,1,0", "--dt", "--dt 2", "a b 1 1, b a 1"),
    ("pre,post,weight,delay/a,b,1,1.5", "give --dt", "--dt 0.5", "a b 1 2"),
    ("pre,post,weight,axonal_delay/a,b,5,3", '"axonal_delay"', "--columns delay=axonal_delay", "a b 5 3"),
    (FLYWIRE, '"nt_type"', "--inhibitory nt_type=gaba,GLUT", "11 12 -7, 12 11 5, 11 11 1"),
    (FLYWIRE, "--ignore", "--ignore nt_type", "11 12 7, 12 11 5, 11 11 1"),
    (
        "pre,post,w,sign/a,b,5,-1.0/b,a,6,1/a,a,-2,-1",
        '"sign"',
        "--inhibitory sign=-1",
        "a b -5, b a 6, a a -2",
    ),
    (GEPHI, '"Type"', "--undirected Type=Undirected", "a b 3, b a 3, b c 4, c c 1"),
    (
        WORM,
        "--columns",
        "--columns 'source=Neuron 1,target=Neuron 2,weight=Nbr' --only Type=S,Sp",
        "a b 2, a c 9",
    ),
    ("A,B,C,D/a,b,2,x", "--columns", "--columns source=B,target=A,weight=C", "b a 2"),
    ("A,B,C,D/a,b,2,x", "--columns", "--columns source=1,target=2 --header yes --ignore '*'", "a b 1"),
    ("pre,post,weight,count/a,b,2,3", "could both be the weight", "--columns weight=count", "a b 3"),
    ("source,pre,post/paper,a,b", "could both be the source", "--ignore source", "a b 1"),
    ("i,j,x/1,2,7", '"x"', "--columns weight=x", "1 2 7"),
    ("pre,post,,weight/a,b,,1/b,a,3,1", "line 3: the column 3", "--ignore 3", "a b 1, b a 1"),
    ("a,b,1,gap", "the column 4", "--ignore 4", "a b 1"),
    ("a,b/b,c", "--header no", "--header no", "a b 1, b c 1"),
    ("# a b lag w/0 1 2 50", "seems to name", "--columns source=a,target=b,delay=lag", "0 1 50 2"),
    ("# i j delay (ms) w/0 1 2 50", "seems to name", "--header no --columns delay=3,weight=4", "0 1 50 2"),
    ("0,1,2/4,5,6", "--header", "--header yes --columns source=1,target=2,weight=3", "4 5 6"),
    ("0,1,2/4,5,6", "--header", "--header no", "0 1 2, 4 5 6"),
    (",0,1,2/0,4,5,6", "--header", "--columns source=0,target=1,weight=2", "4 5 6"),
    ("0,5,6,1/1,6,7,2", "counts the rows", "--ignore 1", "5 6 1, 6 7 2"),
    ("/".join(f"{i},7,8" for i in range(16)), "counts the rows", "--ignore 1", "7 8 16"),
    (
        "3 3 3/1 2 4/2 3 5/3 1 6",
        "size line",
        "--columns source=1,target=2,weight=3",
        "3 3 3, 1 2 4, 2 3 5, 3 1 6",
    ),
    ("pre;post;weight/a;b;2.000/b;a;500", "2.000 may have", "--decimal comma", "a b 2000, b a 500"),
    ("pre;post;weight/a;b;2.000/b;a;500", "--decimal", "--decimal point", "a b 2, b a 500"),
    ("pre\tpost\tweight/a\tb\t2.000/b\ta\t5,0", "2.000 may have", "--decimal comma", "a b 2000, b a 5"),
    ('pre,post,weight/a,b,"1,234"', "1,234 may have", "--decimal point", "a b 1234"),
    ("pre;post;weight/a;b;1.234,0", "--decimal", "--decimal comma", "a b 1234"),
    ("pre;post/1.000;1", "1.000 may have", "--decimal comma", "1000 1 1"),
    ("pre,post/AVAL,aval", '"AVAL" and "aval"', "--exact-names", "AVAL aval 1"),
    ("pre,post/007,7", '"7" and "007"', "--exact-names", "007 7 1"),
    ("pre,post/3,x/3.0,x", '"3" and "3.0"', "--exact-names", "3 x 1, 3.0 x 1"),
    ("pre,post/1,2/2,1O", 'one cell has "1O"', "--exact-names", "1 2 1, 2 1O 1"),
    ("pre,post/a,a.", '"a" and "a."', "--exact-names", "a a. 1"),
    ("pre,post/1,NaN", "missing value", "--exact-names", "1 NaN 1"),
    ("pre,post/1.2346e+05,1", "lost digits", "--exact-names", "1.2346e+05 1 1"),
    ("pre,post,w/a,b,1/#b,a,2", "start a comment", "--exact-names", "a b 1, #b a 2"),
    ("0,5,0/0,0,6/7,0,0", "--matrix", "--matrix rows", "0 1 5, 1 2 6, 2 0 7"),
    ("0,5,0/0,0,6/7,0,0", "--columns", "--columns source=1,target=2,weight=3", "0 5 0, 0 0 6, 7 0 0"),
    ("0 5 0 -1/0 0 6 0/7 0 0 0/0 0 0 0", "--matrix", "--matrix columns", "1 0 5, 3 0 -1, 2 1 6, 0 2 7"),
    ("1,0,0,0,2/" + "0,0,0,0,0/" * 4, "--matrix", "--matrix rows", "0 0 1, 0 4 2"),
    (",a,b/a,0,4/b,,0", "--matrix", "--matrix columns", "b a 4"),
    (MARKET, "--matrix", "--matrix rows", "0 1 4, 2 0 -6"),
    (MARKET.replace("1 2", "1\t2"), "--matrix", "--matrix columns", "1 0 4, 0 2 -6"),
]


@pytest.mark.parametrize(("text", "words", "options", "expected"), AMBIGUOUS)
def test_what_is_ambiguous_is_refused_until_an_option_settles_it(text, words, options, expected):
    assert words in refusal(text)
    assert edges(text, options) == listed(expected)


@pytest.mark.parametrize(
    "text",
    [
        "# i j delay w/4 5 2 50/5 4 3 60",
        "# made by a script/# columns: delay, weight, pre, post/# 2 rows/2 50 4 5/3 60 5 4",
        "% pre post weight delay/4,5,50,2/% a remark/5,4,60,3",
        "#pre\tpost\tweight\tdelay/4\t5\t50\t2/#pre\tpost\tweight\tdelay/5\t4\t60\t3",
        "pre post weight delay/4\t5\t50\t2/5\t4\t60\t3",
        "pre,post,weight,delay/4,5,50,2/\ufeffpre,post,weight,delay/5,4,60,3",
        '"pre" "post" "weight" "delay"/"1" 4 5 50 2/"2" 5 4 60 3',
        '"";"pre";"post";"weight";"delay"/"1";4;5;50,0;2/"2";5;4;60,000;3',
        "pre;post;weight;delay/4;5;50.000;2/5;4;60.0;3",
        "bodyId_pre,bodyId_post,roi,syn_weight,synaptic_delay,unused/4,5,AL,50,2,/5,4,,60,3,",
        "# weights from one layer to the next/4 5 50 2/5 4 60 3",
    ],
)
def test_headers_and_numbers_as_programs_write_them(text):
    assert edges(text) == listed("4 5 50 2, 5 4 60 3")


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("0,1,5,2/1,2,6,2/2,0,7,2", "", "0 1 5 2, 1 2 6 2, 2 0 7 2"),
        ("pre,post/in,0/0,1", "", "in 0 1, 0 1 1"),
        ("pre,post/h,i/i,j", "", "h i 1, i j 1"),
        ("#1,#2,5/#2,#1,6", "", "#1 #2 5, #2 #1 6"),
        ("pre,post/1e+05,2", "", "100000 2 1"),
        ("a b 2/b c 3", "--undirected '*' --inhibitory 1=a", "a b -2, b a -2, b c 3, c b 3"),
        ("pre,post/a,b", "--columns source=post,target=pre", "b a 1"),
        ("%%MatrixMarket matrix coordinate pattern symmetric/2 2 2/1 1/2 1", "", "0 0 1, 0 1 1, 1 0 1"),
        ("0,0/0,0", "--matrix rows", ""),
        (",a,b,m/a,,4,1/b,,,2", "--matrix rows", "a b 4, a m 1, b m 2"),
        (",x,y/a,0,4/b,1,0", "--matrix rows --exact-names", "a y 4, b x 1"),
        ("pre,1,2/0,4,/1,,5", "--matrix rows --exact-names", "0 1 4, 1 2 5"),
        ("7,9/0,4/1,0", "--matrix rows --header yes", "7 9 4, 9 7 1"),
    ],
)
def test_tables_that_are_read(text, options, expected):
    assert edges(text, options) == listed(expected)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,4,0/0,0,6/1,0,0", "012"),
        ("0,4,0,/0,0,6,/1,0,0,", "012"),
        (",4,/,,6/1,,", "012"),
        ("# saved by numpy/nan 4.0e+00 nan/nan nan 6.0e+00/1.0e+00 nan nan", "012"),
        (",0,1,2/0,0,4,0/1,0,0,6/2,1,0,0", "012"),
        ("0,1,2/0,4,0/0,0,6/1,0,0", "012"),
        ("1,0,4,0/2,0,0,6/3,1,0,0", "123"),
        ("id,5,7,9/5,0,4,0/7,0,0,6/9,1,0,0", "579"),
        ("A title,,,/pre\\post,c,a,b/a,,,4/b,6,,/c,NA,1,", "abc"),
        ("a,b,c/0,4,0/0,0,6/1,0,0", "abc"),
        ("# a,b,c/0,4,0/0,0,6/1,0,0", "abc"),
        ("#,c,a,b/a,0,0,4/b,6,0,0/c,0,1,0", "abc"),
        ("a,0,4,0/b,0,0,6/c,1,0,0", "abc"),
        (",a,b,c/0,0,4,0/1,0,0,6/2,1,0,0", "abc"),
        (",0,1,2/a,0,4,0/b,0,0,6/c,1,0,0", "abc"),
        ('"a" "b" "c"/"a" 0 4 0/"b" 0 0 6/"c" 1 0 0', "abc"),
        ('"";"a";"b";"c"/"1";0;4,0;0/"2";0;0;6/"3";1;0;0', "abc"),
    ],
)
def test_a_matrix_may_name_either_side_or_none(text, names):
    a, b, c = names
    assert edges(text, "--matrix rows") == listed(f"{a} {b} 4, {b} {c} 6, {c} {a} 1")


def random_matrix(size, density):
    rng = np.random.default_rng(size)
    return rng.integers(-9, 9, (size, size)) * (rng.random((size, size)) < density)


def edges_of(matrix):
    return {(str(i), str(j), 0): matrix[i, j] for i, j in np.argwhere(matrix)}


@pytest.mark.parametrize("form", [np.array, scipy.sparse.coo_matrix])
@pytest.mark.parametrize("mirror", [0, 1, -1])
def test_matrix_market_as_scipy_writes_it(form, mirror):
    matrix = random_matrix(7, 0.5)
    matrix += mirror * matrix.T
    with open("table.txt", "wb") as file:
        scipy.io.mmwrite(file, form(matrix))
    assert edges(None, "--matrix columns") == edges_of(matrix.T)


def test_rows_that_are_longer_than_a_piece_of_the_file():
    matrix = random_matrix(40, 0.2)
    np.savetxt("table.txt", matrix, "%4000d", ",")
    assert edges(None, "--matrix rows") == edges_of(matrix)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("pre,post/a,b/post,pre/b,c", "", "line 3: is another header"),
        ("pre,post,weight/a,b,1/source,target,w/b,c,1", "", "line 3: is another header"),
        ("# i j w delay/0 1 5 2/# i j delay w/1 2 2 5", "", "line 3: is another header"),
        ("1 2 5/2,3,4/3,4,5", "", 'line 1: "1 2 5" looks like a row'),
        ("# columns = ('i', 'j', 'weight', 'delay')/0 1 5 2", "", "in ms"),
        ("a,b/h,i/i,j", "", 'line 1: "a,b" looks like data'),
        ("id,pre,post/0,a,b/#1,b,c", "", "line 3: may be a row or a comment"),
        ("pre;post;w/a;b;1.0/a;b;2,0", "", "line 3: weight 2,0 has another decimal mark"),
        ("pre,post/a,a\u00a0", "", "differ only in case, spaces"),
        ("pre,post/\u00e9,e\u0301", "", "Unicode form"),
        ("pre,post/\u00b5,\u039c", "", "Unicode form"),
        ("pre,post/a,a\u200b", "", "Unicode form"),
        ("-1,5,0/2,0,1", "", "--matrix"),
        ("a,0,4/b,6,0", "", "may be a matrix"),
        ("a,0,4,0/b,0,0,6/c,1,0,0", "", "may be a matrix"),
        ("1,0,4/2,6,0", "", "may be a matrix"),
        ("1,2,3/0,4,0/0,0,6/1,0,0", "", "may be a matrix"),
        ("a,b,1", "--weight-bits 4", "--weight-bits needs --quantise"),
        ("a,b,1", "--population-bits neurons=4", "--population-bits needs --quantise"),
        ("a,b,1", "--decays 4", "--decays needs --quantise"),
        (
            "a,b,1",
            "--quantise --neuron voltage_decay=0.1",
            "voltage_decay is at most 0.1, and would become 0",
        ),
        (WORM, "--columns 'source=Neuron 1,target=Neuron 2,weight=Nbr'", '"Type"'),
        (WORM, "--columns source=1,target=2,weight=Nmbr --header yes", 'did you mean "Nbr"?'),
        ("a,b,1", "--columns weight=7", "there are 3"),
        ("a,b,1", "--columns source=1,target=1", "both the source and the target"),
        (FLYWIRE, "--inhibitory nt_type=inh", 'picks no row: the column "nt_type" has "GABA", "ACH", ""'),
        (FLYWIRE + "GLUT", "--inhibitory nt_type=GABA,GLU", 'did you mean "GLUT"?'),
        (PYNN, "--dt 0.0001", "--dt is in the delays' unit"),
        ("pre,post,delay_steps/a,b,2", "--dt 2", "counts steps"),
        ("a,b,0.001/b,a,0.003", "--quantise", "beside a threshold of 512"),
        ("a,b,1", "--neuron tau=3", '"tau" is none of threshold'),
        ("1,2,3/4,5,6", "--matrix rows --header no --columns weight=1", "a matrix has no columns"),
        ("5,2,3/4,5,6", "--matrix rows", "2 rows and 3 columns"),
        ("1,2,3/4,5/6,7,8", "--matrix rows", "line 2: has 2 cells"),
        (",a,b/a,0,x/b,0,0", "--matrix rows", 'line 2: column 3: weight "x"'),
        ("0.5,1/1,0", "--matrix rows", "line 1: column 1: weight 0.5"),
        ("0,1 400,2/0,0,4/1,1,0", "--matrix rows", "may be a column's name or a weight"),
        ("pre,1,2/0,4,/1,,5", "--matrix rows", '"2" names a column and no row'),
        (",0,1,2/0,4,0,1/1,0,5,1", "--matrix rows", "numbers 2 rows and 3 columns"),
        ("a,b,c/,,/,,/3,5,", "--matrix rows", "put a 0 in it"),
        (",a,a/a,0,1/b,0,0", "--matrix rows", 'two columns are named "a"'),
        (",a,b/a,0,1/,0,0", "--matrix rows", "line 3: row 3 has no name"),
        (",X5,X7/5,0,1/7,0,0", "--matrix rows", '"X5" names a column and no row'),
        (",a,All/a,1,1/All,1,1", "--matrix rows", "may be a total"),
        (MARKET + "/2 2 1", "--matrix rows", "line 6: is past the 2 entries"),
        (MARKET.replace("3 3 2", "3 3 5"), "--matrix rows", "cut short"),
        (MARKET.replace("3 3 2", "3 4 2"), "--matrix rows", "must be square"),
        (MARKET.replace("1 2 4", "0 2 4"), "--matrix rows", "line 4: row 0 is under"),
        (MARKET.replace("integer", "complex"), "--matrix rows", "banner"),
        (MARKET.replace("general", "symmetric"), "", "line 4: is above the diagonal"),
        ('{"synpack": 1}', "--matrix rows", "is no connection table"),
        ('{"synpack": 1, "populations": [{"name": "a", "size": 1}]}', "--reset soft", "contradicts"),
    ],
)
def test_tables_that_are_refused(text, options, words):
    assert words in refusal(text, options)


@pytest.mark.parametrize(
    "options",
    ["--columns source", "--columns sender=a", "--inhibitory GABA", "--neuron bias=x", "--only '*'"],
)
def test_a_list_that_cannot_be_parsed_is_a_wrong_call(options):
    assert options.split()[0] in refusal("a,b,1", options, status=2)


def test_neurons_take_parameters_from_an_option_and_a_table():
    Path("cells.csv").write_text("root_id,Threshold,nt_type\n2.0,20,ACH\n1,10,GABA\n9,90,ACH\n")
    options = "--neuron bias=3,voltage_decay=256 --neuron-table cells.csv --inhibitory nt_type=GABA"
    (neurons,) = network("1,2,5/2,1,6", options)["populations"]
    assert neurons["names"] == ["1", "2", "9"] and neurons["bias"] == 3
    assert (neurons["neuron"]["threshold"], neurons["neuron"]["voltage_decay"]) == ([10, 20, 90], 256)
    assert edges("1,2,5/2,1,6", options) == listed("1 2 -5, 2 1 6")
    assert 'cells.csv: has no row for the neuron "3"' in refusal("1,3,5", options)
    assert 'cells.csv: line 2: the column "nt_type"' in refusal("1,2,5", "--neuron-table cells.csv")
    assert "both --neuron and" in refusal("1,2,5", options.replace("bias", "threshold"))
    Path("cells.csv").write_text("cell,nt_type\n0,ACH\n1,GABA\n")
    assert edges("0,5/6,0", options + " --matrix rows --columns neuron=cell") == listed("0 1 5, 1 0 -6")
    Path("cells.csv").write_text("id,nt_type\n1,GABA\nTotal,\n")
    assert "may be a total" in refusal("1,1,5", options)
    Path("cells.csv").write_text("id,nt_type\n1,GABA\n1,ACH\n")
    assert 'line 3: "1" is in line 2 too' in refusal("1,1,5", options)


def test_small_weights_survive_beside_their_own_threshold():
    read = network("a,b,0.001/b,a,0.003", "--quantise --neuron threshold=0.01")
    threshold = read["populations"][0]["neuron"]["threshold"]
    assert [10 * weight / threshold for weight in read["projections"][0]["weights"]] == [1, 3]
