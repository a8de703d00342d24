"""The compilers are the oracle. ALVIS_SEEDS=500 makes the long run."""
import os
import sys

import pytest

from harness import C_COMPILERS, CXX_COMPILERS, ROOT
from oracle import count_duplicates, false_facts
from random_types import Generator

FLAGS = ["-gdwarf-5 -O2", "-gdwarf-4", "-gdwarf-2 -O1", "-gdwarf-5 -fdebug-types-section", "-gdwarf-3"]


@pytest.mark.parametrize("compiler", C_COMPILERS + CXX_COMPILERS)
@pytest.mark.parametrize("seed", range(int(os.environ.get("ALVIS_SEEDS", 5))))
def test_random_types(work, compiler, seed):
    flags = FLAGS[seed % len(FLAGS)].split() + ["-gsimple-template-names"] * (compiler == "clang++-19" and seed % 2)
    work.build(compiler, Generator(seed, "++" in compiler).program(ROOT / "tests/cases/facts.h", 30), "-w", *flags)
    assert count_duplicates(work.convert("-fprune=0", "app")) == 0
    assert false_facts(work, "out.alvis", work.run("./app")) == []


@pytest.mark.parametrize("compiler", ["gcc", "clang++-19"])
def test_gdb_sees_the_same_layouts(work, compiler):
    work.build(compiler, Generator(99, "++" in compiler).program(ROOT / "tests/cases/facts.h", 60), "-w")
    assert " 0 differ" in work.run(sys.executable, ROOT / "bench/compare_layouts.py", "app")
