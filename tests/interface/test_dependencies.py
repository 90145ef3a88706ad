"""Files depend on each other one way only, and folders in the order of docs/architecture.md."""

import ast
import graphlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from program import BUILD, ROOT

LIBRARY = ["include", "src", "encoders", "mapper"]


def files(pattern, *folders):
    return [path for folder in folders for path in sorted((ROOT / folder).rglob(pattern))]


def includes():
    """The project's headers that each C file includes."""

    def headers(path):
        for name in re.findall(r'^#include [<"](.*)[>"]', path.read_text(), re.M):
            places = [path.parent, ROOT / "include", ROOT / "src", ROOT / "tests", ROOT]
            yield from [(place / name).resolve() for place in places if (place / name).is_file()][:1]

    return {path: set(headers(path)) for path in files("*.[ch]", *LIBRARY, "tools", "tests")}


def calls():
    """The sources whose functions and data each source of the library and the program uses."""
    sources = set(files("*.c", *LIBRARY, "tools/cli")) - set(files("*.c", "tools/cli/manual"))
    objects = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        if (source := Path(entry["file"]).resolve()) in sources:
            objects[os.path.join(entry["directory"], re.search(r" -o (\S+)", entry["command"])[1])] = source
    assert set(objects.values()) == sources
    table = subprocess.check_output(["nm", "--extern-only", "--portability", "-A", *objects], text=True)
    symbols = re.findall(r"^(.*): (\S+) (\w)", table, re.M)
    owners = {name: objects[path] for path, name, kind in symbols if kind in "BDRTi"}
    uses = {source: set() for source in sources}
    for path, name, kind in symbols:
        if kind == "U" and name in owners:
            uses[objects[path]].add(owners[name])
    return uses


def imports():
    """The modules that each module of the package imports, also inside its functions."""

    def modules(path):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                for name in [node.module] if node.module else [alias.name for alias in node.names]:
                    module = path.with_name(f"{name}.py")
                    yield module if module.exists() else path.with_name("__init__.py")

    return {path: set(modules(path)) for path in files("*.py", "tools/python")}


def folders_in_order():
    """An entry may also be a file, which then stands apart from its folder."""
    cells = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    return [ROOT / name for cell in cells for name in re.findall("`(.*?)`", cell)]


@pytest.mark.parametrize("graph", [includes, calls, imports])
def test_no_files_depend_on_each_other_in_a_circle(graph):
    uses = graph()
    assert any(uses.values())
    graphlib.TopologicalSorter(uses).prepare()  # its error lists the circle


@pytest.mark.parametrize("graph", [includes, calls])
def test_a_folder_uses_only_those_before_it(graph):
    order = folders_in_order()
    assert [folder for folder in order if not folder.exists()] == []

    def rank(path):
        listed = [order.index(place) for place in [path, *path.parents] if place in order]
        assert listed, f"docs/architecture.md does not list the folder of {path}"
        return listed[0]

    upward = [
        f"{user.relative_to(ROOT)} uses {used.relative_to(ROOT)}"
        for user, all_used in graph().items()
        if not user.is_relative_to(ROOT / "tests")
        for used in all_used
        if rank(used) > rank(user)
    ]
    assert sorted(upward) == []
