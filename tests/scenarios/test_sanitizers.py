"""The converter and the loader under TSan, and a quick seeded run of the fuzzers under ASan and UBSan."""
import sys

from harness import BUILD, INCLUDE, PROGRAMS, ROOT
from random_types import Generator


def test_the_fuzzers_find_nothing_in_a_quick_run(work):
    assert "Done 3000 runs" in work.run(sys.executable, ROOT / "tests/fuzz/fuzz.py")


def test_threads_are_clean(work):
    folder = BUILD / "tsan"
    work.run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", "-DBUILD_TESTING=OFF", "-DCMAKE_BUILD_TYPE=Tsan",
             "-DCMAKE_C_COMPILER=clang-19", "-DCMAKE_CXX_COMPILER=clang++-19", "-DCMAKE_CXX_FLAGS=-fsanitize=thread")
    work.run("cmake", "--build", folder, "--target", "alvis", "-j2")
    alvis = folder / "bin/alvis"

    units = {f"unit{seed}.cpp": "#include <map>\n#include <string>\n" + Generator(seed % 5, True).program(ROOT / "tests/cases/facts.h", 60)
             .split("int main")[0].replace("KEEP", "KEEP static") for seed in range(8)}
    for flags in ([], ["-fdebug-types-section", "-gz"]):
        work.build("g++", units, "-w", "-shared", "-fPIC", "-fno-eliminate-unused-debug-types", *flags)
        work.run(alvis, "convert", "-fprune=0", "-j4", "app", "-o", "one.alvis")
        work.run(alvis, "convert", "-fprune=0", "-j3", "app", "one.alvis", "one.alvis", "app", "-o", "merged.alvis")

    common = ["clang-19", "-g", "-fsanitize=thread", PROGRAMS / "threads.c", *INCLUDE, folder / "lib/libalvis.a"]
    work.run(*common, "-DPLUGIN", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-o", "plugin.so")
    work.run(*common, "-o", "host")
    for binary in ("plugin.so", "host"):
        work.alvis("embed", binary)
    work.run("./host", "./plugin.so")
