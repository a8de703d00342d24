"""spec/embedding.md, Mach-O. test_formats.py has what all formats share."""
import hashlib
import os
import shutil
import struct

import pytest

import macho_rules
from harness import ALVIS, INCLUDE, PROGRAMS
from macho_rules import SIGNATURE, Image
from platforms import ELF, LLVM, MAC_ARM, MAC_X86, MAC_X86_NEW, MACOS, name_of

PLAIN = """int puts(const char *); struct point { int x, y; } origin; const char *text = "ran";
    static int helper(void) { return origin.x; }
    int main(void) { puts(text); return helper(); }
"""
MARKED = "#include <alvis/alvis.h>\n" + PLAIN
INLINED = """#include <alvis/alvis.h>
    static inline __attribute__((always_inline)) int size(void) { return alvis_type_size(ALVIS_TYPE_OF(short[3])); }
    int main(void) { return size() != 6; }
"""
ROOM = ["-Wl,-headerpad,0x100"]
LARGE = "".join(f"struct s{index * 7919} {{ char m{index}[{index + 1}]; }} v{index};" for index in range(2000))


def image(work, binary):
    return Image((work / binary).read_bytes())


def fixups(work, binary):
    listing = work.run("llvm-objdump-19", "--macho", "--dyld-info", "--bind", "--lazy-bind", "--rebase",
                       "--exports-trie", "--function-starts", "--indirect-symbols", binary)
    # Stripping renumbers the symbols.
    return [[word for word in line.split() if not word.isdigit()] for line in listing.splitlines()]


@pytest.mark.parametrize("platform", MACOS, ids=name_of)
@pytest.mark.parametrize("kind", [[], ["-dynamiclib"], ["-bundle"]], ids=["program", "dylib", "bundle"])
@pytest.mark.parametrize("source,room", [(MARKED, []), (PLAIN, ROOM)], ids=["placeholder", "new-segment"])
def test_the_segment_is_read_only_and_fixups_stay_valid(work, platform, kind, source, room):
    """M1 to M7"""
    binary = platform.build(work, source + LARGE, link=[*kind, *room, "-Wl,-adhoc_codesign"])
    platform.check(work, binary)
    before = fixups(work, binary)
    for options in ([], ["--strip"]):
        work.alvis("embed", binary, *options)
        platform.check(work, binary)
        segment = image(work, binary).segments[-2]
        assert (segment.name, segment.protection, segment.max_protection) == ("__ALVIS", 1, 1) and segment.size > 0x4000
        assert fixups(work, binary) == before
    work.run("llvm-strip-19", binary)
    platform.check(work, binary)
    assert work.dump(binary).type("point")["size"] == 8
    assert not platform.can_run or platform.run(work, binary) == "ran\n"


@pytest.mark.parametrize("kind", ["-dynamiclib", "-bundle"])
def test_the_loader_runs_from_a_stripped_library(work, kind):
    binary = MAC_X86_NEW.build(work, PROGRAMS / "queries.c", "-O2", link=[kind], loader=True)
    work.alvis("embed", binary)
    work.run("llvm-strip-19", binary)
    assert MAC_X86_NEW.run(work, binary) == "passed\n"


def test_thread_locals_are_found_through_their_descriptors(work):
    binary = MAC_X86.build(work, """#include <alvis/alvis.h>
        _Thread_local int first = 1, second = 22;
        int main(void) {
            alvis_db db; alvis_symbol symbol; void *pointer;
            alvis_open_self(&db); alvis_find_variable(&db, "second", &symbol);
            return alvis_symbol_pointer(&db, symbol, &pointer) != ALVIS_OK || *(int *)pointer != 22;
        }""", loader=True)
    work.alvis("embed", "--strip", binary)
    MAC_X86.run(work, binary)


def test_a_full_header_names_the_remedy(work):
    """M3"""
    binary = MAC_ARM.build(work, PLAIN)
    before = (work / binary).read_bytes()
    assert "-headerpad" in work.refusal("embed", binary)
    assert (work / binary).read_bytes() == before


def test_a_placeholder_that_another_segment_follows(work):
    """M2"""
    source = MARKED + LARGE + '__attribute__((section("__OTHER,__other"))) int *pointer = &origin.x;'
    binary = MAC_X86_NEW.build(work, source, link=ROOM)
    for options, last in ((["--only", "main"], ["__ALVIS", "__OTHER"]), ([], ["__OTHER", "__ALVIS"])):
        work.alvis("embed", binary, *options)
        MAC_X86_NEW.check(work, binary)
        assert [each.name for each in image(work, binary).segments[-3:-1]] == last
        assert work.dump(binary).symbol("main") and MAC_X86_NEW.run(work, binary) == "ran\n"


def signed_as_by_codesign(old, flags):
    """Two directories with 16 KiB pages, entitlements and their hash, an empty CMS blob, and spare room."""
    limit, size = old.fields(SIGNATURE, 1)[0], 2048
    data = bytearray(old.data[:limit])
    struct.pack_into("<I", data, next(each.offset for each in old.commands if each.kind == SIGNATURE) + 12, size)
    linkedit = data.index(b"__LINKEDIT") + 16
    struct.pack_into("<Q", data, linkedit + 8, 0x40000)
    struct.pack_into("<Q", data, linkedit + 24, limit + size - old.segments[-1].file_offset)
    entitlements = struct.pack(">II", 0xFADE7171, 16) + b"<plist/>"

    def directory(kind, algorithm):
        pages = [algorithm(data[start:start + 0x4000]).digest() for start in range(0, limit, 0x4000)]
        head = b"app\0" + algorithm(entitlements).digest() + bytes(4 * len(pages[0]))
        return struct.pack(">9I4BI", 0xFADE0C02, 44 + len(head + b"".join(pages)), 0x20001, flags, 44 + len(head), 44, 5,
                           len(pages), limit, len(pages[0]), kind, 0, 14, 0) + head + b"".join(pages)

    blobs = {0: directory(1, hashlib.sha1), 5: entitlements, 0x1000: directory(2, hashlib.sha256),
             0x10000: struct.pack(">II", 0xFADE0B01, 8)}
    index, body = b"", b""
    for slot, blob in blobs.items():
        index, body = index + struct.pack(">II", slot, 44 + len(body)), body + blob
    return bytes(data + (struct.pack(">III", 0xFADE0CC0, 44 + len(body), 4) + index + body).ljust(size, b"\0"))


def test_an_ad_hoc_signature_keeps_its_entitlements_and_a_real_one_is_refused(work):
    """M6"""
    old = image(work, MAC_ARM.build(work, MARKED + LARGE))
    (work / "adhoc").write_bytes(signed_as_by_codesign(old, flags=2))
    MAC_ARM.check(work, "adhoc")
    before = image(work, "adhoc").blobs()
    work.alvis("embed", "--strip", "adhoc")
    MAC_ARM.check(work, "adhoc")
    after = image(work, "adhoc").blobs()
    assert after.keys() == before.keys() and after[5] == before[5] and after[0x1000][36:208] == before[0x1000][36:208]
    (work / "real").write_bytes(signed_as_by_codesign(old, flags=0))
    assert "embed first, then sign" in work.refusal("embed", "real")


@pytest.mark.parametrize("dwarf", ["-gdwarf-2", "-gdwarf-4", "-gdwarf-5"])
@pytest.mark.parametrize("platform", [MAC_X86, MAC_ARM], ids=name_of)
def test_the_debug_map_and_the_dsym_agree(work, platform, dwarf):
    """M8, M9"""
    binary = platform.build(work, PROGRAMS / "queries.c", "-O2", dwarf, link=["-Wl,-dead_strip"], loader=True)
    from_map = work.convert(binary, output="map.alvis")
    work.run("dsymutil-19", "--keep-function-for-static", binary)
    os.remove(work / "queries.c.o")
    from_dsym = work.convert(binary)

    def placed(dump):
        return {(each["name"], each["address"]) for each in dump.functions + dump.variables if each.get("address")}

    assert placed(from_map) == placed(from_dsym) and len(placed(from_map)) > 5
    assert work.convert(f"{binary}.dSYM").type("config") and from_map.type("config")
    work.alvis("embed", "--strip", binary)
    assert not platform.can_run or platform.run(work, binary) == "passed\n"


def test_a_dsym_is_found_by_place_and_held_to_the_uuid(work):
    """M8"""
    (work / "My.app/Contents/MacOS").mkdir(parents=True)
    binary = MAC_ARM.build(work, {"a.c": MARKED}, output="My.app/Contents/MacOS/My")
    work.run("dsymutil-19", binary, "-o", "My.app.dSYM")
    work.run("llvm-strip-19", binary)
    work.alvis("embed", binary)
    shutil.move(work / "My.app.dSYM", work / "kept.dSYM")
    assert "dSYM" in work.refusal("embed", binary)
    work.alvis("embed", binary, "--debug-file", "kept.dSYM")

    MAC_ARM.build(work, {"a.c": MARKED.replace("x, y", "y, x")}, output="kept")
    assert work.convert("kept").member("point", "x")["bit_offset"] == 32, "the objects stand in for a stale dSYM"
    assert "another build" in work.refusal("embed", "kept", "--debug-file", "kept.dSYM")
    os.remove(work / "a.c.o")
    assert "another build" in work.refusal("embed", "kept")


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_markers_of_inlined_functions_survive_a_plain_dsymutil(work, language, level):
    """M9. A build in one step runs dsymutil, and deletes the object."""
    work.write("a.c", INLINED)
    work.run(*MAC_X86.cc, "-g", level, *INCLUDE, "-x", language, "a.c", "-x", "none", MAC_X86.loader() / "lib/libalvis.a",
             *MAC_X86.link, "-o", "app")
    assert (work / "app.dSYM").exists()
    work.alvis("embed", "-fprune=0", "app")
    MAC_X86.run(work, "app")
    assert "alvis_marker" not in work.alvis("dump", "--format=json", "app")


def test_markers_that_dsymutil_drops_all_the_same_come_from_the_objects(work):
    """M9"""
    binary = MAC_X86.build(work, {"a.c": INLINED.replace("\n", "\n#undef ALVIS_ANCHOR_\n#define ALVIS_ANCHOR_(name)\n", 1)},
                           "-O2", loader=True)
    work.run("dsymutil-19", binary)
    work.alvis("embed", binary)
    MAC_X86.run(work, binary)
    os.remove(work / "a.c.o")
    assert "--keep-function-for-static" in work.refusal("embed", binary)


def test_the_debug_map_leads_into_archives_and_notices_changes(work):
    """M9"""
    for name in ("first", "second"):
        source = work.write(f"{name}/part.c", f"static struct {name}_type {{ int a; }} state; int {name}(void) {{ return state.a++; }}")
        work.run(*MAC_ARM.cc, "-g", "-c", source, "-o", f"{name}/part.o")
    work.run("llvm-ar-19", "--format=darwin", "qc", "parts.a", "first/part.o", "second/part.o")
    binary = MAC_ARM.build(work, {"a.c": "int first(void), second(void); int main(void) { return first() + second(); }"},
                           link=["parts.a"])
    dump = work.convert(binary)
    assert {dump.target(each)["name"] for each in dump.symbols("state")} == {"first_type", "second_type"}
    assert len({each["address"] for each in dump.symbols("state")}) == 2
    os.utime(work / "a.c.o", (0, os.stat(work / binary).st_mtime + 5))
    assert "has changed since the link" in work.refusal("convert", binary, "-o", "out")
    os.remove(work / "a.c.o")
    assert "a.c.o, which is gone" in work.refusal("convert", binary, "-o", "out")


def test_a_hidden_global_is_found_as_apples_partial_link_leaves_it(work):
    """M9. Its symbol is then a plain local, and the debug map has no address for it. lld has no -r."""
    binary = MAC_X86.build(work, {"a.c": '__attribute__((visibility("hidden"))) int state = 1; int main(void) {}',
                                  "b.c": "__attribute__((used)) static char state = 2;"})
    expected = work.convert(binary).variables
    data = bytearray((work / binary).read_bytes())
    table, count = image(work, binary).fields(macho_rules.SYMBOLS, 2)
    global_stab, private_external, local = 0x20, 0x1E, 0x0E
    for entry in range(table, table + 16 * count, 16):
        if data[entry + 4] == global_stab:
            data[entry + 8:entry + 16] = bytes(8)
        if data[entry + 4] == private_external:
            data[entry + 4] = local
    (work / binary).write_bytes(data)
    assert work.convert(binary).variables == expected and len({each["address"] for each in expected}) == 2


def test_lto_with_its_object_kept(work):
    binary = MAC_X86.build(work, PROGRAMS / "queries.c", "-O2", "-flto", link=["-Wl,-object_path_lto,lto.o"], loader=True)
    work.alvis("embed", "--strip", binary)
    assert MAC_X86.run(work, binary) == "passed\n"
    assert "bitcode" in work.refusal("dump", "queries.c.o")


@pytest.mark.parametrize("form", [[], ["-fat64"]])
def test_a_universal_file_is_embedded_slice_by_slice(work, form):
    """M10"""
    source = MARKED + "#ifdef __aarch64__\nstruct own { char a[2]; } own;\n#else\nstruct own { char a[5]; } own;\n#endif\n"
    parts = [platform.build(work, source, output=platform.cpu) for platform in (MAC_ARM, MAC_X86)]
    work.run("llvm-lipo-19", "-create", *form, *parts, "-output", "both")
    os.symlink(f"{LLVM}/llvm-lipo", work / "lipo")
    work.run("dsymutil-19", "both", "-o", "kept.dSYM", env={"PATH": f"{work.folder}:{os.environ['PATH']}"})
    work.alvis("convert", "both", "--arch", "arm64", "-o", "arm.alvis")
    work.alvis("embed", "both", "--data", "arm.alvis", "-o", "half")
    assert "half (x86_64): it has no Alvis data" in work.refusal("check", "half")
    for options in ([], ["--strip"], ["--debug-file", "kept.dSYM"]):
        work.alvis("embed", "both", *options)
        MAC_X86.check(work, "both")
        assert work.alvis("check", "both") == "both: ok\n"
        assert [work.dump("both", "--arch", cpu).type("own")["size"] for cpu in ("arm64", "x86_64")] == [2, 5]
    assert len(macho_rules.slices((work / "both").read_bytes())) == 2 and MAC_X86.run(work, "both") == "ran\n"
    (work / "longer").write_bytes((work / "both").read_bytes() + b"payload")
    work.alvis("embed", "longer", "--remove")
    assert (work / "longer").read_bytes().endswith(b"payload"), "G7"
    work.alvis("diff", "both", "arm.alvis", "--arch", "arm64")
    assert "--arch" in work.attempt(ALVIS, "info", "both").stderr
    assert "arm64" in work.refusal("info", "both", "--arch", "ppc")
    reader = ELF.build(work, """#include <alvis/alvis.h>
        int main(void) { alvis_db db; alvis_type type; alvis_open_file(&db, "both"); alvis_find_type(&db, "own", &type);
                         return alvis_type_size(type) != 5; }""", loader=True)
    ELF.run(work, reader)
