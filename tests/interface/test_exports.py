"""What the libraries and headers show to a user's program."""

import re
import subprocess

import pytest
from program import BUILD, ROOT

INCLUDE = ROOT / "include"
HEADERS = sorted(INCLUDE.glob("synpack/*.h"))


def output_of(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize(("library", "table"), [("libsynpack.so", "--dynamic"), ("libsynpack.a", "-g")])
def test_library_exports_exactly_what_the_headers_declare(library, table):
    declared = {
        name for header in HEADERS for name in re.findall(r"^SPK_API [^(]*?(\w+)\(", header.read_text(), re.M)
    }
    assert all(name.startswith("spk_") for name in declared)
    assert set(output_of("nm", table, "--defined-only", "-j", BUILD / library).split()) == declared


def test_shared_library_has_a_soname():
    assert re.search(
        r"SONAME +libsynpack\.so\.\d+$", output_of("objdump", "-p", BUILD / "libsynpack.so"), re.M
    )


def test_library_neither_prints_nor_exits():
    needed = set(output_of("nm", "--undefined-only", "-j", BUILD / "libsynpack.a").split())
    assert not needed & {"exit", "_exit", "printf", "puts", "putchar", "perror", "stdout", "stderr"}


@pytest.mark.parametrize("language", [["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++11"]])
def test_each_header_compiles_alone(language):
    flags = ["-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I", INCLUDE]
    output_of(*language, *flags, *HEADERS)


def test_umbrella_header_includes_all_others():
    included = re.findall(r"#include <synpack/(.*)>", (INCLUDE / "synpack/synpack.h").read_text())
    assert {*included, "synpack.h"} == {header.name for header in HEADERS}
