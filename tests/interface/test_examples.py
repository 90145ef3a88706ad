"""Runs the examples in the README and docs/. Those of one page run in order, in one folder."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from program import BUILD, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def run_shell(code, _):
    subprocess.run(["bash", "-euxo", "pipefail", "-c", code], check=True)


def run_c(code, _):
    Path("example.c").write_text(code)
    flags = ["-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}"]
    subprocess.run(["cc", "example.c", *flags, "-lsynpack", "-lm", "-o", "example"], check=True)
    subprocess.run(["./example"], check=True)


RUNNERS = {"sh": run_shell, "c": run_c, "python": exec}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BUILD), prepend=os.pathsep)
    variables = {"__name__": "__main__"}
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S):
        if language in RUNNERS:
            RUNNERS[language](code, variables)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
