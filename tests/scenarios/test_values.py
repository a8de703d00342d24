"""Print, get and set, annotations, deep operations, and JSON, in programs built as users build them."""
import json
import os
import random

import pytest

from harness import BUILD, C_COMPILERS, INCLUDE, LOADER, PROGRAMS, ROOT
from platforms import MINGW, cross_build

EXAMPLES = ROOT / "examples"
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
HEADER = "#include <alvis/alvis.h>\n"
FIRST_LINE = ("struct test t = {.y = -10, .c = 'a', .pi = 3.141592653589793, .e = 2.718281828459045, "
              "._uninitialized_field = 0};\n")


def embedded(work, compiler, source, *flags):
    work.run(compiler, "-g", source, *flags, "-o", "app")
    work.alvis("embed", "--strip", "app")
    return "./app"


@pytest.mark.parametrize("compiler,level", [("gcc", "-O2"), ("clang-19", "-O0")])
@pytest.mark.parametrize("program", ["values.c", "deep.c", "owners.c", "secrets.c"])
def test_programs(work, program, compiler, level):
    assert work.run(embedded(work, compiler, PROGRAMS / program, level, *SANITIZE, *LOADER, "-lm")) == "passed\n"


@pytest.mark.parametrize("source,arguments,expected", [
    (PROGRAMS / "values.c", [], "passed"), (PROGRAMS / "deep.c", [], "passed"), (EXAMPLES / "print.c", [], FIRST_LINE),
    (EXAMPLES / "list_debugger.c", [], "next.state: RUNNING != DONE"),
    (EXAMPLES / "config.c", [str(EXAMPLES / "config.json"), "name=w"], '"name": "w"'),
], ids=["values", "deep", "print", "list_debugger", "config"])
def test_under_wine(work, source, arguments, expected):
    app = MINGW.build(work, source, "-O1", output="app.exe", loader=True)
    work.alvis("embed", "--strip", app)
    assert expected in MINGW.run(work, app, *arguments)


@pytest.mark.parametrize("machine,runner", [("s390x", "qemu-s390x"), ("i686", "qemu-i386")])
def test_big_endian_and_32_bits(work, machine, runner):
    tools = f"{machine}-linux-gnu"
    built = cross_build(tools, "-DCMAKE_SYSTEM_NAME=Linux", f"-DCMAKE_C_COMPILER={tools}-gcc", f"-DCMAKE_CXX_COMPILER={tools}-g++")
    for program in ("values.c", "deep.c"):
        app = embedded(work, f"{tools}-gcc", PROGRAMS / program, "-static", *INCLUDE, built / "lib/libalvis.a", "-lm")
        assert work.run(runner, app) == "passed\n"


def test_first_example_adds_at_most_60_kb(work):
    assert work.run(embedded(work, "gcc", EXAMPLES / "print.c", "-O2", *LOADER)) == FIRST_LINE
    plain = work.build("gcc", '#include <stdio.h>\nint main(void) { return puts("t"); }', "-O2", "-s", output="plain")
    assert (work / "app").stat().st_size - (work / plain).stat().st_size <= 60_000
    assert "alloc" not in work.run("nm", "-D", "app")


def test_first_example_with_the_shared_library(work):
    lib = BUILD / "lib"
    assert work.run(embedded(work, "gcc", EXAMPLES / "print.c", *INCLUDE, "-L", lib, "-lalvis", f"-Wl,-rpath,{lib}")) == FIRST_LINE
    needed = work.run("readelf", "-d", lib / "libalvis.so")
    assert "libffi" not in needed and "stdc++" not in needed


def test_statics_are_not_freed_with_compressed_data(work):
    source = work.write("main.c", "#include <alvis/zstd.h>\n" + HEADER + """
        int main(void) { struct named { const char *name; } s = {"literal"}; ALVIS_STRING(struct named, name);
                         return alvis_clear(ALVIS_VALUE(s), 0, 0); }""")
    work.run("gcc", "-g", source, BUILD / "lib/libalvis-zstd.a", *LOADER, "-lzstd", "-o", "app")
    work.alvis("embed", "--compress", "app")
    assert work.attempt("./app").returncode == 0


def test_more_records_than_are_remembered(work):
    members = lambda n: [f"m{index}" + "_" * ((n + index) % 33) for index in range(1 + n % 7)]
    types = "".join(f"struct s{n} {{ int {', '.join(members(n))}; }} v{n} = {{.{members(n)[-1]} = {n}}};\n" for n in range(400))
    uses = "".join(f'use(ALVIS_VALUE(v{n}), "{members(n)[-1]}");' for n in range(400))
    source = work.write("main.c", HEADER + types + """
        void use(alvis_value value, const char *last) {
            int64_t number;
            alvis_get_int(value, last, &number);
            alvis_to_json(alvis_to_file(stdout), value, 0, 0);
            printf(" %d\\n", (int)number);
        }
        int main(void) { for (int round = 0; round < 2; round++) {""" + uses + "} }")
    lines = [line.split() for line in work.run(embedded(work, "gcc", source, *LOADER)).splitlines()]
    assert [(json.loads(text), int(number)) for text, number in lines] == 2 * [
        ({**dict.fromkeys(members(n), 0), members(n)[-1]: n}, n) for n in range(400)]


def test_other_data_at_the_same_address(work):
    for name in "ab":
        work.alvis("convert", work.build("gcc", f"struct s {{ int {name}; }} s;", "-c", output="s.o"), "-o", name)
    source = work.write("main.c", HEADER + """
        int main(int count, char **files) {
            static char data[4096];
            for (int index = 1; index < count; index++) {
                alvis_db db;
                alvis_type type;
                alvis_open_memory(&db, data, fread(data, 1, sizeof data, fopen(files[index], "rb")));
                alvis_find_type(&db, "struct s", &type);
                alvis_print(alvis_to_file(stdout), alvis_value_of(type, &index), 0);
            }
        }""")
    work.run("gcc", source, *LOADER, "-o", "app")
    assert work.run("./app", "a", "b") == "{.a = 1}{.b = 2}"


def test_print_says_when_nothing_is_embedded(work):
    work.run("gcc", "-g", EXAMPLES / "print.c", *LOADER, "-o", "app")
    assert "`alvis embed` has not been run" in work.attempt("./app").stdout


def test_list_debugger(work):
    output = work.run(embedded(work, "gcc", EXAMPLES / "list_debugger.c", *SANITIZE, *LOADER))
    assert '.title = "test"' in output and "/* cycle to #1 */" in output
    assert "next.state: RUNNING != DONE\n" in output


def test_config(work):
    app = embedded(work, "gcc", EXAMPLES / "config.c", *SANITIZE, *LOADER)
    result = json.loads(work.run(app, EXAMPLES / "config.json", "net.ports[1].mode=READ|WRITE", "verbose=true"))
    assert result == {"name": "gateway", "timeout-seconds": 0.25, "verbose": True,
                      "net": {"ports": [{"number": 80, "mode": "READ"}, {"number": 443, "mode": "READ | WRITE"}]}}
    assert work.attempt(app, EXAMPLES / "config.json", "net.ports[0].number=70000").stderr.endswith("out of range\n")
    (work / "windows.json").write_bytes(b'\xef\xbb\xbf{\r\n"name": "x"\r\n}\r\n')
    assert json.loads(work.run(app, "windows.json"))["name"] == "x"


def test_json_agrees_with_python_in_a_comma_locale(work):
    source = work.write("main.c", HEADER + """
        #include <locale.h>
        struct row { uint64_t whole; double real; char *text; };
        struct table { size_t count; struct row *rows; };
        ALVIS_STRING(struct row, text);
        ALVIS_COUNT(struct table, rows, count);
        int main(void) {
            static char text[1 << 20];
            static struct table table;
            if (!setlocale(LC_NUMERIC, "comma") || *localeconv()->decimal_point != ',') return 2;
            return alvis_from_json(ALVIS_VALUE(table), text, fread(text, 1, sizeof text, stdin), 0, 0) ||
                   alvis_to_json(alvis_to_file(stdout), ALVIS_VALUE(table), 0, 0);
        }""")
    work.write("ascii", '<escape_char> /\nCHARMAP\n' + "".join(f"<U{c:04X}> /x{c:02x}\n" for c in range(128)) + "END CHARMAP\n")
    work.write("numbers", 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n')
    work.attempt("localedef", "-c", "-f", "./ascii", "-i", "./numbers", "./comma")  # it warns of the other categories
    pick = random.Random(1)
    rows = [{"whole": pick.getrandbits(64), "real": pick.random() * 10.0 ** pick.randint(-320, 300),
             "text": "".join(chr(pick.choice([pick.randint(1, 255), pick.randint(0xe000, 0x10ffff)])) for _ in range(8))}
            for _ in range(1000)]
    output = work.run(embedded(work, "gcc", source, *LOADER), input=json.dumps({"rows": rows}),
                      env={**os.environ, "LOCPATH": str(work.folder)})
    assert json.loads(output) == {"count": 1000, "rows": rows}


def test_view_of_a_big_endian_target(work):
    work.write("other.c", """
        struct header { unsigned version : 4; int delta : 12; short port; long double rate; char *name; }
        header = {6, -5, 8080, 0.1L, (char *)0x1234};""")
    work.run("s390x-linux-gnu-gcc", "-g", "-c", "other.c")
    work.run("s390x-linux-gnu-objcopy", "-O", "binary", "-j", ".data", "other.o", "bytes")
    work.alvis("convert", "other.o", "-o", "other.alvis")
    source = work.write("main.c", HEADER + """
        int main(void) {
            char bytes[64];
            alvis_db db;
            alvis_type type;
            alvis_open_file(&db, "other.alvis");
            alvis_find_type(&db, "struct header", &type);
            return alvis_print(alvis_to_file(stdout), alvis_value_view(type, bytes, fread(bytes, 1, 64, fopen("bytes", "rb"))), 0);
        }""")
    work.run("gcc", source, *LOADER, "-o", "app")
    assert work.run("./app") == "{.version = 6, .delta = -5, .port = 8080, .rate = 0.1L, .name = (void *)0x1234}"


TYPES = HEADER + "struct inner { int a; }; struct s { int n; float f; char *p; struct inner in; }; struct s s;\n"


@pytest.mark.parametrize("compiler", [*C_COMPILERS, "g++", "clang++-19"])
def test_notes_are_stored_once_and_leave_no_types(work, compiler):
    notes = TYPES.replace("struct s s;", "") + 'ALVIS_COUNT(struct s, p, n); ALVIS_TAG_TYPE(struct s, "a; \\"é\\""); ALVIS_REDACT(struct s, f);\n'
    suffix = ".cpp" if "++" in compiler else ".c"
    app = work.build(compiler, {"a" + suffix: notes + "struct s s; int main(void) { return s.n; }\n", "b" + suffix: notes},
                     *INCLUDE, "-O2", "-flto", "-Wl,--gc-sections", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror")
    dump = work.convert(app, "--prune=0")
    assert dump.type("s")["annotations"] == [{"text": 'a; "é"'}, {"text": "alvis:redact", "component": 1},
                                             {"text": "alvis:count=n", "component": 2}]
    assert "alvis_" not in json.dumps(dump.json)
    work.alvis("convert", "out.alvis", "--prune=0", "-o", "again.alvis")
    assert (work / "again.alvis").read_bytes() == (work / "out.alvis").read_bytes()


@pytest.mark.parametrize("note,cause", [
    ("ALVIS_COUNT(struct s, q, n)", "on s.q: there is no such member"),
    ("ALVIS_COUNT(struct s, p, f)", "f is not an integer"),
    ("ALVIS_COUNT(struct s, f, n)", "only a pointer or an array"),
    ("ALVIS_WHEN(struct s, p, n, 1)", "not a member of a union"),
    ("ALVIS_REDACT(struct s, in.a)", "annotate that type"),
    ('struct t { int a __attribute__((btf_decl_tag("alvis:redcat"))); } t', "no such annotation"),
    ('void f(int pin __attribute__((btf_decl_tag("alvis:redcat")))) {}', "on f: Alvis has no such annotation"),
])
def test_wrong_annotations_are_refused(work, note, cause):
    assert cause in work.refusal("embed", work.build("clang-19", f"{TYPES}{note}; int main(void) {{}}", *INCLUDE))


def test_a_redaction_without_dwarf_is_refused(work):
    work.run("gcc", "-c", *INCLUDE, work.write("notes.c", TYPES + "ALVIS_REDACT(struct s, p);"))
    assert "ALVIS_REDACT" in work.refusal("embed", work.build("gcc", "int main(void) {}", "notes.o"))


def test_decl_tags_and_third_party_headers(work):
    source = work.write("main.c", HEADER + """
        #include <sys/uio.h>
        #define TAG(text) __attribute__((btf_decl_tag("alvis:" text)))
        ALVIS_POINTS_TO(struct iovec, iov_base, char);
        ALVIS_COUNT(struct iovec, iov_base, iov_len);
        struct request {
            enum { BY_ID, BY_NAME } by;
            union { int id TAG("when=BY_ID:.by"); char name[8] TAG("when=BY_NAME:.by"); };
            int pin TAG("redact");
            struct iovec body;
        };
        int main(void) {
            struct request request = {BY_NAME, {.name = "eve"}, 1234, {"hello", 4}};
            return alvis_to_json(alvis_to_file(stdout), ALVIS_VALUE(request), 0, 0);
        }""")
    assert json.loads(work.run(embedded(work, "clang-19", source, *LOADER))) == {
        "by": "BY_NAME", "name": "eve", "body": {"iov_base": "hell", "iov_len": 4}}


def test_a_type_that_is_held_by_many_routes_is_searched_once(work):
    unions = "union u0 { int a, b; };" + "".join(f"union u{i + 1} {{ union u{i} a, b; }};" for i in range(23))
    work.write("main.c", HEADER + unions + """int main(void) {
        static union u23 from, to;
        *(int *)&from = 7;
        return alvis_set_value(ALVIS_VALUE(to), "", ALVIS_VALUE(from)) != ALVIS_OK || *(int *)&to != 7;
    }""")
    work.run(embedded(work, "gcc", "main.c", *LOADER))


@pytest.mark.parametrize("sizes", [(256, 257), (3000, 5, 700)])
def test_f13_every_enumerator_of_a_large_enum_is_written_and_read(work, sizes):
    chance = random.Random(sizes[0])
    source, calls, expected = "", "", []
    for number, size in enumerate(sizes):
        # Unordered, with aliases, negative values, and names that start each other.
        names = [f"e{number}_{each}" for each in chance.sample(range(size), size)]
        values = [chance.randrange(-size // 2, size // 2) * 3 for _ in names]
        source += f"enum e{number} {{ {', '.join(f'{name} = {value}' for name, value in zip(names, values))} }} v{number};\n"
        for name, value in zip(names, values):
            calls += f'show(ALVIS_VALUE(v{number}), "\\"{name}\\"");\n'
            expected.append(f'"{names[values.index(value)]}"')
        calls += f'show(ALVIS_VALUE(v{number}), "-7"); show(ALVIS_VALUE(v{number}), "\\"e{number}_\\"");\n'
        expected += ["-7", "refused"]
    source = HEADER + source + """static void show(alvis_value value, const char *text) {
        if (alvis_from_json(value, text, __builtin_strlen(text), 0, 0) != ALVIS_OK) printf("refused");
        else alvis_to_json(alvis_to_file(stdout), value, 0, 0);
        printf(" ");
    }
    int main(void) {""" + calls + "}"
    (work / "enums.c").write_text(source)
    assert work.run(embedded(work, "gcc", "enums.c", *LOADER)).split() == expected
    work.alvis("check", "app")


def test_only_a_class_without_hidden_members_has_distinct_names(work):
    (work / "names.cpp").write_text(HEADER + """
    struct A { int a; }; struct B { union { int b; }; }; struct Empty {}; typedef struct { int b; } Unnamed;
    struct Apart : A, B, Empty { int c; }; struct Hides : Apart { int b; }; struct Twice : B, Unnamed {};
    struct Left : A {}; struct Right : A {}; struct Diamond : Left, Right {};
    template <class T> void show() {
        T object{};
        printf("%d ", (alvis_type_flags(alvis_type_resolve(ALVIS_TYPE_OF(object))) & ALVIS_TYPE_DISTINCT_NAMES) != 0);
        alvis_to_json(alvis_to_file(stdout), ALVIS_VALUE(object), 0, 0);
        puts("");
    }
    int main() { show<Apart>(); show<Hides>(); show<Twice>(); show<Diamond>(); }""")
    lines = [line.split(" ", 1) for line in work.run(embedded(work, "g++", "names.cpp", *LOADER)).splitlines() if line]
    assert [(flag, list(json.loads(text))) for flag, text in lines] == [
        ("1", ["a", "b", "c"]), ("0", ["a", "B::b", "c", "b"]), ("0", ["B::b", "Unnamed::b"]), ("0", ["A::a", "Right::a"])]
