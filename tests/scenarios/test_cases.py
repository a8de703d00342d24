"""Each folder of tests/cases is a program that prints the compiler's own view of its types."""
import pytest

from harness import ROOT
from oracle import count_duplicates, false_facts

CASES = ROOT / "tests/cases"
COMPILERS = {"gcc": ("gcc", "g++"), "clang": ("clang-19", "clang++-19")}
BUILDS = [(case.name, compiler) for case in sorted(flags.parent for flags in CASES.glob("*/flags"))
          for compiler in ((case / "only").read_text().split() if (case / "only").exists() else COMPILERS)]
# The cases about types are also put through other ways of writing DWARF.
REPACKED = ["anonymous", "array_shapes", "bitfield_packed", "cxx_bases", "cxx_names", "enum_sign", "same_name"]
PACKAGINGS = ["-gdwarf-2", "-gdwarf-3 -O0", "-gdwarf-5 -fdebug-types-section", "-gdwarf-4 -gsplit-dwarf"]


def check_case(work, case, compiler, extra_flags=""):
    sources = sorted([*(CASES / case).glob("*.c"), *(CASES / case).glob("*.cpp")])
    flags = (CASES / case / "flags").read_text().split() + extra_flags.split()
    work.run(COMPILERS[compiler][sources[0].suffix == ".cpp"], "-g", "-O2", *flags, *sources, "-o", "app")
    dump = work.convert("-fprune=0", "app")
    assert false_facts(work, "out.alvis", work.run("./app")) == []
    assert count_duplicates(dump) == 0
    linker = work.addresses("app")
    for symbol in dump.functions + dump.variables:
        if "address" in symbol and symbol["name"] in linker and len(dump.symbols(symbol["name"])) == 1:
            assert symbol["address"] == linker[symbol["name"]]
        if symbol["name"].startswith("g_") and symbol["name"] in linker and not symbol.get("thread_local"):
            assert "address" in symbol
    work.alvis("check", "out.alvis")
    work.alvis("convert", "-fprune=0", "out.alvis", "-o", "again.alvis")
    assert (work / "again.alvis").read_bytes() == (work / "out.alvis").read_bytes()


@pytest.mark.parametrize("case,compiler", BUILDS)
def test_case(work, case, compiler):
    check_case(work, case, compiler)


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("packaging", PACKAGINGS)
@pytest.mark.parametrize("case", REPACKED)
def test_case_in_other_dwarf(work, case, compiler, packaging):
    check_case(work, case, compiler, packaging)
