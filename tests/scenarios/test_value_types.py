"""The value operations and JSON on standard and third-party types, across compilers and standard libraries."""
import pytest

from harness import BUILD, INCLUDE, LOADER, PROGRAMS
from platforms import cross_build

STANDARD_TYPES = PROGRAMS / "standard_types.cpp"


def check_program(work, compiler, source, *flags, runner=()):
    """Compiles, embeds and runs `source`, which reports its result through check.h."""
    work.run(compiler, "-g", source, *flags, "-o", "app")
    work.alvis("embed", "--strip", "app")
    assert work.run(*runner, "./app") == "passed\n"


def test_third_party_containers(work):
    libraries = work.run("pkg-config", "--cflags", "--libs", "absl_flat_hash_map", "absl_inlined_vector", "eigen3",
                         "gmock").split()
    check_program(work, "g++", PROGRAMS / "third_party_containers.cpp", "-std=c++20", "-fsanitize=address", *LOADER,
                  *libraries)


@pytest.mark.parametrize("command", [
    ["g++", "-fsanitize=address"],
    ["g++", "-D_GLIBCXX_DEBUG"],
    ["g++", "-D_GLIBCXX_USE_CXX11_ABI=0"],
    ["clang++-19", "-stdlib=libc++"],
], ids=" ".join)
def test_standard_types(work, command):
    check_program(work, command[0], STANDARD_TYPES, "-std=c++20", *command[1:], *LOADER)


@pytest.mark.parametrize("environment,compiler,flags", [("gxx16", "g++", []), ("clang23", "clang++", ["-stdlib=libc++"])],
                         ids=["gxx16", "clang23"])
def test_standard_types_with_conda_compilers(work, environment, compiler, flags):
    prefix = BUILD / environment
    assert (prefix / "bin" / compiler).exists(), "run `./run compilers` first"
    check_program(work, prefix / "bin" / compiler, STANDARD_TYPES, "-std=c++23", *flags, f"-Wl,-rpath,{prefix}/lib",
                  *LOADER)


def test_standard_types_on_i686(work):
    tools = "i686-linux-gnu"
    built = cross_build(tools, "-DCMAKE_SYSTEM_NAME=Linux", f"-DCMAKE_C_COMPILER={tools}-gcc",
                        f"-DCMAKE_CXX_COMPILER={tools}-g++")
    check_program(work, f"{tools}-g++", STANDARD_TYPES, "-std=c++20", "-static", *INCLUDE, built / "lib/libalvis.a",
                  runner=["qemu-i386"])
