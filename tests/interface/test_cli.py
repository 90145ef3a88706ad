"""What all commands share: exit statuses, help, outputs, pipes, terminals and signals."""

import json
import os
import pty
import re
import resource
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import BUILD, PROGRAM, synpack

COMMANDS = ["map", "trade", "verify", "dump", "trace", "report", "run", "eval", "convert", "export"]
COMMANDS += ["encode", "chip"]
MAP = "map net.json -o net.spk"
ENDLESS_RUN = "run net.spk --steps 4000000000 -o old"


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("weights.npy", np.arange(1, 2001) % 100)
    network = {
        "synpack": 1,
        "populations": [{"name": "a", "size": 2000, "host": True}, {"name": "b", "size": 2000}],
        "projections": [{"from": "a", "to": "b", "type": "one_to_one", "weights": {"file": "weights.npy"}}],
    }
    Path("net.json").write_text(json.dumps(network))
    Path("old").write_text("precious")
    done = synpack(MAP)
    assert done.stderr == ""


def assert_fails(line, status, cause, **options):
    """With one line that names the cause, and no file changed."""
    before = files()
    done = synpack(line, status=status, **options)
    assert cause in done.stderr and done.stderr.count("\n") == 1
    assert not done.stdout and files() == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "command is missing"),
        ("mop", '"mop" is not a command'),
        ("'m\033[2Jp'", '"m?[2Jp"'),
        ("map -o x", "NETWORK is missing"),
        ("map net.json", "--output IMAGE is missing"),
        ("map net.json -o ''", "--output is empty"),
        (f"{MAP} more", 'unexpected argument "more"'),
        (f"{MAP} --colour", '"--colour" is not an option'),
        (f"{MAP} -xj2", '"-xj2" is not an option'),
        (f"{MAP} --json=1", '"--json=1" is not an option'),
        (f"{MAP} --cores", "--cores needs a value"),
        (f"{MAP} -o other", "given twice"),
        (f"{MAP} --encoder best", "optimal|sparse"),
        (f"{MAP} --max-formats 16", "from 1 to 15"),
        (f"{MAP} --cores 4294967297", "from 1 to 4294967295"),
        *((f"{MAP} --threads '{n}'", "whole number") for n in ["0", "-1", "2x", "1.5", "", "9" * 30]),
        *((f"{MAP} --dt {dt}", "--dt") for dt in ["0", "-1", "nan", "inf", "1ms"]),
    ],
)
def test_wrong_call_exits_with_2(line, cause):
    assert_fails(line, 2, cause)


def test_operand_may_start_with_a_dash():
    os.rename("net.json", "-net.json")
    synpack("map -j1 --output=other.spk -- -net.json")
    assert files()["other.spk"] == files()["net.spk"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("map missing.json -o old", "missing.json"),
        ("map old -o net.spk", "old"),
        ("map net.json -o old --cores 1", "net.json: "),
        ("map net.json -o missing/net.spk", "missing/net.spk"),
        ("map net.json -o /dev/full", "No space left"),
        ("map net.json -o ./net.json", "would replace the input"),
        ("map net.json -o weights.npy", "would replace the input"),
        ("report net.spk -o net.spk", "would replace the input"),
        ("run net.spk --steps 1 -o x --plot x", "the same file"),
        ("dump old", "old"),
    ],
)
def test_failure_exits_with_1_and_leaves_files_alone(line, cause):
    assert_fails(line, 1, cause)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_output_linked_to_an_input_is_refused(link):
    link("net.json", "alias")
    assert_fails("map net.json -o alias", 1, "would replace the input")


@pytest.mark.parametrize("line", ["map net.json", "report net.spk", "run net.spk --steps 1"])
def test_disk_that_fills_leaves_the_old_file_whole(line):
    def limit_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    # A build for coverage would complain of the limit too.
    environment = {**os.environ, "GCOV_ERROR_FILE": os.devnull, "GCOV_PREFIX": "counters"}
    assert_fails(f"{line} -o old", 1, "File too large", preexec_fn=limit_size, env=environment)


@pytest.mark.parametrize("line", ["--help", "map --help", MAP, "dump net.spk --json"])
def test_full_disk_on_standard_output_is_an_error(line):
    with open("/dev/full", "w") as full:
        assert_fails(line, 1, "standard output: No space left", stdout=full)


def test_closed_pipe_ends_quietly_even_if_the_parent_ignores_the_signal():
    reader, writer = os.pipe()
    os.close(reader)
    done = synpack("dump net.spk --json", stdout=writer, restore_signals=False, status=-signal.SIGPIPE)
    os.close(writer)
    assert done.stderr == ""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_terminal_shows_progress_and_a_signal_leaves_the_old_file_whole(stop):
    before = files()
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [PROGRAM, *ENDLESS_RUN.split()],
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        assert os.read(screen, 1) == b"\r"
        process.send_signal(stop)
    os.close(screen)
    assert process.returncode == -stop
    assert files() == before


def test_long_work_is_silent_in_a_pipe():
    with pytest.raises(subprocess.TimeoutExpired) as stopped:
        synpack(ENDLESS_RUN, timeout=0.5)
    assert not stopped.value.stderr


def test_idle_threads_do_not_spin_for_long():
    if re.search("libg?omp", subprocess.run(["ldd", PROGRAM], capture_output=True, text=True).stdout):
        pytest.skip("only a libgomp that is linked in takes the program's setting")
    assert "GOMP_SPINCOUNT = '2000'" in synpack("--version", env={"OMP_DISPLAY_ENV": "verbose"}).stderr


def test_version_and_list_of_commands():
    assert re.fullmatch(r"synpack \d+\.\d+\.\d+\n", synpack("--version").stdout)
    assert re.findall(r"^  (\w+)  ", synpack("--help").stdout, re.M) == COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_that_are_right_calls(command):
    text = synpack(f"{command} --help").stdout
    assert text == synpack(f"help {command}").stdout
    examples = re.findall(rf"^  synpack ({command} [^|>\n]*)", text.split("Example:")[1], re.M)
    assert examples
    for example in examples:
        assert synpack(example, status=None).returncode in (0, 1)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("r", "report run"),
        ("map --c", "--chip --confine --cores --chips --calibrate --columns"),
        ("map --encoder d", "dense1 dense2"),
        ("map -o ", ""),
    ],
)
def test_completion(typed, offered):
    shutil.copy(BUILD / "synpack.bash", ".")
    words = ["synpack", *typed.split(" ")]
    script = f"""source synpack.bash; COMP_WORDS=({shlex.join(words)})
                 _synpack synpack {shlex.join([words[-1], words[-2]])}; echo "${{COMPREPLY[@]}}" """
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout.strip() == offered


def test_an_image_on_standard_output_is_not_mixed_with_the_summary():
    synpack(MAP)
    piped = synpack("map net.json -o /dev/stdout", text=False)
    assert piped.stdout == Path("net.spk").read_bytes()
    assert b"2 cores" in piped.stderr


def test_a_dash_is_standard_input_or_output():
    Path("edges.csv").write_text("pre,post,weight\n0,1,5\n")
    synpack("map edges.csv -o edges.spk")
    piped = synpack("map - -o -", input=Path("edges.csv").read_bytes(), text=False)
    assert piped.stdout == Path("edges.spk").read_bytes()
    assert not Path("-").exists()
