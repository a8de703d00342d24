"""However a build packages its DWARF, the same types and symbols come out."""
import os
import shutil

import pytest

from harness import ALVIS, C_COMPILERS, CXX_COMPILERS, ROOT, PROGRAMS, INCLUDE
from oracle import false_facts
from random_types import Generator

LLD = ["-B/usr/lib/llvm-19/bin", "-fuse-ld=lld"]
SHARED = """enum kind { SMALL = -2, LARGE = 300 };
struct item { enum kind kind; unsigned bits : 5; struct list *owner; double weights[3]; };
struct list { struct item first; struct list *next; const char *label; long a, b, c, d, e, f; };
int weigh(struct item *item, int scale);
"""
SOURCES = {
    "shared.h": SHARED,
    "main.c": """#include "shared.h"
        __attribute__((used)) struct list list;
        __attribute__((used)) static __thread short depth;
        int main(int count, char **words) { return weigh(&list.first, count) + !words; }""",
    "weigh.c": """#include "shared.h"
        __attribute__((used)) static struct item spare;
        __attribute__((cold, noinline, used)) static void rarely(void) { __builtin_trap(); }
        __attribute__((used, noinline)) int weigh(struct item *item, int scale) {
            if (scale > 99) rarely();
            return item->bits * scale;
        }""",
}


def sources_for(compiler):
    return {name + "pp" * ("++" in compiler and name.endswith(".c")): text for name, text in SOURCES.items()}


def check(work, *inputs, binary=None):
    dump = work.convert(*inputs)
    assert dump.target(dump.target(dump.member("item", "owner"))) == dump.type("list")
    assert dump.member("item", "bits")["bit_size"] == 5 and dump.type("list")["size"] == 104
    assert [each["value"] for each in dump.type("kind")["enumerators"]] == [-2, 300]
    assert [each["name"] for each in dump.symbol("weigh")["parameters"]] == ["item", "scale"]
    assert dump.symbol("depth")["thread_local"]
    if binary:
        linker = {name.split("(")[0].split(".")[0]: address for name, address in work.addresses(binary, "-C").items()
                  if "." not in name or ".l" in name}
        for name in ("main", "weigh", "list", "spare"):
            assert dump.symbol(name)["address"] == linker[name]
    else:
        assert "address" not in dump.symbol("weigh") and dump.symbol("spare")
    return dump


@pytest.mark.parametrize("compiler", C_COMPILERS + CXX_COMPILERS)
@pytest.mark.parametrize("flags", [
    "-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf-5 -gdwarf64", "-gz=zlib", "-Wl,--compress-debug-sections=zstd",
    "-Wl,--compress-debug-sections=zlib-gnu", "-fdebug-types-section", "-gsplit-dwarf",
    "-gsplit-dwarf -gdwarf-4 -fdebug-types-section", "-gsplit-dwarf -fdebug-types-section -gz", "-flto", "-Wl,-q"])
def test_compiler_flags(work, compiler, flags):
    work.build(compiler, sources_for(compiler), "-O2", *flags.split(), *LLD * (flags == "-flto" and "clang" in compiler))
    check(work, "app", binary="app")


@pytest.mark.parametrize("command", ["clang-19 -flto=thin", "clang++-19 -flto=thin", "gcc -flto -flto-partition=max"])
def test_lto_in_parts(work, command):
    compiler, *flags = command.split()
    work.build(compiler, sources_for(compiler), "-O2", *flags, *LLD * ("clang" in compiler))
    check(work, "app", binary="app")


@pytest.mark.parametrize("compiler,flags,packer", [
    ("gcc", "-gdwarf-4", "dwp"), ("g++", "-gdwarf-4 -fdebug-types-section", "dwp"), ("clang-19", "-gdwarf-5", "llvm-dwp-19"),
    ("clang++-19", "-gdwarf-5 -fdebug-types-section -ffunction-sections", "llvm-dwp-19"),
    ("clang++-19", "-gdwarf-4 -fdebug-types-section", "llvm-dwp-19")])
def test_split_dwarf_package(work, compiler, flags, packer):
    work.build(compiler, sources_for(compiler), "-O2", "-gsplit-dwarf", *flags.split())
    work.run(packer, "-e", "app", "-o", "app.dwp")
    for each in work.folder.glob("*.dwo"):
        each.unlink()
    check(work, "app", binary="app")


def test_a_missing_or_stale_dwo_is_an_error_that_names_it(work):
    work.build("gcc", SOURCES, "-gsplit-dwarf")
    shutil.copy(work / "app-main.dwo", work / "app-weigh.dwo")
    assert "app-weigh.dwo belongs to another build" in work.refusal("convert", "app", "-o", "out")
    (work / "app-weigh.dwo").unlink()
    assert "app-weigh.dwo is missing" in work.refusal("convert", "app", "-o", "out")


@pytest.mark.parametrize("compiler", ["gcc", "g++"])
@pytest.mark.parametrize("dwz", [[], ["-m", "common.debug"], ["--dwarf-5", "-m", "common.debug"]])
def test_dwz(work, compiler, dwz):
    work.build(compiler, sources_for(compiler), "-O2")
    work.alvis("convert", "-fprune=0", "app", "-o", "before.alvis")
    shutil.copy(work / "app", work / "twin")
    work.run("dwz", *dwz, "app", "twin")
    assert "DW_TAG_partial_unit" in work.run("readelf", "-wi", "common.debug" if dwz else "app")
    check(work, "-fprune=0", "app", binary="app")
    assert (work / "out.alvis").read_bytes() == (work / "before.alvis").read_bytes()
    if dwz:
        (work / "common.debug").unlink()
        assert "common.debug is missing" in work.refusal("convert", "app", "-o", "out")


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_separate_debug_files(work, build_id):
    work.build("gcc", SOURCES, "-O0", f"-Wl,--build-id={build_id}", output="other")
    work.build("gcc", SOURCES, "-O2", f"-Wl,--build-id={build_id}", output="full")
    work.run("objcopy", "--only-keep-debug", "--compress-debug-sections", "full", "app.debug")
    work.run("strip", "full", "-o", "bare")
    work.run("objcopy", "--add-gnu-debuglink=app.debug", "bare", "linked")
    check(work, "linked", binary="full")
    check(work, "bare", "--debug-file", "app.debug", binary="full")
    check(work, "app.debug", binary="full")
    work.alvis("embed", "bare", "--data", "out.alvis", "-o", "embedded")
    assert "no DWARF" in work.refusal("convert", "bare", "-o", "out")
    assert "another build" in work.refusal("convert", "bare", "--debug-file", "other", "-o", "out")
    if build_id != "none":
        digits = work.run("readelf", "-n", "bare").split("Build ID: ")[1].split()[0]
        (work / "debug/.build-id" / digits[:2]).mkdir(parents=True)
        shutil.copy(work / "app.debug", work / "debug/.build-id" / digits[:2] / f"{digits[2:]}.debug")
        check(work, "bare", "--debug-dir", "debug", binary="full")
    shutil.copy(work / "other", work / "app.debug")
    assert "another build" in work.refusal("convert", "linked", "-o", "out")


@pytest.mark.parametrize("command", ["gcc", "g++ -fdebug-types-section -gz", "clang-19", "gcc -gsplit-dwarf -fcommon"])
def test_objects_archives_and_merged_parts_agree(work, command):
    compiler, *flags = command.split()
    sources = sources_for(compiler)
    work.write("shared.h", sources.pop("shared.h"))
    objects = [work.build(compiler, {name: text}, "-O2", "-c", *flags, output=f"a_long_name_for_{name}.o")
               for name, text in sources.items()]
    work.run("ar", "rc", "all.a", *objects)
    work.run("ar", "rcT", "thin.a", *objects)
    work.run("ar", "rcT", "outer.a", "all.a")
    work.run("llvm-ar-19", "--format=bsd", "rc", "bsd.a", *objects)
    for each in objects:
        work.alvis("convert", each, "-o", each + ".alvis")
    outputs = set()
    for inputs in (objects, objects[::-1], ["all.a"], ["thin.a"], ["outer.a"], ["bsd.a"],
                   [each + ".alvis" for each in objects], [objects[0], objects[1] + ".alvis"]):
        check(work, *inputs)
        outputs.add((work / "out.alvis").read_bytes())
    assert len(outputs) == 1
    work.run("ld", "-r", *objects, "-o", "module.ko")
    check(work, "module.ko")


def test_the_bytes_depend_on_neither_threads_nor_link_order(work):
    sources = {f"unit{seed}.c": Generator(seed % 9, False).program(ROOT / "tests/cases/facts.h", 25).split("int main")[0]
               .replace("KEEP", "KEEP static") for seed in range(16)}
    work.build("gcc", sources, "-w", "-shared", "-fPIC")
    outputs = set()
    for jobs in (1, 2, 3, 16):
        work.alvis("convert", "-fprune=0", f"-j{jobs}", "app", "-o", "out.alvis")
        outputs.add((work / "out.alvis").read_bytes())
    assert len(outputs) == 1


def test_symbols_that_threads_read_apart_are_merged_alike(work):
    """Every unit repeats an inline function and a static, and declares another unit's function in its own words."""
    sources = {f"unit{n}.c": f"""static inline int twice(int x) {{ return 2 * x; }}
        static volatile {"long" if n % 3 else "char"} calls;
        int f{(n + 1) % 40}(int named{n % 2}); int outside(int by{n % 5});
        int f{n}(int own) {{ calls++; return twice(f{(n + 1) % 40}(own)) + outside(own); }}""" for n in range(40)}
    work.build("gcc", sources, "-O2", "-shared", "-fPIC")
    outputs = set()
    for jobs in (1, 2, 7):
        dump = work.convert("-fprune=0", f"-j{jobs}", "app")
        outputs.add((work / "out.alvis").read_bytes())
    assert len(outputs) == 1
    assert [len(dump.symbols(name)) for name in ("twice", "calls", "f7", "outside")] == [1, 40, 1, 1]
    assert dump.symbols("f7")[0]["parameters"][0]["name"] == "own"


@pytest.mark.parametrize("lto", [[], ["-flto"]])
def test_other_languages_leave_the_c_types_alone(work, lto):
    work.write("list.f90", "module things\n type item\n  real :: x(9)\n end type\n type(item) :: thing\nend module\n"
               "subroutine touch()\n use things\n thing%x = 1\nend subroutine\n")
    work.write("list.rs", "#![no_std]\npub struct list(u8); #[no_mangle] pub fn rusty(item: &list) -> u8 { item.0 }")
    work.run("gfortran", "-g", "-c", "list.f90", "-o", "fortran.o", *lto)
    work.run("rustc", "-g", "-O", "--crate-type=lib", "--emit=obj", "list.rs", "-o", "rust.o")
    work.build("gcc", SOURCES, "fortran.o", "rust.o", "-Wl,-u,touch_", *lto)
    check(work, "-fprune=0", "app", binary="app")
    assert "2 units in other languages" in work.attempt(ALVIS, "convert", "app", "-o", "out").stderr


@pytest.mark.parametrize("target", ["s390x", "aarch64", "i686"])
def test_other_targets_under_qemu(work, target):
    triple = f"{target}-linux-gnu"
    qemu = ["qemu-" + target.replace("i686", "i386"), "-L", f"/usr/{triple}"]
    environment = {**os.environ, "LD_LIBRARY_PATH": f"/usr/{triple}/lib"}
    work.run("cmake", "-S", ROOT, "-B", "loader", "-G", "Ninja", "-DCMAKE_SYSTEM_NAME=Linux", "-DALVIS_WERROR=ON",
             f"-DCMAKE_C_COMPILER={triple}-gcc", f"-DCMAKE_CXX_COMPILER={triple}-g++")
    work.run("cmake", "--build", "loader", "--target", "alvis_loader")
    for linking in ([], ["-static"]):
        work.run(f"{triple}-gcc", "-g", "-O2", PROGRAMS / "queries.c", *INCLUDE, "loader/lib/libalvis.a", *linking, "-o", "app")
        work.alvis("embed", "app")
        work.run(f"{triple}-strip", "app")
        assert work.run(*qemu, "./app", env=environment) == "passed\n"
    for seed, (compiler, version) in enumerate([([f"{triple}-gcc"], 2), ([f"{triple}-g++"], 5), (["clang-19", "-target", triple], 3)]):
        source = "types.cpp" if "++" in compiler[0] else "types.c"
        work.write(source, Generator(seed, "++" in compiler[0]).program(ROOT / "tests/cases/facts.h", 25))
        work.run(*compiler, "-g", f"-gdwarf-{version}", "-w", "-c", source, "-o", "types.o")
        work.run(f"{triple}-g++", "-static", "types.o", "-o", "types")
        work.alvis("convert", "-fprune=0", "types.o", "-o", "types.alvis")
        assert false_facts(work, "types.alvis", work.run(*qemu, "./types")) == []


@pytest.mark.parametrize("triple,pointer", [("riscv64", 8), ("riscv32", 4), ("armv7", 4), ("powerpc64", 8), ("powerpc", 4),
                                            ("mips64el", 8), ("mips", 4), ("loongarch64", 8), ("sparcv9", 8)])
def test_objects_of_other_machines_are_relocated(work, triple, pointer):
    work.build("clang-19", {"shared.h": SHARED, "weigh.c": SOURCES["weigh.c"] + "__thread int depth;"}, "-target",
               f"{triple}-linux-gnu", "-O2", "-c", output="weigh.o")
    dump = work.convert("weigh.o")
    assert dump.target(dump.member("item", "owner"))["size"] == pointer
    assert {each["name"] for each in dump.functions + dump.variables} == {"weigh", "rarely", "spare", "depth"}


def test_compact_relocations_are_refused_not_ignored(work):
    work.build("clang-19", "int a;", "-c", "-Wa,--crel,--allow-experimental-crel", output="a.o")
    assert "CREL" in work.refusal("dump", "a.o")


def test_pointers_of_two_bytes(work):
    work.build("clang-19", "struct s { char *p, c; } s;", "--target=avr", "-mmcu=atmega328p", "-w", "-c", output="a.o")
    work.run("ld.lld-19", "a.o", "-e0", "-o", "app")
    dump = work.convert("app")
    assert dump.target(dump.member("s", "p"))["size"] == 2


def test_inputs_for_different_targets_are_not_merged(work):
    work.build("gcc", "int a;", "-c", output="a.o")
    work.build("i686-linux-gnu-gcc", "int b;", "-c", output="b.o")
    assert "b.o: it is for another target" in work.refusal("convert", "a.o", "b.o", "-o", "out")
