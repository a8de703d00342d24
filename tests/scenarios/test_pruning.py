"""spec/pruning.md. Each test's name cites the rules that it holds."""
import json
import os
import random
import re

import pytest

from harness import ALVIS, C_COMPILERS, CXX_COMPILERS, LOADER, PROGRAMS, INCLUDE, get_conda_compilers
from platforms import MAC_ARM, MINGW, MINGW_32, PE_LLD, name_of
from second_reader import Reader

LLVM = "-B/usr/lib/llvm-19/bin"
MAIN = "int main(void) { return 0; }\n"


def names(dump):
    return {each["name"] for each in [*dump.types.values(), *dump.functions, *dump.variables]}


def assert_addresses_are_the_linkers(work, dump, binary="app"):
    linker = {}
    for name, address in work.addresses(binary).items():
        linker.setdefault(name.split(".lto_priv")[0].split(".llvm.")[0].split("@")[0], set()).add(address)
    for symbol in dump.functions + dump.variables:
        if "address" in symbol and not symbol.get("local"):
            assert symbol["address"] in linker[symbol["name"]], symbol


@pytest.mark.parametrize("link", [["-c"], ["-shared"]])
def test_r1_r2_an_unused_static_function_pointer(work, link):
    work.build("gcc", """struct only_a_parameter { int a; };
        static int (*unused)(struct only_a_parameter *) = (void *)1;
        char license[] __attribute__((section("terms"), used)) = "GPL";""", "-O2", *link)
    source = work.convert("-fprune=0", "app")
    assert {"unused", "only_a_parameter", "license"} <= names(source)
    assert source.symbol("unused")["removed"] and "address" not in source.symbol("unused")
    assert names(work.convert("app")) == {"", "char", "license"}
    assert b"only_a_parameter" not in (work / "out.alvis").read_bytes()


@pytest.mark.parametrize("link", [["-c"], ["-shared"]])
def test_r1_r2_p4_a_folded_static(work, link):
    work.build("gcc", "static int a = 5; int reader(void) { return a; }", "-O2", *link)
    assert {"a", "reader"} <= names(work.convert("-fno-prune", "app"))
    assert names(work.convert("-fprune", "app")) == {"", "int", "reader"}


@pytest.mark.parametrize("compiler", C_COMPILERS)
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_p1_p3_p5_what_the_linker_dropped_is_gone(work, compiler, linker):
    work.build(compiler, """struct dead { long l[3]; } dead_variable = {{1}};
        __thread struct first { int i; } first_thread_local = {1};
        __thread struct dead dead_thread_local;
        extern int puts(const char *), putchar(int);
        long dead_function(struct dead *dead) { return puts("") + dead->l[dead_variable.l[0]] + dead_thread_local.l[0]; }
        int main(int count, char **words) { return putchar(first_thread_local.i += count); }""",
               "-O1", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", LLVM, f"-fuse-ld={linker}")
    dump = work.convert("app")
    assert not [name for name in names(dump) if "dead" in name]
    assert dump.symbol("first_thread_local")["thread_offset"] == 0 and dump.symbol("putchar")["extern"]
    assert_addresses_are_the_linkers(work, dump)
    source = work.convert("-fprune=0", "app")
    for name in ("dead_function", "dead_variable", "dead_thread_local"):
        assert source.symbol(name)["removed"] and not {"address", "thread_offset"} & source.symbol(name).keys()


@pytest.mark.parametrize("command", ["gcc -O2", "gcc -O2 -flto", "g++ -O2", f"gcc -O1 {LLVM} -fuse-ld=lld -Wl,--icf=all",
                                     f"clang-19 -O2 {LLVM} -fuse-ld=lld -Wl,--icf=all", "gcc -O1 -fuse-ld=gold -Wl,--icf=all"])
def test_p6_folded_functions_keep_their_addresses(work, command):
    compiler, *flags = command.split()
    body = "(volatile int *p) { int sum = 0; for (int i = 0; i < *p; i++) sum += p[i] * p[i + 3]; return sum; }\n"
    work.build(compiler, "".join(f"__attribute__((noinline)) {head}{body}" for head in
                                 ("int apple", "int pear", "static int plum", "static int quince")) +
               "int main(int n, char **w) { return apple(&n) + pear(&n) + plum(&n) + quince(&n); }",
               "-ffunction-sections", *flags)
    dump = work.convert("app")
    linker = {name.split("(")[0]: address for name, address in work.addresses("app", "-C").items()}
    fruits = ("apple", "pear", "plum", "quince")
    copies = {linker[name] for name in fruits if name in linker}
    for name in fruits:
        found = {each.get("address") for each in dump.symbols(name)}
        # gold drops a folded static's symbol, and LTO the function itself.
        assert found == {linker[name]} if name in linker else found <= copies


def test_p2_a_clone_has_code_and_no_address(work):
    work.build("gcc", """#include <alvis/alvis.h>
        #include <stdio.h>
        struct pair { int a, b; };
        static __attribute__((noinline)) void *scaled(struct pair *pair, int by) {
            printf("%d ", pair->a * by);
            void *inside; __asm__("lea 0(%%rip), %0" : "=r"(inside));
            return inside;
        }
        int main(int count, char **words) {
            struct pair pair = {count, 2};
            alvis_db db; alvis_symbol symbol; char name[32];
            alvis_open_self(&db);
            alvis_find_pointer(&db, scaled(&pair, 7), &symbol, NULL);
            alvis_symbol_name(symbol, name, sizeof name, NULL);
            puts(name);
        }""", "-O2", *LOADER)
    assert "scaled" not in work.addresses("app")
    work.alvis("embed", "--strip", "app")
    scaled = work.dump("app").symbol("scaled")
    assert "address" not in scaled and [each["name"] for each in scaled["parameters"]] == ["pair", "by"]
    assert work.run("./app") == "7 scaled\n"


def test_p4_a_variable_that_clang_split_or_shrank_has_no_address(work):
    work.build("clang-19", """static struct { int a; long b; } split; static int shrunk = 3; static int whole;
        void set(int n) { split.a = n; split.b += n; shrunk = 9; whole += n; }
        long get(void) { return split.a + split.b + shrunk + whole; }""" + MAIN, "-O2")
    dump = work.convert("app")
    assert ["address" in dump.symbol(name) for name in ("split", "shrunk", "whole")] == [False, False, True]


def test_p3_merged_globals_keep_their_own_addresses(work):
    work.build("clang-19", "static int a, b, c; void set(int n) { a += n; b += a; c += b; }\n" + MAIN,
               "-target", "aarch64-linux-gnu", "-O3", "-mglobal-merge")
    dump = work.convert("app")
    first = min(dump.symbol(name)["address"] for name in "abc")
    assert sorted(dump.symbol(name)["address"] - first for name in "abc") == [0, 4, 8]


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_p1_p9_weak_definitions_and_namesakes(work, compiler):
    work.build(compiler, {
        "a/util.c": """__attribute__((weak)) int hook(int weak) { return weak; } __attribute__((weak)) int level = 1;
            static int helper(char c) { return c; } int a(int n) { static int calls; return helper(n) + calls++; }""",
        "b/util.c": """int hook(int strong) { return strong * 3; } int level = 2;
            static __attribute__((noinline, used)) long helper(long l) { return l * 5; }
            int b(int n) { static long calls; return helper(n) + calls++; }""" + MAIN}, "-O2")
    dump = work.convert("app")
    assert dump.symbol("hook")["parameters"][0]["name"] == "strong" and dump.symbol("level")
    assert dump.symbol("helper")["parameters"][0]["name"] == "l"
    assert len({each["address"] for each in dump.symbols("calls")}) == 2
    assert_addresses_are_the_linkers(work, dump)


@pytest.mark.parametrize("compiler", C_COMPILERS)
@pytest.mark.parametrize("flags", ["-O0", "-O1", "-O2", "-O3", "-O2 -flto", "-O2 -c"])
def test_r2_p7_p8_level_1_has_what_is_in_the_program_and_no_more(work, compiler, flags):
    work.write("bare.c", "struct of_bare { int i; }; int bare(struct of_bare *p) { return p != 0; }")
    work.run("gcc", "-c", "bare.c")
    work.build(compiler, """struct gone_local { int i; }; struct gone_cast { int i; }; struct gone_extern { int i; };
        struct of_bare { int i; }; struct pointee { int i; };
        extern struct gone_extern gone_variable; int gone_function(struct gone_extern *);
        int bare(struct of_bare *), atoi(const char *);
        __attribute__((used)) struct { struct pointee *pointer; } root;
        int main(int count, char **words) {
            volatile struct gone_local local = {count};
            return local.i + ((struct gone_cast *)words)->i + bare(0) + __builtin_strlen(*words);
        }""", *flags.split(), *["bare.o"] * ("-c" not in flags), *[LLVM, "-fuse-ld=lld"] * (compiler != "gcc" and "lto" in flags))
    dump = work.convert("app")
    assert b"gone" not in (work / "out.alvis").read_bytes() and dump.type("pointee")["size"] == 4
    if compiler == "gcc" or flags != "-O0":  # clang describes the functions that it calls only when it optimises
        assert dump.symbol("bare").get("extern", False) == ("-c" in flags)
    assert_addresses_are_the_linkers(work, dump)


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_p1_discarded_local_symbols_lose_nothing(work, compiler):
    source = "__attribute__((used)) static int hidden = 1; __attribute__((used)) static int helper(void) { return 2; }" + MAIN
    work.build(compiler, source, "-Wl,-x")
    work.build(compiler, source, output="full")
    dump, linker = work.convert("app"), work.addresses("full")
    assert [dump.symbol(name)["address"] for name in ("hidden", "helper")] == [linker["hidden"], linker["helper"]]


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_p9_an_inline_function_of_many_units_is_one(work, compiler):
    inline = "template <class T> __attribute__((noinline)) T twice(T x) { static T calls; return 2 * x + calls++; }\n"
    work.build(compiler, {"a.cpp": inline + "int a(int n) { return twice(n); }",
                          "b.cpp": inline + "int main(int n, char **) { return twice(n); }"}, "-O1")
    dump = work.convert("-fprune=0", "app")
    assert dump.symbol("twice<int>")["address"] == work.addresses("app")["_Z5twiceIiET_S0_"]
    assert dump.symbol("calls")["local"]


PARTS = {
    "public/api.h": "struct api { int version; struct detail *detail; }; enum api_mode { API_FAST };",
    "main.c": """#include <alvis/alvis.h>
        #include "public/api.h"
        struct detail { int depth; };
        struct secret_key { char secret_bytes[24]; union { int secret_part; }; };
        struct secret_link { int secret_next; };
        typedef struct { long secret_count; } secret_t;
        struct vault { struct secret_key key; struct secret_link *link; secret_t count; char end; } vault;
        struct marked { struct detail detail; };
        ALVIS_KEEP(struct marked);
        struct unused { int i; };
        int net_open(struct api *api, enum api_mode mode) { struct unused unused = {mode}; return unused.i + !api; }
        int net_close(int handle) { return handle; }
        int main(void) { struct { short only_here; } local; return alvis_type_size(ALVIS_TYPE_OF(local)) != 2; }""",
    "other.c": "int other_function(void) { return 0; }",
}


@pytest.fixture(params=["gcc", "clang-19", "gcc -O2 -flto", "clang-19 -fdata-sections -Wl,--gc-sections,-E"])
def parts(work, request):
    compiler, *flags = request.param.split()
    work.build(compiler, PARTS, *flags, *LOADER, "-rdynamic", "-fno-eliminate-unused-debug-types")
    return work


def test_r3_r4_only_marked_types_and_what_they_need(parts):
    parts.alvis("embed", "--strip", "--only-marked", "app")
    parts.run("./app")
    dump = parts.dump("app")
    assert names(dump) == {"", "marked", "detail", "int", "short"} and not dump.functions and not dump.variables
    parts.alvis("convert", "app", "-o", "out.alvis")
    data = (parts / "out.alvis").read_bytes()
    assert b"only_here" in data and not [word for word in (b"secret", b"net_", b"main", b"vault", b"api") if word in data]


def test_r5_r6_r7_roots_by_name_and_by_source(parts):
    marked = {"", "marked", "detail", "int", "short"}
    assert names(parts.convert("app", "--only", "net_c*")) == marked | {"net_close"}
    assert names(parts.convert("app", "--only", "struct api", "--only", "main")) == marked | {"api", "main"}
    assert names(parts.convert("app", "--only-source", "other.c")) == marked | {"other_function"}
    assert names(parts.convert("app", "--only-source", "public/*.h")) == marked | {"api", "api_mode", "unsigned int"}
    assert "unused" not in names(parts.convert("app")) and "unused" in names(parts.convert("app", "--keep", "unus?d"))
    for option in ("--only", "--keep", "--exclude", "--only-source"):
        assert f"{option} 'nothing*' matches no" in parts.refusal("convert", "app", option, "nothing*", "-o", "out")


def test_r6_an_extern_that_sources_declare_differently_is_the_chosen_ones(work):
    sources = {f"{name}.c": f"extern {name} outside; {name} read_{name}(void) {{ return outside; }}" for name in ("int", "long", "char")}
    work.build("gcc", sources, "-shared", "-fPIC")
    for name in ("int", "long", "char"):
        dump = work.convert("app", "--only-source", f"{name}.c")
        assert [dump.target(each)["name"] for each in dump.symbols("outside")] == [name]


@pytest.mark.parametrize("level", ["-fprune=0", "-fprune=1"])
def test_r8_r10_an_excluded_type_leaves_its_name_and_size(parts, level):
    dump = parts.convert("app", level, "--exclude", "secret*", "--exclude", "net_open")
    assert (dump.type("secret_key")["kind"], dump.type("secret_key")["size"]) == ("opaque", 28)
    assert dump.type("secret_link")["kind"] == "forward" and dump.type("secret_t")["size"] == 8
    assert dump.member("vault", "end")["bit_offset"] == 48 * 8 and not dump.symbols("net_open")
    data = (parts / "out.alvis").read_bytes()
    assert not [word for word in (b"secret_bytes", b"secret_part", b"secret_next", b"secret_count") if word in data]


def test_r9_why_shows_the_chain_from_a_root(work):
    work.build("gcc", PARTS, *LOADER)
    work.alvis("embed", "app")
    assert work.alvis("info", "--why", "struct secret_link", "app").splitlines() == [
        "variable struct vault vault", "  -> member link: struct secret_link *", "  -> struct secret_link"]
    assert work.alvis("info", "--why", "detail", "app").startswith("marked in the source: struct marked\n")


def clangs_and_ours(work, source):
    """For each named struct and union, whether it is complete."""
    work.run("clang-19", "-target", "bpf", "-g", "-O2", "-w", "-c", source, "-o", "bpf.o")
    btf = json.loads(work.run("/usr/sbin/bpftool", "-j", "btf", "dump", "file", "bpf.o"))["types"]
    theirs = {each["name"]: each["kind"] != "FWD" for each in btf
              if each["kind"] in ("STRUCT", "UNION", "FWD") and each["name"] != "(anon)"}
    ours = {each["name"]: each["kind"] != "forward" for each in work.convert("bpf.o").types.values()
            if each["kind"] in ("struct", "union", "forward") and each["name"]}
    return theirs, ours


def test_r11_the_cut_is_clangs_on_every_route(work):
    theirs, ours = clangs_and_ours(work, PROGRAMS / "routes.c")
    assert ours == theirs and all(name.startswith("full" if whole else "cut") for name, whole in ours.items())
    assert work.convert("bpf.o", "--pointees=full").type("cut_pointer")["kind"] == "struct"
    work.run("gcc", "-g", "-O2", "-c", PROGRAMS / "routes.c", *INCLUDE, "-o", "host.o")
    assert work.convert("host.o").type("cut_pointer")["kind"] == "struct"
    assert work.convert("host.o", "--pointees=forward").type("cut_pointer")["kind"] == "forward"


ROUTES = ["struct s{} m", "struct s{} *m", "struct s{} **m", "const struct s{} *m", "t{} *m", "p{} m", "struct s{} *m[2]",
          "void (*m)(struct s{} *)", "struct s{} *(*m)(void)", "struct {{ struct s{} *in; }} m", "struct s{} (*m)[2]",
          "struct {{ struct s{} *in; }} *m", "t{} m"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("ALVIS_SEEDS", 20))))
def test_r11_the_cut_is_clangs_on_random_programs(work, seed):
    choose = random.Random(seed)
    count = 14
    lines = [f"struct s{i}; typedef struct s{i} t{i}, *p{i};" for i in range(count)] + ["struct s0 { int i; };"]
    used = set()

    def route_below(i):
        """clang forgets the cut at the second use of a pointer to a typedef or a const."""
        route = choose.choice(ROUTES).format(choose.randrange(i))
        is_repeat = route in used and route.startswith(("const", "t")) and "*" in route
        used.add(route)
        return route_below(i) if is_repeat else route

    for i in range(1, count):
        routes = [route_below(i), route_below(i), f"struct s{choose.randrange(count)} *m"]
        lines.append(f"struct s{i} {{ " + "".join(route.replace(" m", f" m{j}").replace("*m", f"*m{j}") + ";" for j, route in enumerate(routes)) + " };")
    lines += [f"struct s{count - 1} root;", f"int entry(t{choose.randrange(count)} *p) {{ return p != 0; }}"]
    theirs, ours = clangs_and_ours(work, work.write("random.c", "\n".join(lines)))
    assert ours == theirs


@pytest.mark.parametrize("dropped", ["char", "double", "short", "long"])
def test_p6_a_dropped_overload_takes_no_address(work, dropped):
    work.build("g++", f"""#define APART __attribute__((noinline))
        static APART int twin(int x) {{ return x * 81 + 1; }}
        static APART int area(int x) {{ return x * 81 + 1; }}
        static APART long area({dropped} x) {{ return (long)x * 3; }}
        namespace ns {{ static APART int folded(int x) {{ return x * 81 + 1; }} }}
        long unused({dropped} x) {{ return area(x); }}
        int main(int n, char **) {{ return area(n) + twin(n + 1) + ns::folded(n + 2); }}""", "-O2", "-ffunction-sections", "-Wl,--gc-sections")
    dump = work.convert("app")
    assert all(dump.target(each["parameters"][0])["name"] == "int" for each in dump.symbols("area"))
    assert dump.symbol("ns::folded")["address"] == work.addresses("app")["_ZN2nsL6foldedEi"]


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_p8_a_unit_without_types_is_left_out_and_counted(work, compiler):
    work.build(compiler, {"bare.c": "long count = 1; double scale(double x, int n) { return x * n; }"}, "-g1", "-c", output="bare.o")
    work.build("gcc", "extern long count; double scale(double, int); int main(void) { return scale(count, 0); }", "bare.o")
    assert "1 unit has no types" in work.attempt(ALVIS, "convert", "app", "-o", "out.alvis").stderr
    dump = work.dump("out.alvis")
    assert dump.target(dump.symbol("count"))["size"] == 8 and len(dump.symbol("scale")["parameters"]) == 2
    assert_addresses_are_the_linkers(work, dump)
    work.build(compiler, MAIN, "-g1")
    assert "no types" in work.refusal("embed", "app")


NEW_CXX_COMPILERS = get_conda_compilers("gxx16/bin/g++", "clang23/bin/clang++")
SHAPE = "struct Shape { virtual int get_id() { return id; } int id = 1; }; extern Shape *volatile shape;\n"
SHAPE_MAIN = "Shape *volatile shape; int main() { return shape->get_id(); }"


def read_vtable_rows(work, file="out.alvis"):
    """The class name at each address of the markers table."""
    reader = Reader((work / file).read_bytes())
    return {(row[0] + reader.base) % 2**64: reader.type(row[1])["name"] for row in reader.tables["markers"]}


def get_vtable_addresses(addresses):
    return {name.split(".")[0]: address for name, address in addresses.items() if name.startswith("_ZTV")}


@pytest.mark.parametrize("flags", ["-O0", "-O2 -fno-rtti -fno-pie -no-pie", "-O2 -flto", "-O2 -flto -fno-rtti"])
@pytest.mark.parametrize("compiler", CXX_COMPILERS + NEW_CXX_COMPILERS)
def test_v1_v2_each_vtable_identifies_its_class(work, compiler, flags):
    body = ": Shape { int get_id() override { return id + __COUNTER__; } }"
    if "clang23" in compiler and "-flto" in flags:
        pytest.skip("the installed lld cannot read the bitcode of clang 23")
    linker = ["-fuse-ld=lld", LLVM] if "clang" in compiler else []
    work.build(compiler, SHAPE + f"""enum Color {{ red, green }};
        namespace ns {{ inline namespace v1 {{ struct Inlined {body}; }} struct Outer {{ struct Nested {body}; }}; }}
        namespace {{ struct Hidden {body}; }}
        struct [[gnu::abi_tag("v2")]] Tagged {body};
        template <class T, unsigned long N, char C, Color E> struct Box {body};
        template <class T> struct Wrapper {body};
        void create(int) {{ struct Local {body}; shape = new Local; shape = new Wrapper<Local>; }}
        Shape *volatile shape;
        int main() {{
            struct InMain {body};
            shape = new ns::Inlined; shape = new ns::Outer::Nested; shape = new Hidden; shape = new Tagged;
            shape = new Box<const char *, 3, 'a', green>; shape = new Wrapper<Hidden>; shape = new InMain;
            create(0);
            return shape->get_id();
        }}""", *flags.split(), *linker)
    work.convert("app")
    rows = read_vtable_rows(work)
    vtables = {name: address for name, address in get_vtable_addresses(work.addresses("app")).items()
               if "cxxabi" not in name}
    assert len(vtables) >= 9 and rows.keys() == set(vtables.values())
    for symbol, address in vtables.items():
        assert re.sub("<.*", "", rows[address]).split("::")[-1] in symbol


@pytest.mark.parametrize("flags", ["-O2", "-O2 -fno-rtti"])
@pytest.mark.parametrize("compiler", CXX_COMPILERS + NEW_CXX_COMPILERS)
def test_v1_a_class_without_functions_is_kept(work, compiler, flags):
    work.build(compiler, SHAPE + "struct Circle : Shape { int radius = 1; }; void create() { shape = new Circle; }" +
               SHAPE_MAIN, *flags.split())
    assert work.convert("app").member("Circle", "radius")
    assert read_vtable_rows(work)[work.addresses("app")["_ZTV6Circle"]] == "Circle"


def test_v2_rows_survive_every_command_and_mark_nothing(work):
    work.build("g++", SHAPE + "struct Circle : Shape { int radius = 1; }; void create() { shape = new Circle; }" +
               SHAPE_MAIN, "-O2")
    work.convert("app")
    rows = read_vtable_rows(work)
    assert not Reader((work / "out.alvis").read_bytes()).tables["marked"]
    assert work.alvis("info", "out.alvis", "--why", "Circle").startswith("vtable in the program")
    work.alvis("check", "out.alvis")
    work.alvis("diff", "out.alvis", "app")
    work.alvis("convert", "--compress", "out.alvis", "-o", "compressed.alvis")
    work.convert("compressed.alvis", output="again.alvis")
    assert (work / "again.alvis").read_bytes() == (work / "out.alvis").read_bytes()
    work.build("gcc", "struct other { int a; } other;", "-c", output="other.o")
    for arguments in (["out.alvis", "other.o"], ["app", "other.o"], ["app", "-fprune=0"], ["app", "--only", "Circle"]):
        work.convert(*arguments, output="kept.alvis")
        assert read_vtable_rows(work, "kept.alvis") == rows
    for source in ("app", "out.alvis"):
        for selection in (["--only-marked"], ["--only", "main"], ["--exclude", "Circle"]):
            assert not work.convert(source, *selection, output="dropped.alvis").named("Circle")
            assert "Circle" not in read_vtable_rows(work, "dropped.alvis").values()
    work.alvis("embed", "app")
    work.alvis("check", "app")


@pytest.mark.parametrize("platform", [MINGW, MINGW_32, PE_LLD, MAC_ARM], ids=name_of)
def test_v2_rows_in_pe_and_mach_o(work, platform):
    platform.build(work, {"main.cpp": SHAPE + "struct Circle : Shape { int radius = 1; }; static char storage[32];"
                          "void *operator new(__SIZE_TYPE__, void *p) { return p; }"
                          "void create() { shape = new (storage) Circle; }" + SHAPE_MAIN}, "-O2", "-fno-rtti", "-fno-exceptions")
    work.convert("app.bin")
    assert read_vtable_rows(work)[platform.addresses(work, "app.bin")["_ZTV6Circle"]] == "Circle"


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_v3_classes_of_one_name_are_kept_without_rows(work, compiler):
    work.build(compiler, {f"{name}.cpp": SHAPE + f"""namespace {{ struct Impl : Shape {{ int {name} = 1; }}; }}
        void create_{name}() {{ shape = new Impl; }}""" + (SHAPE_MAIN if name == "first" else "")
                          for name in ("first", "second")}, "-O2")
    assert len(work.convert("app").named("(anonymous namespace)::Impl")) == 2
    assert set(read_vtable_rows(work).values()) <= {"Shape"}


@pytest.mark.parametrize("scope", ["", "namespace"])
@pytest.mark.parametrize("command", ["g++", "g++ -flto", "clang++-19", "clang++-19 -flto", "clang++-19 -flto=thin",
                                     "clang++-19 -flto -fvisibility=hidden", "clang++-19 -fdata-sections -Wl,--icf=all"])
def test_v3_a_shared_vtable_has_no_row(work, command, scope):
    compiler, *flags = command.split()
    classes = "struct Circle : Shape { int radius = 1; }; struct Square : Shape { long side = 2; };"
    work.build(compiler, "#include <stdio.h>\n" + SHAPE + (f"namespace {{ {classes} }}" if scope else classes) + """
        Shape *volatile shape;
        void print_vtable() { printf("%lu\\n", *(unsigned long *)shape - 2 * sizeof(void *)); }
        int main() { shape = new Circle; print_vtable(); shape = new Square; print_vtable(); }""",
               "-O2", "-fno-rtti", "-fno-pie", "-no-pie", *flags, *([LLVM, "-fuse-ld=lld"] if "clang" in compiler else []))
    work.convert("app")
    rows = read_vtable_rows(work)
    for name, address in zip(("Circle", "Square"), work.run("./app").split()):
        assert rows.get(int(address), name).endswith(name)
