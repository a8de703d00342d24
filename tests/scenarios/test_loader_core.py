"""What the loader costs a program."""
import re

import pytest

from harness import BUILD, LOADER, ROOT

HEADER = (ROOT / "include/alvis/alvis.h").read_text()
LAYERS = ("alvis_verify", "alvis_spell_type", "alvis_spell_symbol", "alvis_type_qualified_name")
CORE = [name for name in re.findall(r"ALVIS_API [^(]*?(alvis_\w+)\(", HEADER) if name not in LAYERS]
EMPTY = '#include <stdio.h>\nint main(void) { return puts("") < 0; }'


def measure_added_sections(work, *arguments):
    """The bytes that each section of a stripped program has beyond those of EMPTY."""
    work.build("gcc", EMPTY, "-O2", "-s", output="empty")
    work.run("gcc", "-O2", "-s", *arguments, *LOADER, "-o", "app")
    empty, app = [{name: int(size) for name, size in re.findall(r"^(\.\S+) +(\d+)", work.run("size", "-A", binary), re.M)}
                  for binary in ("empty", "app")]
    return {name: size - empty.get(name, 0) for name, size in app.items()}


@pytest.mark.parametrize("example,max_size", [("print.c", 60_000), ("describe.c", 14_000)])
def test_size_that_an_example_links(work, example, max_size):
    assert sum(measure_added_sections(work, ROOT / "examples" / example).values()) <= max_size


def test_the_whole_loader_has_under_1_kb_of_static_memory(work):
    added = measure_added_sections(work, work.write("empty.c", EMPTY), "-Wl,--whole-archive", BUILD / "lib/libalvis.a",
                                   "-Wl,--no-whole-archive")
    assert added[".text"] > 100_000
    assert sum(added.get(name, 0) for name in (".data", ".bss", ".tdata", ".tbss")) < 1024


def test_the_core_needs_no_heap_and_no_runtime(work):
    work.build("gcc", EMPTY, "-O2", "-s", *[f"-u{name}" for name in CORE], *LOADER, output="core")
    assert len(CORE) > 40
    imports = {line.split()[-1].split("@")[0] for line in work.run("nm", "-Du", "core").splitlines() if " U " in line}
    assert not {name for name in imports if "alloc" in name or "pthread" in name or name.startswith(("_Z", "__gxx"))}


def test_the_shared_loader_needs_only_libc(work):
    assert re.findall(r"NEEDED.*\[(.*)\]", work.run("readelf", "-d", BUILD / "lib/libalvis.so"))[-1] == "libc.so.6"
    assert "stdc++" not in work.run("ldd", BUILD / "lib/libalvis.so")
