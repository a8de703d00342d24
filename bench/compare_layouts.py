"""Holds Alvis's layouts to gdb's on the real inputs, and to pahole's BTF on the kernel. With FILEs, on those."""
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from inputs import ALVIS, BPFTOOL, fetch, output_of

Layout = list[Any]
Layouts = dict[str, list[Layout]]
KEYWORDS = {"struct": "struct ", "class": "struct ", "union": "union ", "enum": "enum ", "typedef": ""}


def ours(file: Path, *options: object) -> Layouts:
    """Every layout of each name. A member is its name, bit offset, bit size and the size of its type."""
    types = {each["id"]: each for each in json.loads(output_of(ALVIS, "dump", "--format=json", file, *options))["types"]}
    found: Layouts = defaultdict(list)
    for named in types.values():
        if not named["name"] or named["kind"] not in KEYWORDS:
            continue
        inner = named
        while inner["kind"] in ("typedef", "const", "volatile"):
            inner = types[inner["type"]]
        if "members" in inner:
            items = [[each["name"], int(each["bit_offset"]), each["bit_size"], types[each["type"]].get("size", 0)]
                     for each in inner["members"]]
        elif "enumerators" in inner:
            items = [[each["name"], int(each["value"]) % 2 ** (8 * inner["size"])] for each in inner["enumerators"]]
        else:
            continue
        found[KEYWORDS[named["kind"]] + named["name"]].append([inner["size"], items])
    return found


def gdbs(file: Path, names: list[str], debug_folder: Path) -> Layouts:
    with tempfile.TemporaryDirectory() as folder:
        files = {"ALVIS_NAMES": f"{folder}/names", "ALVIS_LAYOUTS": f"{folder}/layouts"}
        Path(files["ALVIS_NAMES"]).write_text(json.dumps(names))
        subprocess.run(["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-iex",
                        f"set debug-file-directory {debug_folder}", "-x", Path(__file__).with_name("gdb_layouts.py"), file],
                       env={**os.environ, **files}, check=True, capture_output=True)
        return {name: [layout] for name, layout in json.loads(Path(files["ALVIS_LAYOUTS"]).read_text()).items() if layout}


def bpftools(file: Path) -> Layouts:
    types = {each["id"]: each for each in json.loads(output_of(BPFTOOL, "-j", "btf", "dump", "file", file))["types"]}

    def size_of(number: int) -> int:
        each = types[number]
        if each["kind"] == "ARRAY":
            return int(each["nr_elems"]) * size_of(each["type_id"])
        return 8 if each["kind"] == "PTR" else int(each["size"]) if "size" in each else size_of(each["type_id"])

    found: Layouts = defaultdict(list)
    for each in types.values():
        if each["kind"] in ("STRUCT", "UNION") and each["name"] != "(anon)":
            members = [[member["name"].replace("(anon)", ""), member["bits_offset"], member.get("bitfield_size", 0),
                        size_of(member["type_id"])] for member in each["members"]]
            found[f"{each['kind'].lower()} {each['name']}"].append([each["size"], members])
    return found


def report(title: str, actual: Layouts, reference: Layouts) -> int:
    pairs = [(name, layout) for name, layouts in reference.items() for layout in layouts]
    # In C++, gdb may answer a typedef's name with a struct of that name.
    differing = [(name, layout) for name, layout in pairs
                 if layout not in actual.get(name, []) + actual.get(f"struct {name}", [])]
    print(f"{title}: {len(pairs)} layouts compared, {len(differing)} differ", flush=True)
    for name, layout in differing[:5]:
        print(f"  {name}\n    theirs: {layout}\n    ours:   {actual.get(name)}")
    return len(differing) if pairs else 1


def against_gdb(title: str, file: Path, debug_folder: Path, converted: Path | None = None) -> int:
    actual = ours(converted or file, "--debug-dir", debug_folder)
    return report(f"{title}, with gdb", actual, gdbs(file, list(actual), debug_folder))


def real_inputs(scratch: Path) -> int:
    inputs = fetch()
    debug = inputs.debug_folder
    output_of(ALVIS, "embed", "-fprune=0", "--strip", inputs.python, "-o", scratch / "python")
    print("python3.11d, embedded and stripped, says:", output_of(scratch / "python", "-I", "-S", "-c", "print(6 * 7)"), end="")
    faults = against_gdb("python3.11d, read back", inputs.python, debug, scratch / "python")
    # gdb reads no archives, so it gets the members linked into one object.
    output_of("ld", "-r", "--whole-archive", inputs.libstdcxx_archive, "-o", scratch / "libstdc++.o")
    faults += against_gdb("libstdc++.a", scratch / "libstdc++.o", debug, inputs.libstdcxx_archive)
    for title, file in (("glibc", inputs.glibc), ("libstdc++.so", inputs.libstdcxx), ("xfs.ko", inputs.module),
                        ("Lua (dwz)", inputs.lua), ("libjvm", inputs.libjvm)):
        faults += against_gdb(title, file, debug)

    shipped = bpftools(inputs.vmlinux)
    faults += report("vmlinux, with its .BTF", ours(inputs.vmlinux), shipped)
    output_of(ALVIS, "convert", "-fprune=0", "--format=btf", inputs.vmlinux, "-o", scratch / "ours.btf")
    faults += report("vmlinux as our BTF, with its .BTF", bpftools(scratch / "ours.btf"), shipped)
    (scratch / "vmlinux.h").write_text(output_of(BPFTOOL, "btf", "dump", "file", scratch / "ours.btf", "format", "c"))
    output_of("gcc", "-fsyntax-only", "-w", "-DBPF_NO_PRESERVE_ACCESS_INDEX", "-x", "c", scratch / "vmlinux.h")
    print("bpftool's C header from our BTF compiles")
    return faults


def main() -> int:
    if len(sys.argv) > 1:
        return int(any([against_gdb(file, Path(file), Path("/usr/lib/debug")) for file in sys.argv[1:]]))
    with tempfile.TemporaryDirectory() as scratch:
        return int(real_inputs(Path(scratch)) != 0)


if __name__ == "__main__":
    sys.exit(main())
