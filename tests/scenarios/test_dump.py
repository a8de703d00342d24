"""`alvis dump`: layouts against pahole, and the C header against compilers."""
import random
import re
import sys

import pytest

from harness import ALVIS, C_COMPILERS, CXX_COMPILERS, PROGRAMS, ROOT

ALL_TYPES = ["-c", "-fno-eliminate-unused-debug-types", "-w"]


def prove(work, file, *options):
    report = work.run(sys.executable, ROOT / "bench/prove_header.py", file, "--alvis", ALVIS, *options)
    assert re.search(r"[1-9]\d+ assertions", report)
    return report


def random_records(seed, count):
    choose = random.Random(seed)
    integers = {"char": 8, "unsigned short": 16, "int": 32, "unsigned long long": 64}
    types = [*integers, "double", "long double", "void *"]
    names = (f"m{number}" for number in range(10**6))

    def member(depth):
        name, integer = next(names), choose.choice(list(integers))
        return choose.choice([
            lambda: f"{choose.choice(types[-12:] + types[:7])} {name};",
            lambda: f"{integer} {name}[{choose.randrange(4)}];",
            lambda: f"{integer} {name} : {choose.randint(1, integers[integer])};",
            lambda: f"{integer} {name}; {integer} : {choose.randint(0, integers[integer])};",
            lambda: f"{integer} {name} __attribute__(({choose.choice(['packed', 'aligned(2)', 'aligned(16)'])}));",
            lambda: f"{record('', depth + 1)[1]} {choose.choice(['', name])};" if depth < 2 else f"char {name};",
        ])()

    def record(name, depth):
        head = f"{choose.choice(['struct', 'struct', 'union'])} {name}"
        body = " ".join(member(depth) for _ in range(choose.randint(1, 5)))
        return head, f"{head} {{ {body} }} __attribute__(({choose.choice(['', '', '', 'packed', 'aligned(32)'])}))"

    lines = []
    for number in range(count):
        head, definition = record(f"r{number}", 0)
        lines.append(f"#pragma pack({choose.choice(['', '', '', '', '2', '4'])})\n{definition};")
        types += [head] * (number % 8 == 0)
    return "\n".join(lines)


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_header_has_the_same_layouts(work, compiler):
    source = '#include "layout_zoo.h"\n#include <pthread.h>\n#include <stdio.h>\n' + random_records(1, 150)
    assert "; 0 members are beyond C" in prove(work, work.build(compiler, source, "-I", PROGRAMS, *ALL_TYPES))


@pytest.mark.parametrize("machine, runner", [("s390x", "qemu-s390x"), ("i686", "qemu-i386"), ("aarch64", "qemu-aarch64")])
def test_header_for_other_targets(work, machine, runner):
    compiler = f"{machine}-linux-gnu-gcc"
    work.build(compiler, '#include "layout_zoo.h"\n' + random_records(2, 60), "-I", PROGRAMS, *ALL_TYPES)
    prove(work, "app", "--compiler", compiler + " -static", "--runner", runner)


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_header_of_cxx_is_c(work, compiler):
    prove(work, work.build(compiler, """
        #include <map>
        #include <string>
        struct nothing {};
        struct base { virtual ~base() {} int a; char tail; };
        struct derived : nothing, base { char reuses_tail; int &ref; int base::*field; void (base::*method)(); };
        struct diamond : virtual base { decltype(nullptr) null; char16_t restrict; [[no_unique_address]] nothing n; };
        struct wide_flag { bool flag : 8; } wide_flag;
        namespace a { enum class mode : char { on, off }; struct same { mode m : 2; }; }
        namespace b { enum class mode : long { off = -1 }; union same { mode m; bool typeof_; }; }
        std::map<std::string, diamond> table;
        int use(derived d, a::same, b::same) { table["x"]; struct same { int local; } s{}; return d.a + s.local; }
        """, "-c", "-std=c++20"))


def test_namesakes_from_two_files_both_compile(work):
    work.build("gcc", {"a.c": "struct s { int a; enum { X = 1 } e; } a; typedef int t; t ta; int main(void) {}",
                       "b.c": "struct s { char b[3]; enum { X = 2 } e; } b; typedef struct s t; t tb;"})
    prove(work, "app")


def test_the_proof_notices_a_wrong_layout(work):
    work.build("gcc", '#include "layout_zoo.h"', "-I", PROGRAMS, *ALL_TYPES)
    result = work.attempt(sys.executable, ROOT / "bench/prove_header.py", "app", "--alvis", ALVIS,
                          "--compiler", "gcc -fpack-struct")
    assert result.returncode == 1 and "static assertion failed" in result.stderr


def test_layout_agrees_with_pahole(work):
    work.build("gcc", "struct s { char a; long b; short c; char d[70]; int e : 3, f : 4; void *g; char h; } s;", "-c")
    ours, theirs = work.alvis("dump", "app", "struct s"), work.run("pahole", "-C", "s", "app")
    places = r"\b([a-h])(?:\[70\]|:\d)?; +/\* +(\d+)(?:: ?(\d))? +(\d+) \*/"
    assert re.findall(places, ours) == re.findall(places, theirs) and len(re.findall(places, ours)) == 8
    for fact in ("7 bytes hole", "padding: 7", "size: 112", "members: 8", "1 boundary (64 bytes) was 24 bytes ago"):
        assert fact in ours and fact in theirs


def test_near_names_are_suggested(work):
    work.build("gcc", "struct connection { int a; } c;", "-c")
    assert "did you mean 'struct connection'" in work.refusal("dump", "app", "struct conection")
    assert "-fprune=0" in work.refusal("dump", "app", "unrelated")
