"""<alvis/alvis.hpp> and the standard-library layer, under both compilers and both libraries, stripped."""
import re

import pytest

from harness import ALVIS, LOADER, PROGRAMS, ROOT
from test_values import EXAMPLES, SANITIZE, embedded


@pytest.mark.parametrize("command", [
    ["g++", "-O0", *SANITIZE],
    ["g++", "-O2", "-flto", "-fno-exceptions"],
    ["clang++-19", "-O0", "-stdlib=libc++", "-fsanitize=address"],
    ["clang++-19", "-O2", "-flto", "-fuse-ld=lld"],
], ids=" ".join)
def test_api(work, command):
    assert work.run(embedded(work, command[0], PROGRAMS / "cxx_api.cpp", "-std=c++20", *command[1:], *LOADER)) == "passed\n"


def test_example(work):
    app = embedded(work, "clang++-19", EXAMPLES / "reflect.cpp", "-std=c++20", "-Wall", "-Wextra", "-Wpedantic",
                   "-Wconversion", "-Wno-unused-private-field", "-Werror", *LOADER)
    assert work.run(app).splitlines()[:3] == ['{.name = "ada", .role = writer, .scores = {3, 5}, .rating = 4.5}',
                                              '{"name":"ada","role":"writer","scores":[3,5],"rating":4.5}', 'name: "ada"']


def test_the_old_string_abi_is_printed_as_text(work):
    source = work.write("main.cpp", """
        #include <string>
        #include <alvis/alvis.h>
        int main() { std::string old = "copy on write"; return ALVIS_PRINT(stdout, old); }""")
    app = embedded(work, "g++", source, "-D_GLIBCXX_USE_CXX11_ABI=0", *LOADER)
    assert work.run(app) == 'std::string old = "copy on write";\n'


def test_catch2_names_the_differing_field(work):
    app = embedded(work, "g++", EXAMPLES / "catch_diff.cpp", "-std=c++20", *LOADER, "-lCatch2WithMain")
    assert "items[1].quantity: 12 != 21" in work.attempt(app).stdout


@pytest.mark.parametrize("compiler,flag", [("g++", "-femit-class-debug-always"), ("clang++-19", "-fstandalone-debug")])
def test_embed_names_a_declared_class_and_the_flag(work, compiler, flag):
    source = "#include <stdexcept>\nstruct Holder { std::range_error error{\"\"}; } holder; int main() {}"
    warning = work.attempt(ALVIS, "embed", work.build(compiler, source)).stderr
    assert "std::range_error" in warning and flag in warning
    assert work.attempt(ALVIS, "embed", work.build(compiler, source, flag)).stderr == ""


@pytest.mark.parametrize("page", ["values.md", "annotations.md", "cpp-api.md"])
def test_code_in_the_docs_is_from_the_examples(page):
    examples = ["".join(path.read_text().split()) for path in EXAMPLES.glob("*.c*")]
    blocks = re.findall(r"```c(?:pp)?\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    assert blocks
    for block in blocks:
        assert any("".join(block.split()) in example for example in examples), block
