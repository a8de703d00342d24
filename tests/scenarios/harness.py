"""Builds small programs with real compilers, and runs alvis on them as a user would."""
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests/programs"
BUILD = Path(os.environ.get("ALVIS_BUILD", ROOT / "build"))
ALVIS = BUILD / "bin/alvis"
INCLUDE = ["-I", ROOT / "include"]
LOADER = [*INCLUDE, BUILD / "lib/libalvis.a"]

C_COMPILERS = ["gcc", "clang-19"]
CXX_COMPILERS = ["g++", "clang++-19"]
ALIASES = ("typedef", "const", "volatile", "restrict", "atomic", "tag")


def get_conda_compilers(*paths):
    """Test parameters for what `./run compilers` installs. `./run test` deselects them by their ids if that step fails."""
    return [pytest.param(str(BUILD / path), id=f"with_conda_compilers-{path.split('/')[-1]}") for path in paths]


class Dump:
    """What `alvis dump --format=json` wrote."""

    def __init__(self, text):
        self.json = json.loads(text)
        self.types = {each["id"]: each for each in self.json["types"]}
        self.functions = self.json["functions"]
        self.variables = self.json["variables"]
        self.matches = [self.types[each] for each in self.json.get("matches", [])]

    def named(self, name):
        return [each for each in self.types.values() if each["name"] == name]

    def type(self, name):
        (found,) = self.named(name)
        return found

    def symbols(self, name):
        return [each for each in self.functions + self.variables if each["name"] == name]

    def symbol(self, name):
        (found,) = self.symbols(name)
        return found

    def target(self, user):
        return self.types[user["type"]]

    def resolve(self, type_):
        while type_["kind"] in ALIASES:
            type_ = self.target(type_)
        return type_

    def member(self, record, name):
        (found,) = [each for each in self.type(record)["members"] if each["name"] == name]
        return found


class Work:
    """A folder to build in."""

    def __init__(self, folder):
        self.folder = folder

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, text):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_text(text)
        return name

    def attempt(self, *command, **options):
        return subprocess.run([str(word) for word in command], cwd=self.folder, capture_output=True, text=True,
                              errors="surrogateescape", timeout=900, **options)

    def run(self, *command, **options):
        result = self.attempt(*command, **options)
        assert result.returncode == 0, f"{command}: exit {result.returncode}\n{result.stdout[-3000:]}{result.stderr}"
        return result.stdout

    def alvis(self, *arguments):
        return self.run(ALVIS, *arguments)

    def refusal(self, *arguments):
        """The one line that alvis fails with."""
        result = self.attempt(ALVIS, *arguments)
        assert result.returncode == 1, result.stderr
        assert result.stderr.count("\n") == 1, result.stderr
        return result.stderr

    def build(self, compiler, sources, *flags, output="app"):
        """`sources` is the text of one file, or a dict of names and texts."""
        if isinstance(sources, str):
            sources = {"main.cpp" if "++" in compiler else "main.c": sources}
        names = [self.write(name, text) for name, text in sources.items()]
        self.run(compiler, "-g", *[name for name in names if not name.endswith(".h")], *flags, "-o", output)
        return output

    def dump(self, file, *names):
        return Dump(self.alvis("dump", "--format=json", file, *names))

    def convert(self, *arguments, output="out.alvis"):
        self.alvis("convert", *arguments, "-o", output)
        return self.dump(output)

    def addresses(self, binary, *flags, nm="nm"):
        """The linker's view, by name."""
        lines = [line.split(maxsplit=2) for line in self.run(nm, *flags, binary).splitlines()]
        return {words[2]: int(words[0], 16) for words in lines if len(words) == 3 and len(words[0]) > 1}
