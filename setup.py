"""Has CMake build the library for the package, and the program for the environment's bin/."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# What the build reads, so that a source distribution has it.
SOURCES = ["CMakeLists.txt"] + [
    str(path)
    for folder in ["data", "docs", "encoders", "include", "mapper", "src", "tools"]
    for path in sorted(Path(folder).rglob("*"))
    if path.is_file() and not path.is_relative_to("tools/python/synpack") and path.suffix != ".pyc"
]


class BuildWithCMake(build_ext):
    def build_extension(self, extension):
        tree, prefix = Path(self.build_temp, "tree"), Path(self.build_temp, "prefix")
        shutil.rmtree(prefix, ignore_errors=True)
        for step in (
            ["-S", ".", "-B", tree, "-DBUILD_TESTING=OFF"],
            ["--build", tree, "--parallel", str(os.cpu_count())],
            ["--install", tree, "--prefix", prefix, "--component", "program", "--strip"],
        ):
            subprocess.run(["cmake", *step], check=True)

        library = Path(self.get_ext_fullpath(extension.name))
        library.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(tree / "libsynpack.so", library)
        self.distribution.data_files = [
            (str(path.parent.relative_to(prefix)), [str(path)])
            for path in prefix.rglob("*")
            if path.is_file()
        ]


setup(
    version=re.search(r"project\(synpack VERSION (\S+)", Path("CMakeLists.txt").read_text())[1],
    # The package loads the library through ctypes, so one wheel serves every Python.
    ext_modules=[Extension("synpack.libsynpack", SOURCES, py_limited_api=True)],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
    cmdclass={"build_ext": BuildWithCMake},
)
