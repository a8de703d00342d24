"""BTF in and out, with bpftool and the kernel as the judges."""
import json
import struct

import pytest

from harness import ALVIS, ROOT
from oracle import false_facts
from random_types import Generator

BPFTOOL = "/usr/sbin/bpftool"
EVERY_KIND = """#define TAG(text) __attribute__((btf_decl_tag(text)))
enum small { NEGATIVE = -1 }; enum large { LARGE = 1ULL << 63 };
union either { float f; double d; };
struct opaque; union hidden;
typedef struct node {
    const volatile int value TAG("member");
    unsigned bits : 3;
    int __attribute__((btf_type_tag("user"))) *restrict tagged;
    struct node *next; struct opaque *opaque; union hidden *hidden;
    union either either; enum small small; enum large large; _Bool flag; char text[2][3];
    int (*callback)(long, ...);
} TAG("whole") node_t TAG("alias");
node_t global TAG("variable") = {1};
static volatile int local __attribute__((section("mine")));
extern int outside __attribute__((section(".kconfig")));
extern int helper(int) __attribute__((section(".ksyms")));
static __attribute__((noinline)) int inner(int x) { return x * local; }
int entry(node_t *node TAG("parameter")) TAG("function");
int entry(node_t *node) { return inner(node->bits) + helper(outside); }
"""


def described(work, file, *flags):
    """bpftool's view, with each type number replaced by what it stands for."""
    types = {each["id"]: each for each in json.loads(work.run(BPFTOOL, "-j", *flags, "btf", "dump", "file", file))["types"]}

    def expand(value, depth):
        if isinstance(value, list):
            return [expand(each, depth) for each in value]
        if not isinstance(value, dict):
            return value
        if "id" in value and depth > 0 and value["name"] != "(anon)":
            return [value["kind"], value["name"]]
        return {key: expand(types.get(each), depth + 1) if key.endswith("type_id") else expand(each, depth)
                for key, each in value.items() if key not in ("id", "index_type_id")}

    found = [expand(each, 0) for each in types.values()
             if each["name"] not in ("__ARRAY_SIZE_TYPE__", "(anon)") or each["kind"] in ("STRUCT", "UNION", "ENUM")]
    for section in found:
        section.get("vars", []).sort(key=json.dumps)
    return {json.dumps(each) for each in found}


@pytest.mark.parametrize("target", ["bpfel", "bpfeb"])
def test_btf_to_alvis_to_btf_loses_nothing(work, target):
    work.build("clang-19", EVERY_KIND, "-target", target, "-O2", "-c", output="bpf.o")
    work.run("llvm-objcopy-19", "--dump-section", ".BTF=raw.btf", "bpf.o")
    for source in (["bpf.o", "--from=btf"], ["raw.btf"]):
        dump = work.convert(*source, "-fprune=0", "--pointees=full")
        assert {each["text"] for each in dump.type("node")["annotations"]} == {"member", "whole"}
        work.alvis("convert", "out.alvis", "-fprune=0", "--pointees=full", "--format=btf", "-o", "again.btf")
        assert described(work, "again.btf") == described(work, "raw.btf")
        assert (work / "again.btf").read_bytes()[:2] == (work / "raw.btf").read_bytes()[:2]


def test_dwarf_gives_the_tags_linkage_and_sections_that_clang_does(work):
    work.build("clang-19", EVERY_KIND, "-target", "bpf", "-O2", "-c", output="bpf.o")
    work.alvis("convert", "bpf.o", "--format=btf", "-o", "ours.btf")

    def summary(file):
        types = json.loads(work.run(BPFTOOL, "-j", "btf", "dump", "file", file))["types"]
        return {(each["kind"], each["name"], each.get("linkage"), each.get("component_idx")) for each in types
                if each["kind"] in ("FUNC", "VAR", "DECL_TAG", "TYPE_TAG", "DATASEC") and each["name"] not in (".kconfig", ".ksyms")}

    assert summary("ours.btf") == summary("bpf.o")


def test_the_btf_that_a_linker_joined_is_deduplicated(work):
    node = "struct node { struct node *next; int value; };"
    work.build("gcc", {"a.c": node + "struct node a; int main(void) {}", "b.c": node + "struct node b;"}, "-gbtf")
    dump = work.convert("app", "--from=btf")
    assert dump.symbol("a")["type"] == dump.symbol("b")["type"] == dump.type("node")["id"]


def raw_btf(words, strings, layouts=b""):
    types = struct.pack(f"<{len(words)}I", *words)
    parts = [0, len(types), len(types + layouts), len(strings)] + [len(types), len(layouts)] * bool(layouts)
    return struct.pack(f"<HBBI{len(parts)}I", 0xEB9F, 1, 0, 8 + 4 * len(parts), *parts) + types + layouts + strings


INT = [1, 1 << 24, 4, 1 << 24 | 32]


def test_split_btf_builds_on_its_base(work):
    (work / "base.btf").write_bytes(raw_btf([*INT, 5, 14 << 24, 1, 1], b"\0int\0jiffies\0"))
    (work / "module.btf").write_bytes(raw_btf([13, 4 << 24 | 1, 8, 5, 1, 32, 13, 14 << 24, 3, 1], b"mine\0"))
    assert "STRUCT 'mine' size=8" in work.run(BPFTOOL, "-B", "base.btf", "btf", "dump", "file", "module.btf")
    dump = work.convert("module.btf", "--btf-base", "base.btf")
    assert dump.target(dump.member("mine", "jiffies"))["name"] == "int" and [each["name"] for each in dump.variables] == ["mine"]
    assert "--btf-base" in work.refusal("dump", "module.btf")
    assert "size: 8" in work.alvis("dump", "module.btf", "--btf-base", "base.btf", "struct mine")
    assert "split BTF too" in work.refusal("dump", "module.btf", "--btf-base", "module.btf")

    # Whole BTF has no use for a base, and a module with a base of its own must not be read against the kernel's.
    (work / "kernel.btf").write_bytes(raw_btf([1, 1 << 24, 1, 8], b"\0some other char\0"))
    assert work.dump("base.btf", "--btf-base", "kernel.btf").json == work.dump("base.btf").json
    work.build("gcc", "", "-g0", "-c", output="module.ko")
    work.run("objcopy", "--add-section", ".BTF=module.btf", "--add-section", ".BTF.base=base.btf", "module.ko")
    for base in ([], ["--btf-base", "kernel.btf"]):
        assert work.convert("module.ko", *base).types == dump.types


def test_newer_kinds_are_stepped_over_if_the_header_has_their_sizes(work):
    words, strings = [0, 20 << 24 | 2, 0, 7, 7, 7, *INT, 5, 14 << 24, 2, 1], b"\0int\0jiffies\0"
    layouts = bytes(4 * 20) + bytes([4, 4, 0, 0])
    (work / "new.btf").write_bytes(raw_btf(words, strings, layouts))
    dump = work.dump("new.btf")
    assert dump.target(dump.symbol("jiffies"))["name"] == "int"
    for unreadable in (raw_btf(words, strings), raw_btf([*words, 5, 14 << 24, 1, 1], strings, layouts)):
        (work / "new.btf").write_bytes(unreadable)
        assert "unknown kind 20" in work.refusal("dump", "new.btf")


def test_tags_that_are_attributes_stay_so(work):
    flagged = 1 << 31
    (work / "in.btf").write_bytes(raw_btf([*INT, 7, flagged | 18 << 24, 1, 0, 2 << 24, 2, 5, 14 << 24, 3, 1, 7, flagged | 17 << 24, 4, 0xFFFFFFFF],
                                          b"\0int\0v\0address_space(1)\0"))
    work.alvis("convert", "in.btf", "-o", "out.alvis")
    work.alvis("convert", "out.alvis", "--format=btf", "-o", "out.btf")
    again = (work / "out.btf").read_bytes()
    assert all(struct.pack("<I", flagged | kind << 24) in again for kind in (17, 18)) and b"\0address_space(1)\0" in again


def test_what_btf_leaves_unsaid_is_inferred(work):
    """gcc 12 does not flag a signed enum, and nothing here is a `long`."""
    work.build("i686-linux-gnu-gcc", "struct s { char *p; enum __attribute__((packed)) e { MINUS = -1 } e; } s;", "-gbtf", "-c", output="a.o")
    work.run("objcopy", "--dump-section", ".BTF=a.btf", "a.o")
    dump = work.dump("a.btf")
    assert dump.target(dump.member("s", "p"))["size"] == 4 and dump.type("e")["enumerators"][0]["value"] == -1


@pytest.mark.parametrize("seed", range(3))
def test_layouts_survive_btf(work, seed):
    work.build("gcc", Generator(seed, False).program(ROOT / "tests/cases/facts.h", 30), "-w")
    work.alvis("convert", "-fprune=0", "app", "--format=btf", "-o", "app.btf")
    work.run(BPFTOOL, "btf", "dump", "file", "app.btf", "format", "c")
    facts = "\n".join(line for line in work.run("./app").splitlines() if not line.startswith("alignment"))
    assert false_facts(work, "app.btf", facts) == []


def test_what_btf_cannot_hold_is_named_and_never_misplaced(work):
    work.build("clang-19", """struct rgb { char r, g, b; };
        struct odd { _Atomic struct rgb ink; _Complex double z; _BitInt(200) wide; char end; } odd;
        struct far { char gap[3 << 20]; int bits : 3; } *far;
        struct vast { char bytes[5ULL << 30]; } *vast;""", "-c", output="app.o")
    result = work.attempt(ALVIS, "convert", "app.o", "--format=btf", "-o", "app.btf")
    assert result.returncode == 0 and all(word in result.stderr for word in ("atomics", "complex", "128 bits", "4 GiB", "offsets"))
    dwarf, btf = work.dump("app.o"), work.dump("app.btf")
    for ours, theirs in zip(dwarf.type("odd")["members"], btf.type("odd")["members"], strict=True):
        assert (ours["bit_offset"], dwarf.target(ours)["size"]) == (theirs["bit_offset"], btf.target(theirs)["size"])
    assert btf.type("far")["size"] == dwarf.type("far")["size"] and btf.type("vast")["kind"] == "forward"


LOAD = """#include <errno.h>
#include <linux/bpf.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
struct state { char bytes[1 << 20]; enum { QUIET } mode; unsigned bits : 3; const struct state *next; } state;
static char log[1 << 20];
int cost$, größe;
int main(int count, char **words) {
    union bpf_attr load = {.btf = (long)state.bytes, .btf_log_buf = (long)log, .btf_log_size = sizeof log, .btf_log_level = 1};
    load.btf_size = fread(state.bytes, 1, sizeof state.bytes, fopen(words[1], "rb"));
    if (syscall(SYS_bpf, BPF_BTF_LOAD, &load, sizeof load) >= 0) return puts("loaded"), 0;
    return puts(errno == EPERM || errno == ENOSYS ? "forbidden" : log), 0;
}"""


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_the_kernel_loads_a_c_programs_btf_where_it_may(work, compiler):
    work.build(compiler, LOAD + f"int {'long' * 200};", "-O2", "-w")
    work.alvis("convert", "app", "--format=btf", "-o", "app.btf")
    # BTF's first way to write a bit-field: `struct s { int s : 3; } s`, with the width in the integer.
    (work / "old.btf").write_bytes(raw_btf([*INT[:3], 3, 5, 4 << 24 | 1, 4, 5, 1, 0, 5, 14 << 24, 2, 1], b"\0int\0s\0"))
    work.alvis("convert", "old.btf", "--format=btf", "-o", "new.btf")
    assert work.dump("new.btf").member("s", "s")["bit_size"] == 3
    for each in ("app.btf", "new.btf"):
        assert work.run("./app", each) in ("loaded\n", "forbidden\n")
