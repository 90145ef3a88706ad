"""Running the synpack program, which ctest names in $SYNPACK."""

import json
import os
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ["SYNPACK"])
BUILD = PROGRAM.parent


def synpack(line, *words, status=0, **options):
    """Runs the program on `line`, split as a shell would, and on `words` as they are.

    It must exit with `status`, unless that is None. The options are those of subprocess.run.
    """
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    done = subprocess.run([PROGRAM, *shlex.split(line), *map(str, words)], check=False, **options)
    assert status in (None, done.returncode), done.stderr
    return done


def as_json(line, *words):
    return json.loads(synpack(line, *words, "--json").stdout)
