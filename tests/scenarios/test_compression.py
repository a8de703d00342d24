"""spec/format.md, "Compression"."""
import pytest

from harness import ALVIS, BUILD, INCLUDE, LOADER, PROGRAMS

LAYER = ["-include", "alvis/zstd.h", BUILD / "lib/libalvis-zstd.a"]
SHARED = [*INCLUDE, f"-L{BUILD}/lib", "-lalvis", f"-Wl,-rpath,{BUILD}/lib"]


@pytest.mark.parametrize("loader", [LOADER, SHARED], ids=["static", "shared"])
def test_a_program_with_the_layer_reads_compressed_data(work, loader):
    work.run("gcc", "-g", "-O2", PROGRAMS / "queries.c", *LAYER, *loader, "-lzstd", "-Wl,--gc-sections", "-o", "app")
    work.alvis("embed", "--strip", "--compress", "app")
    assert "compressed" in work.alvis("info", "app") and work.run("./app") == "passed\n"
    work.alvis("check", "app")


@pytest.mark.parametrize("loader", [LOADER, SHARED], ids=["static", "shared"])
def test_a_program_without_the_layer_is_refused_it(work, loader):
    work.run("gcc", "-g", PROGRAMS / "queries.c", *loader, "-o", "app")
    assert "-lalvis-zstd" in work.refusal("embed", "--compress", "app")
    work.alvis("convert", "--compress", "app", "-o", "small.alvis")
    work.run("strip", "app")
    assert "-lalvis-zstd" in work.refusal("embed", "--compress", "--data", "small.alvis", "app")
    work.alvis("embed", "--data", "small.alvis", "app")
    assert work.run("./app") == "passed\n"


def test_unpacking_gives_back_every_byte_and_notices_any_change(work):
    work.run("g++", "-g", "-c", PROGRAMS / "classes.cpp", *INCLUDE, "-o", "app.o")
    work.alvis("convert", "-fprune=0", "app.o", "-o", "plain.alvis")
    work.alvis("convert", "-fprune=0", "--compress", "app.o", "-o", "small.alvis")
    work.alvis("convert", "-fprune=0", "small.alvis", "-o", "again.alvis")
    plain, small = (work / "plain.alvis").read_bytes(), (work / "small.alvis").read_bytes()
    assert (work / "again.alvis").read_bytes() == plain and len(small) < len(plain) / 2
    for position in [*range(48), *range(48, len(small), 211)]:
        (work / "bad.alvis").write_bytes(small[:position] + bytes([small[position] ^ 4]) + small[position + 1:])
        work.refusal("check", "bad.alvis")
    assert work.attempt(ALVIS, "convert", "--compress", "--format=btf", "app.o", "-o", "out").returncode == 2
