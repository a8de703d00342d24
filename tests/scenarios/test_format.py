"""spec/format.md."""
import json
import re
import struct

import pytest

from harness import LOADER, PROGRAMS, ROOT
from second_reader import Reader

SPECIFICATION = (ROOT / "spec/format.md").read_text()
OPEN = """#include <alvis/alvis.h>
#include <stdio.h>
int main(int count, char **words) {
    alvis_db db; alvis_type type;
    alvis_open_file(&db, words[1]);
    alvis_status status = alvis_find_type(&db, "struct point", &type);
    printf("%s %d", alvis_status_text(status), (int)alvis_type_size(type));
}"""


def block(language):
    return SPECIFICATION.split(f"```{language}\n")[1].split("```")[0]


def example():
    return bytes.fromhex("".join(line[:48] for line in block("hex").splitlines()))


def is_part_of(part, whole):
    if isinstance(part, dict):
        return all(is_part_of(value, whole.get(key)) for key, value in part.items())
    if isinstance(part, list):
        return len(part) == len(whole) and all(map(is_part_of, part, whole))
    return part == whole or str(part) == whole


def test_the_worked_example_is_what_the_converter_writes(work):
    work.build("gcc", block("c"), "-c", output="point.o")
    work.alvis("convert", "--only", "struct point", "point.o", "-o", "point.alvis")
    assert (work / "point.alvis").read_bytes() == example()
    assert re.search(rf"gives {len(example())} bytes", SPECIFICATION)


@pytest.mark.parametrize("compiler,source", [("gcc", "queries.c"), ("g++", "classes.cpp")])
def test_f1_f2_f6_to_f12_a_second_reader_sees_what_the_loader_sees(work, compiler, source):
    work.run(compiler, "-g", PROGRAMS / source, *LOADER, "-o", "app")
    dump = work.convert("-fprune=0", "app")
    reader = Reader((work / "out.alvis").read_bytes())
    assert [number for number, each in dump.types.items() if not is_part_of(reader.type(number), each)] == []
    assert reader.type(reader.first_type_named("unsigned long"))["size"] == 8 and reader.first_type_named("absent") == 0
    summary = sorted(str((each["name"], each["type"], each.get("address"))) for each in dump.functions + dump.variables)
    assert sorted(str(tuple(each.values())) for each in reader.symbols()) == summary


def opened(work, data):
    work.build("gcc", OPEN, *LOADER, output="open")
    (work / "data").write_bytes(data)
    return work.run("./open", "data")


def test_f4_a_newer_major_version_is_refused_by_name(work):
    assert "newer format" in opened(work, example()[:20] + b"\2" + example()[21:])
    assert "newer format" in work.refusal("dump", "data")


def test_f4_tables_of_a_newer_minor_version_are_skipped(work):
    data, added = bytearray(example()), 33
    for entry in range(40, 40 + 16 * data[23], 16):
        struct.pack_into("<I", data, entry, struct.unpack_from("<I", data, entry)[0] + 16 * added)
    data[40 + 16 * data[23]:40 + 16 * data[23]] = bytes(16 * (added - 1)) + b"\xff" * 16
    data[21], data[23] = 9, data[23] + added
    struct.pack_into("<I", data, 16, len(data))
    assert opened(work, data) == "success 16"


def test_f3_f5_data_that_is_cut_short_does_not_open(work):
    assert "damaged" in opened(work, example()[:-1])
    assert "damaged" in opened(work, example()[:16] + struct.pack("<I", len(example()) - 1) + example()[20:])


@pytest.mark.parametrize("file", sorted(ROOT.glob("tests/released/*/*.alvis")), ids=lambda file: f"{file.parent.name}-{file.stem}")
def test_data_of_every_released_version_opens_whole(work, file):
    work.alvis("check", file)
    assert is_part_of(json.loads(file.with_name("contents.json").read_text()), work.dump(file).json)
