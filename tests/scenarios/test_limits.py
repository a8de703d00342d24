"""docs/limits.md: input past a limit is refused in little memory and time, and names from an input stay text."""
import json
import re
import resource
import struct

import pytest

from harness import ALVIS
from platforms import MINGW
from pe_rules import Image

POINT = "struct point { int x, y; } origin; int main(void) { return origin.x; }"
SECTION = struct.Struct("<IIQQQQIIQQ")
OFFSET, SIZE = 4, 5


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (128 << 20, 128 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (3, 3))


def refusal(work, *arguments):
    result = work.attempt(ALVIS, *arguments, "-j1", preexec_fn=cap)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    return result.stderr


class Elf:
    """An x86-64 file to edit. Its section headers are written anew, at its end."""

    def __init__(self, path):
        self.path, self.data = path, bytearray(path.read_bytes())
        table, count, names = struct.unpack_from("<Q12xHH", self.data, 40)
        self.sections = [list(SECTION.unpack_from(self.data, table + SECTION.size * index)) for index in range(count)]
        self.names = self.sections[names][OFFSET]

    def section(self, name):
        return next(each for each in self.sections if self.data.startswith(name.encode() + b"\0", self.names + each[0]))

    def save(self):
        self.sections[0][SIZE] = len(self.sections)
        struct.pack_into("<Q", self.data, 40, len(self.data))
        struct.pack_into("<H", self.data, 60, 0)
        self.path.write_bytes(self.data + b"".join(SECTION.pack(*each) for each in self.sections))


def test_nesting_of_entries(work):
    for depth, name in ((1000, "deep.o"), (1100, "deeper.o")):
        work.build("gcc", "void f(void) {" + "{ int v;" * depth + "}" * depth + "}", "-c", output=name)
    assert work.dump("deep.o").symbol("f")
    assert "more than 1024 levels" in refusal(work, "dump", "deeper.o")


def test_nesting_of_scopes(work):
    for depth, name in ((256, "deep.o"), (257, "deeper.o"), (600, "deepest.o")):
        work.build("clang++-19", "namespace n {" * depth + "struct s {} v;" + "}" * depth, "-c", "-fbracket-depth=999", output=name)
    assert work.dump("deep.o").type("n::" * 256 + "s")
    assert "more than 256 levels" in refusal(work, "dump", "deeper.o")
    assert "more than 512 levels" in refusal(work, "dump", "deepest.o")


def test_attributes_of_an_entry(work):
    work.write("a.s", """.section .debug_abbrev\n.byte 1, 0x11, 0\n.fill 1000000, 2, 0x193f\n.byte 0, 0, 0
        .section .debug_info\n.long 8\n.short 4\n.long 0\n.byte 8, 1\n""")
    work.run("gcc", "-c", "a.s")
    assert "more than 250 attributes" in refusal(work, "dump", "a.o")


def test_size_of_a_unit(work):
    elf = Elf(work / work.build("gcc", POINT, "-gdwarf64"))
    info, start, size = elf.section(".debug_info"), 1 << 20, 5 << 30
    unit = elf.data[info[OFFSET]:][:info[SIZE]]
    struct.pack_into("<Q", unit, 4, size - 12)
    info[OFFSET], info[SIZE] = start, size
    elf.save()
    with open(work / "app", "r+b") as sparse:
        sparse.seek(start)
        sparse.write(unit)
        sparse.truncate(start + size)
    assert "more than 4 GiB" in refusal(work, "dump", "app")
    (work / "app").unlink()


@pytest.mark.parametrize("method", ["zlib", "zstd"])
def test_a_debug_section_that_claims_to_be_vast(work, method):
    elf = Elf(work / work.build("gcc", POINT + "".join(f"int v{each};" for each in range(99)), f"-Wl,--compress-debug-sections={method}"))
    struct.pack_into("<Q", elf.data, elf.section(".debug_info")[OFFSET] + 8, 1 << 30)
    elf.save()
    assert "more than 1032 times" in refusal(work, "dump", "app")


def test_sections_that_inflate_the_same_bytes_again(work):
    work.write("a.s", ".section .debug_info\n.fill 500000, 1, 0\n")
    work.run("gcc", "-c", "-Wa,--compress-debug-sections", "a.s")
    elf = Elf(work / "a.o")
    elf.sections += [elf.section(".debug_info")] * 9999
    elf.save()
    assert "overlap" in refusal(work, "dump", "a.o")


def test_alvis_data_that_claims_to_be_vast(work):
    work.build("gcc", "".join(f"struct s{each} {{ int member; }} v{each};" for each in range(300)), "-c", output="a.o")
    work.alvis("convert", "a.o", "-o", "plain.alvis")
    work.alvis("convert", "--compress", "a.o", "-o", "small.alvis")
    small, size = (work / "small.alvis").read_bytes(), struct.pack("<I", (work / "plain.alvis").stat().st_size)
    assert size in small[:64]
    (work / "vast.alvis").write_bytes(small.replace(size, struct.pack("<I", 0xF0000000), 1))
    assert "damaged" in refusal(work, "dump", "vast.alvis")


def test_sections_and_segments_of_an_elf_file(work):
    elf = Elf(work / work.build("gcc", POINT))
    elf.sections += [elf.section(".comment")] * 66000
    elf.save()
    assert work.dump("app").type("point")
    assert "more than 65278 sections" in refusal(work, "embed", "app")
    struct.pack_into("<Q", elf.data, 32, len(elf.data))
    struct.pack_into("<H", elf.data, 56, 65000)
    elf.data += struct.pack("<II6Q", 1, 4, 64, 64, 64, 0, 0, 8) * 65000
    elf.save()
    assert "more than 1024 segments" in refusal(work, "embed", "app")


def test_sections_of_a_pe_file(work):
    binary = MINGW.build(work, POINT + "".join(f'__attribute__((section(".s{each}"))) int v{each} = 1;' for each in range(4100)))
    assert len(Image((work / binary).read_bytes()).sections) > 4100
    assert "more than 4095 sections" in refusal(work, "embed", binary)


ODD = b'*/"\\\n#error\n\x1b[2J\x9b\xff\xc2\x9b??/'


def test_names_stay_text(work):
    def name(letter):
        return letter + "Q" * len(ODD)

    source = f"""typedef struct {name('s')} {{ int {name('m')}; enum {name('e')} {{ {name('k')} = 7 }} e; }} {name('t')};
        {name('t')} {name('v')}, plain; int {name('f')}(int {name('p')}) {{ return 0; }}"""
    work.build("gcc", source, "-c", output="tame.o")
    (work / "odd.o").write_bytes((work / "tame.o").read_bytes().replace(b"Q" * len(ODD), ODD))
    work.alvis("convert", "odd.o", "-o", "odd.alvis")
    struct_name = (b"s" + ODD).decode(errors="surrogateescape")
    for command in (["dump", "odd.alvis"], ["dump", "odd.alvis", "plain", struct_name], ["dump", "odd.alvis", struct_name + "x"],
                    ["info", "odd.alvis", "--why", struct_name], ["diff", "tame.o", "odd.alvis"], ["check", struct_name],
                    ["check", "odd.alvis", struct_name], ["dump", "--format=json", "odd.alvis"],
                    ["diff", "--format=json", "tame.o", "odd.alvis"]):
        result = work.attempt(ALVIS, *command)
        shown = result.stdout + result.stderr
        assert "error" in shown and not re.search("[^\n -~\ufffd]|^#error", shown, re.MULTILINE), command
        assert "--format=json" not in command or json.loads(result.stdout)
    members = [each["members"] for each in work.dump("odd.alvis").types.values() if each["kind"] == "struct"]
    assert members[0][0]["name"].startswith("m" + ODD[:16].decode())
    work.write("odd.h", work.alvis("dump", "odd.alvis"))
    work.run("gcc", "-std=gnu11", "-trigraphs", "-Wall", "-Werror", "-fsyntax-only", work.write("user.c", '#include "odd.h"'))
