"""One set of tests for ELF, PE and Mach-O (spec/embedding.md, G1 to G6)."""
import random
import shutil

import pytest

from harness import ALVIS, PROGRAMS
from platforms import ELF, MAC_ARM, MACOS, MINGW, WINDOWS, name_of

on_every_platform = pytest.mark.parametrize("platform", [ELF, *WINDOWS, *MACOS], ids=name_of)
USED = "__attribute__((used, noinline))"
SAMPLE = {"main.c": f"""int puts(const char *); int other(void);
    struct point {{ char tag; double x; long wide; }} origin = {{1}};
    _Static_assert(sizeof(struct point) == 24, "");
    struct unused {{ int field; }};
    static int count = 3;
    int zeroed[100];
    {USED} static int helper(int by) {{ static int calls; return count += by + calls++; }}
    int main(void) {{ puts("ran"); return helper(zeroed[1]) + other() + origin.tag != 9; }}
    """, "other.c": f"""static short tally = 4;
    struct dead {{ int field; }};
    int dropped(struct dead *dead) {{ return dead->field; }}
    int other(void) {{ return ++tally; }}
    """}
SEPARATE = ["-ffunction-sections", "-fno-asynchronous-unwind-tables", "-fno-eliminate-unused-debug-types"]


def stripped_copies(work, platform, binary):
    for number, strip in enumerate(platform.strips):
        shutil.copy(work / binary, work / f"stripped{number}.bin")
        work.run(*strip, f"stripped{number}.bin")
        yield f"stripped{number}.bin"


def holds(work, platform, binary, output):
    platform.check(work, binary)
    assert work.alvis("check", binary) == f"{binary}: ok\n"
    assert not platform.can_run or platform.run(work, binary) == output


@on_every_platform
def test_a_program_reflects_on_itself_after_any_strip(work, platform):
    """G1, G2, G4"""
    binary = platform.build(work, PROGRAMS / "queries.c", "-O2", link=platform.drop_unused, loader=True)
    work.alvis("embed", binary, "-o", "embedded.bin")
    work.alvis("embed", binary, "--strip", "-o", "bare.bin")
    for each in ["embedded.bin", "bare.bin", *stripped_copies(work, platform, "embedded.bin")]:
        holds(work, platform, each, "passed\n")
    assert "counter" in platform.addresses(work, "embedded.bin")
    assert "counter" not in platform.addresses(work, "bare.bin")
    assert "no DWARF" in work.refusal("embed", "bare.bin")


@on_every_platform
@pytest.mark.parametrize("is_library", [False, True], ids=["program", "library"])
def test_types_and_addresses_are_the_toolchains(work, platform, is_library):
    """G3"""
    room = ["-Wl,-headerpad,0x100"] if platform in MACOS else []
    binary = platform.build(work, SAMPLE, link=room + (platform.shared if is_library else []))
    addresses = platform.addresses(work, binary)
    work.alvis("embed", "--strip-debug", binary)
    platform.check(work, binary)
    assert "no DWARF" in work.refusal("embed", binary)
    names = ["origin", "count", "zeroed", "helper", "main", "tally", "other"]
    assert all(platform.addresses(work, binary)[name] == addresses[name] for name in names)
    dump = work.dump(binary)
    for name in names:
        assert addresses[name] in [each.get("address") for each in dump.symbols(name)], name
    assert dump.type("point")["size"] == 24 and dump.member("point", "x")["bit_offset"] == 64
    assert dump.target(dump.member("point", "wide"))["size"] == (4 if platform in WINDOWS else 8)
    assert not any(each.get("address") for each in dump.symbols("puts"))
    assert "types" in work.alvis("info", binary)


@on_every_platform
def test_both_prune_levels(work, platform):
    binary = platform.build(work, SAMPLE, *SEPARATE, link=platform.drop_unused)
    assert "dropped" not in platform.addresses(work, binary)
    final, source = work.convert(binary), work.convert(binary, "-fprune=0")
    assert final.named("point") and not final.named("unused") + final.named("dead") + final.symbols("dropped")
    assert source.named("unused") and source.named("dead") and not source.symbol("dropped").get("address")


@on_every_platform
def test_objects_and_archives_are_read(work, platform):
    platform.build(work, SAMPLE, "-ffunction-sections", "-fdata-sections")
    work.run("llvm-ar-19", "rc", "both.a", "main.c.o", "other.c.o")
    for inputs in (["main.c.o", "other.c.o"], ["both.a"]):
        dump = work.convert(*inputs)
        assert dump.type("point")["size"] == 24 and dump.type("dead")["size"] == 4
        assert all(dump.symbol(name) for name in ("origin", "count", "zeroed", "helper", "tally", "dropped"))
    assert "object file" in work.refusal("embed", "main.c.o")


@on_every_platform
def test_embedding_again_replaces_the_data_and_remove_takes_it_out(work, platform):
    """G5"""
    binary = platform.build(work, {**SAMPLE, "keep.c": "#include <alvis/alvis.h>\n" + "".join(
        f"struct unused_{index * 7919} {{ char m{index}[{index + 1}]; }};" for index in range(2500))}, *SEPARATE)
    work.alvis("embed", binary)
    once = (work / binary).read_bytes()
    for step in (["-fprune=0"], ["--remove"], ["--only", "main"]):
        work.alvis("embed", binary, *step)
        platform.check(work, binary)
        if step == ["--remove"]:
            assert "no Alvis data" in work.refusal("info", binary)
            assert not platform.can_run or platform.run(work, binary) == "ran\n"
        work.alvis("embed", binary)
        assert (work / binary).read_bytes() == once


@on_every_platform
def test_prepared_data_goes_into_a_stripped_copy_of_the_same_build_only(work, platform):
    """G6"""
    sources = {**SAMPLE, "keep.c": "#include <alvis/alvis.h>\n"}
    binary = platform.build(work, sources)
    work.alvis("convert", binary, "-o", "app.alvis")
    for copy in stripped_copies(work, platform, binary):
        work.alvis("embed", copy, "--data", "app.alvis")
        holds(work, platform, copy, "ran\n")
    platform.build(work, sources, "-O1", output="other.bin")
    assert "another build" in work.refusal("embed", "other.bin", "--data", "app.alvis")


@on_every_platform
def test_a_marker_without_dwarf_is_a_build_error(work, platform):
    work.write("bare.c", "#include <alvis/alvis.h>\nint size(void) { return alvis_type_size(ALVIS_TYPE_OF(1)); }")
    work.run(*platform.cc, "-c", "bare.c", "-I", PROGRAMS / "../../include")
    binary = platform.build(work, SAMPLE, link=["bare.o", platform.loader() / "lib/libalvis.a"])
    assert "ALVIS_TYPE_OF" in work.refusal("embed", binary)


@on_every_platform
def test_cxx_functions_and_markers_in_templates(work, platform):
    source = """#include <alvis/alvis.h>
        namespace ns { template <class T> struct Box { T value[3];
            static int count;
            __attribute__((noinline)) int size() { return count + alvis_type_size(ALVIS_TYPE_OF(*this)); } };
        template <class T> int Box<T>::count = 1; }
        """
    binary = platform.build(work, {
        "a.cpp": source + "int far() { return ns::Box<short>().size(); }",
        "b.cpp": source + "int far(); int main() { return far() + ns::Box<short>().size() + ns::Box<int>().size() - 27; }"
    }, "-O1", "-fno-exceptions", loader=True)
    addresses = platform.addresses(work, binary)
    work.alvis("embed", "--strip", binary)
    holds(work, platform, binary, "")
    dump = work.dump(binary)
    assert dump.symbol("ns::Box<short>::size")["address"] == addresses["_ZN2ns3BoxIsE4sizeEv"]
    assert dump.symbol("ns::Box<int>::count")["address"] == addresses["_ZN2ns3BoxIiE5countE"]


@pytest.mark.parametrize("platform", [MINGW, MAC_ARM], ids=name_of)
def test_damaged_headers_get_one_line_and_no_crash(work, platform):
    binary = platform.build(work, {**SAMPLE, "keep.c": "#include <alvis/alvis.h>\n"})
    work.alvis("embed", binary)
    generator = random.Random(5)
    for name, command in [(binary, ["embed", "--strip"]), (binary, ["check"]), ("main.c.o", ["dump"])] * 40:
        data = bytearray((work / name).read_bytes())
        for _ in range(3):
            place = generator.choice([generator.randrange(1400), -1 - generator.randrange(900)])
            data[place] = generator.choice([0, 1, 0x7F, 0xFF, generator.randrange(256)])
        (work / "damaged").write_bytes(data[:generator.randrange(len(data))] if generator.random() < 0.1 else data)
        result = work.attempt(ALVIS, *command, "damaged")
        assert result.returncode == 0 or (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr


@pytest.mark.parametrize("platform", [each for each in WINDOWS + MACOS if each.can_run], ids=name_of)
def test_values_are_printed_and_read_from_json(work, platform):
    binary = platform.build(work, r"""#include <alvis/alvis.h>
        #include <string.h>
        struct sample { long count; double ratio; long double wide; unsigned flag : 3; char name[4]; };
        int main(void) {
            const char *json = "{\"count\": -7, \"ratio\": 0.1, \"wide\": 2.5, \"flag\": 5, \"name\": \"abc\"}";
            struct sample s = {0};
            if (alvis_from_json(ALVIS_VALUE(s), json, strlen(json), NULL, NULL) != ALVIS_OK) return 1;
            ALVIS_PRINT(stdout, s);
            return alvis_to_json(alvis_to_file(stdout), ALVIS_VALUE(s), NULL, NULL);
        }""", "-O2", loader=True)
    work.alvis("embed", "--strip", binary)
    assert platform.run(work, binary).splitlines() == [
        'struct sample s = {.count = -7, .ratio = 0.1, .wide = 2.5L, .flag = 5, .name = "abc"};',
        '{"count":-7,"ratio":0.1,"wide":2.5,"flag":5,"name":"abc"}']
