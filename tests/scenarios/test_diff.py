"""`alvis diff`, and the fingerprint that tells the same at run time."""
import json

import pytest

from harness import ALVIS, LOADER

HEADER = """
enum mode { IDLE, BUSY };
typedef unsigned short port_t;
struct event { int code; struct event *next; };
struct handle;
struct config {
    char name[4];
    struct { port_t port; unsigned flags : 3; } net[2];
    union { int count; float ratio; };
    enum mode mode;
    struct handle *handle;
    int (*notify)(struct event *);
};
"""
PROGRAM = """
struct config config;
struct other { int x; } other;
int area(const struct config *config, int scale) { return config->count * scale; }
int main(void) { return 0; }
"""
# What is replaced, by what, a line of the report, and whether only pointers lead to it.
EDITS = [
    ("name[4]", "name[8]", "struct config.net: member changed: offset 4 -> 8", False),
    ("flags : 3", "flags : 4", "struct config.net[].flags: member changed: bit_size 3 -> 4", False),
    ("unsigned short port_t", "short port_t",
     "struct config.net[].port: member changed: type unsigned short -> short", False),
    ("float ratio", "float share", "struct config.ratio: member removed: type float, offset 12, size 4", False),
    ("IDLE, BUSY", "IDLE, BUSY = 5", "enum mode.BUSY: enumerator changed: value 1 -> 5", False),
    ("IDLE, BUSY", "IDLE, BUSY, DONE", "enum mode.DONE: enumerator added: value 2", False),
    ("int (*notify)", "long (*notify)", "struct config.notify: member changed: type int (*)(event *) -> long", False),
    ("int code;", "int code, more;", "struct event.more: member added: type int, offset 4, size 4", True),
]


def stripped(work, name, source, compiler="gcc", *flags):
    work.alvis("embed", "--strip", work.build(compiler, source, *flags, output=name))
    return name


def diff(work, *arguments):
    result = work.attempt(ALVIS, "diff", *arguments)
    assert (result.returncode, result.stderr) == (int(result.stdout not in ("", '{"changes": []}\n')), "")
    return result.stdout


def test_the_same_source_has_no_changes(work):
    source = HEADER + PROGRAM + "static int twice(int n) { return 2 * n; } int four(void) { return twice(2); }"
    stripped(work, "old", source)
    assert diff(work, "old", stripped(work, "new", source, "clang-19", "-O2")) == ""
    assert diff(work, "old", stripped(work, "new", "struct handle { int secret; };" + source)) == ""
    assert json.loads(diff(work, "old", work.build("gcc", source, "-O2"), "--format=json")) == {"changes": []}


def test_each_edit_is_reported_by_path(work):
    stripped(work, "old", HEADER + PROGRAM)
    for before, after, line, _ in EDITS:
        stripped(work, "new", HEADER.replace(before, after) + PROGRAM)
        assert line in diff(work, "old", "new")
        assert line in diff(work, "old", "new", "area")
        assert diff(work, "old", "new", "struct other") == ""


def test_signatures_and_json(work):
    stripped(work, "old", HEADER + PROGRAM + "enum big { BIG = 1 } big;")
    stripped(work, "new", HEADER + PROGRAM.replace("int scale", "long scale").replace("other", "fresh") +
             "enum big { BIG = 1LL << 60 } big;")
    changes = {each.pop("path"): each for each in json.loads(diff(work, "old", "new", "--format=json"))["changes"]}
    assert changes["area"] == {"kind": "function", "change": "changed",
                               "old": {"signature": "int (const config *, int)"},
                               "new": {"signature": "int (const config *, long)"}}
    assert changes["enum big.BIG"]["new"] == {"value": str(2**60)}
    assert (changes["struct other"]["change"], changes["struct fresh"]["new"]["size"]) == ("removed", 4)
    assert diff(work, "old", "new", "struct fresh") == "struct fresh: type added: size 4, alignment 4\n"
    assert "'struct config'?" in work.refusal("diff", "old", "new", "struct confgi")
    assert "missing" in work.refusal("diff", "old", "missing")


def test_overloads_bases_and_namesakes(work):
    def sources(number, bases):
        return {"a.cpp": f"struct a {{ int a; }}; struct b {{ int b; }}; struct d : {bases} {{ virtual void v() {{}} }} d;"
                         f"void f(char) {{}} void f({number}, int) {{}} int main() {{}}"
                         f"namespace {{ struct s {{ {number} n; int same; }}; }} s *p = new s; void *keep = &p;",
                "b.cpp": "namespace { struct s { char unrelated; }; } s *q = new s; void *hold = &q;"}

    stripped(work, "old", sources("int", "a, b"), "g++")
    lines = diff(work, "old", stripped(work, "new", sources("float", "b, a"), "g++")).splitlines()
    assert len(lines) == 4 and "f: function changed: signature void (int, int) -> void (float, int)" in lines
    assert "struct d.(a): base changed: offset 8 -> 12" in lines
    assert any(line.endswith("s.n: member changed: type int -> float") for line in lines)


PLUGIN = """
#include <alvis/fingerprint.h>
#ifdef __cplusplus
extern "C"
#endif
uint64_t layout(alvis_reach reach) {
    uint64_t fingerprint;
    alvis_type_fingerprint(ALVIS_TYPE_OF(struct config), reach, &fingerprint);
    return fingerprint;
}
"""
HOST = """
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **arguments) {
    uint64_t none = 1;
    if (alvis_type_fingerprint(alvis_type_target(ALVIS_TYPE_OF(struct absent *)), ALVIS_BY_VALUE, &none) !=
        ALVIS_WRONG_KIND || none != 0 || layout(ALVIS_BY_VALUE) == 0) return 1;
    uint64_t (*theirs)(alvis_reach) = (uint64_t(*)(alvis_reach))dlsym(dlopen(arguments[1], RTLD_NOW), "layout");
    for (alvis_reach reach = ALVIS_THROUGH_POINTERS; reach <= ALVIS_BY_VALUE; reach++)
        printf("%s ", theirs(reach) == layout(reach) ? "accepts" : "refuses");
}
"""


@pytest.fixture
def verdicts(work):
    stripped(work, "host", HEADER + PLUGIN + HOST, "gcc", *LOADER)

    def on(header, compiler="gcc", *flags):
        stripped(work, "plugin.so", header + PLUGIN, compiler, "-shared", "-fPIC", *flags, *LOADER)
        return work.run("./host", "./plugin.so").split()

    return on


def test_a_host_accepts_a_plugin_from_the_same_headers(verdicts):
    for compiler in ("gcc", "clang-19", "g++", "clang++-19 -fstandalone-debug"):
        assert verdicts(HEADER + "struct aaa { struct event *e; } aaa;", *compiler.split(), "-O2") == ["accepts"] * 2
    assert verdicts(HEADER.replace("port_t port", "volatile unsigned short port")) == ["accepts", "accepts"]
    assert verdicts(HEADER + "struct handle { int secret; };") == ["refuses", "accepts"]


def test_a_host_refuses_a_plugin_from_other_headers(verdicts):
    for before, after, _, is_behind_pointer in EDITS:
        assert verdicts(HEADER.replace(before, after)) == ["refuses", "accepts" if is_behind_pointer else "refuses"]


def test_the_fingerprint_of_a_type_that_doubles_at_each_level(work):
    nest = "union u0 { int x; };" + "".join(f"union u{n + 1} {{ union u{n} a, b; }};" for n in range(60))
    source = nest + PLUGIN.replace("struct config", "union u60") + "int main(void) { return !layout(0); }"
    work.run("./" + stripped(work, "app", source, "clang-19", *LOADER))


def test_a_type_too_deep_to_spell_is_refused_with_a_remedy_that_works(work):
    work.build("gcc", f"int {'*' * 300}deep; struct s {{ int a; }} s;", "-c")
    assert "--exclude" in work.refusal("diff", "app", "app")
    work.alvis("convert", "--exclude", "deep", "app", "-o", "rest.alvis")
    assert diff(work, "rest.alvis", "rest.alvis") == ""
