"""The macros of <alvis/annotate.h> and the btf_decl_tag texts: what the converter stores, and what it rejects."""
import pytest

from harness import ALVIS, INCLUDE, LOADER, get_conda_compilers
from platforms import MAC_ARM, MINGW, PE_LLD, name_of

CXX_COMPILERS = ["g++", "clang++-19", *get_conda_compilers("gxx16/bin/g++", "clang23/bin/clang++")]
ALL_COMPILERS = ["gcc", "clang-19", *get_conda_compilers("gxx16/bin/gcc", "clang23/bin/clang"), *CXX_COMPILERS]
PREAMBLE = "#include <alvis/alvis.h>\n#include <wchar.h>\n#include <uchar.h>\n"
MAIN = "\nint main(void) { return 0; }\n"


def build_program(work, compiler, source, *flags):
    standard = "-std=c++17" if "++" in compiler else "-std=c11"
    return work.build(compiler, PREAMBLE + source + MAIN, standard, *INCLUDE, *flags)


def convert_program(work, compiler, source, *flags):
    """Also checks that the data is valid, and that converting it again changes nothing."""
    dump = work.convert(build_program(work, compiler, source, "-Wall", "-Wextra", "-Wshadow", "-Werror", *flags))
    work.alvis("check", "out.alvis")
    work.alvis("convert", "out.alvis", "-o", "again.alvis")
    assert (work / "again.alvis").read_bytes() == (work / "out.alvis").read_bytes()
    return dump


def get_annotations(dump, type_):
    """The texts by member or enumerator name, without "alvis:". Those on the whole type have the key ""."""
    type_ = dump.resolve(dump.type(type_) if isinstance(type_, str) else type_)
    components = type_.get("members") or type_.get("enumerators")
    texts = {}
    for annotation in type_.get("annotations", []):
        name = components[annotation["component"]]["name"] if "component" in annotation else ""
        texts.setdefault(name, []).append(annotation["text"].removeprefix("alvis:"))
    return {name: ", ".join(sorted(values)) for name, values in texts.items()}


@pytest.mark.parametrize("compiler", ALL_COMPILERS)
def test_member_annotations_are_stored(work, compiler):
    dump = convert_program(work, compiler, """
        struct s { int *one, *many[2]; void *blob; unsigned char a[4], b[4], c[4], d[4]; int size; char **argv;
                   wchar_t *wide; char16_t utf16[4]; const char32_t *utf32; int data[1]; } value;
        ALVIS_OWNED(struct s, one); ALVIS_OWNED(struct s, many); ALVIS_BYTES(struct s, blob, size);
        ALVIS_BYTES(struct s, a, sizeof); ALVIS_BYTES(struct s, b, sizeof(b)); ALVIS_BYTES(struct s, c, sizeof c);
        ALVIS_BYTES(struct s, d, size * 2); ALVIS_NULL_TERMINATED(struct s, argv); ALVIS_REQUIRED(struct s, size);
        ALVIS_ALIAS(struct s, size, "length"); ALVIS_ALIAS(struct s, size, "len"); ALVIS_STRING(struct s, wide);
        ALVIS_STRING(struct s, utf16); ALVIS_STRING(struct s, utf32); ALVIS_COUNT(struct s, data, size);""")
    assert get_annotations(dump, "s") == {
        "one": "owned", "many": "owned", "blob": "bytes=size", "a": "bytes", "b": "bytes", "c": "bytes",
        "d": "bytes=size 2 *", "argv": "null_terminated", "size": "alias=len, alias=length, required",
        "wide": "string", "utf16": "string", "utf32": "string", "data": "count=size"}


@pytest.mark.parametrize("compiler", ["gcc", "clang++-19"])
def test_count_expressions_are_stored_in_postfix(work, compiler):
    dump = convert_program(work, compiler, """#define WIDTH 0x10u
        struct s { int *a, *b, *c, *d, *e, *f, *begin, *end; char *first, *last; int x, y, sizes[2];
                   struct { int *p, n; } inner; } value;
        ALVIS_COUNT(struct s, a, 1 << x); ALVIS_COUNT(struct s, b, x + y * WIDTH);
        ALVIS_COUNT(struct s, c, (x + 010) / y - 1); ALVIS_COUNT(struct s, d, x | y & 3 >> sizes [ 1 ]);
        ALVIS_COUNT(struct s, e, x - y - inner . n); ALVIS_COUNT(struct s, f, 4);
        ALVIS_COUNT(struct s, begin, end - begin); ALVIS_BYTES(struct s, first, last - first + 1);
        ALVIS_SKIP(struct s, last); ALVIS_COUNT(struct s, inner.p, inner.n * x);""")
    assert get_annotations(dump, "s") == {
        "a": "count=1 x <<", "b": "count=x y 16 * +", "c": "count=x 8 + y / 1 -", "d": "count=x y 3 sizes[1] >> & |",
        "e": "count=x y - inner.n -", "f": "count=4", "begin": "count=end begin - 4 /", "end": "borrowed",
        "first": "bytes=last first - 1 / 1 +", "last": "skip"}
    assert dump.target(dump.member("s", "inner"))["annotations"] == [
        {"text": "alvis:count=n .x *", "component": 0, "type": dump.type("s")["id"]}]


@pytest.mark.parametrize("compiler", ALL_COMPILERS)
def test_ownership_defaults_are_expanded(work, compiler):
    members = """{ int *plain, *array[2], *lent, *mine, *skipped, *counted, *hidden, n; void *blob, *any;
        char *text, **argv, *names[3], **list; void (*callback)(void); struct { int *p; } inner; }"""
    others = """ALVIS_BORROWED(T, lent); ALVIS_OWNED(T, mine); ALVIS_SKIP(T, skipped); ALVIS_COUNT(T, counted, n);
        ALVIS_REDACT(T, hidden); ALVIS_BYTES(T, blob, n); ALVIS_STRING(T, text); ALVIS_COUNT(T, argv, n);
        ALVIS_COUNT(T, names, n); ALVIS_NULL_TERMINATED(T, list); ALVIS_POINTS_TO(T, any, int);"""
    dump = convert_program(work, compiler, "".join(
        f"typedef struct {members} {name}; {name} {name}_value; {macro}({name}); {others.replace('(T,', f'({name},')}\n"
        for name, macro in (("owner", "ALVIS_OWNS_POINTERS"), ("borrower", "ALVIS_BORROWS_POINTERS"))))
    for name, default, counted in (("owner", "owned", "count=n, owned"), ("borrower", "borrowed", "count=n")):
        assert get_annotations(dump, name) == {
            "plain": default, "array": default, "lent": "borrowed", "mine": "owned", "skipped": "skip",
            "counted": "count=n", "hidden": f"{default}, redact", "blob": "bytes=n", "any": f"{default}, points_to",
            "text": "string", "argv": counted, "names": counted, "list": "null_terminated"}
        assert get_annotations(dump, dump.target(dump.resolve(dump.type(name))["members"][-1])) == {"p": default}


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_class_members_and_inherited_operands(work, compiler):
    dump = convert_program(work, compiler, """#include <functional>
        #include <map>
        #include <memory>
        #include <string>
        #include <tuple>
        #include <vector>
        struct Node { int value; };
        struct Base { int size, kind; };
        struct Tree : Base {
            virtual ~Tree() {}
            std::vector<Node *> list, lent; std::map<int, std::vector<Node *>> index; std::tuple<int, Node *> tuple;
            std::unique_ptr<Node> unique; std::shared_ptr<Node> shared; std::string text; std::vector<int> numbers;
            std::function<Node *(Node *)> function; std::vector<void (*)()> callbacks; std::vector<const char *> words;
            int &reference = size; int Node::*field; int *data; union { int number; Node *node; };
        } tree;
        ALVIS_OWNS_POINTERS(Tree); ALVIS_BORROWED(Tree, lent); ALVIS_STRING(Tree, words);
        ALVIS_COUNT(Tree, data, size + 1); ALVIS_WHEN(Tree, node, kind, 1);""", "-Wno-unused")
    assert get_annotations(dump, "Tree") == {"list": "owned", "lent": "borrowed", "index": "owned", "tuple": "owned",
                                             "words": "string", "data": "count=size 1 +"}
    assert get_annotations(dump, dump.target(dump.member("Tree", ""))) == {"node": "owned, when=1:.kind"}


ENUMS = """enum mode { READ = 1, WRITE = 2 } mode_value; typedef enum { LOW = 1, HIGH = 2 } level; level level_value;
    ALVIS_FLAGS(enum mode); ALVIS_ALIAS(enum mode, WRITE, "W"); ALVIS_FLAGS(level); ALVIS_ALIAS(level, LOW, "L");"""


@pytest.mark.parametrize("compiler", ALL_COMPILERS)
def test_enum_annotations_are_stored(work, compiler):
    dump = convert_program(work, compiler, ENUMS)
    assert get_annotations(dump, "mode") == {"": "flags", "WRITE": "alias=W"}
    assert get_annotations(dump, "level") == {"": "flags", "LOW": "alias=L"}


def test_enum_annotations_pass_through_every_command(work):
    convert_program(work, "gcc", ENUMS)
    assert get_annotations(work.convert("out.alvis", "again.alvis", output="merged.alvis"), "mode")[""] == "flags"
    work.alvis("diff", "out.alvis", "app")
    work.run("gcc", "-fsyntax-only", work.write("dumped.h", work.alvis("dump", "out.alvis")))
    assert "WRITE" in work.alvis("dump", "out.alvis", "enum mode")
    result = work.attempt(ALVIS, "convert", "--format=btf", "app", "-o", "out.btf")
    assert result.returncode == 0 and "annotations on enums" in result.stderr
    assert [each["name"] for each in work.dump("out.btf").type("mode")["enumerators"]] == ["READ", "WRITE"]


def test_the_core_api_reads_enum_annotations(work):
    work.build("gcc", PREAMBLE + "#include <stdio.h>\n" + ENUMS + """int main(void) {
        alvis_annotation annotation;
        for (uint32_t index = 0; alvis_type_annotation_at(ALVIS_TYPE_OF(enum mode), index, &annotation) == ALVIS_OK; index++)
            printf("%d %s;", (int)annotation.component, annotation.text); }""", *LOADER)
    work.alvis("embed", "app")
    assert work.run("./app") == "-1 alvis:flags;1 alvis:alias=W;"


@pytest.mark.parametrize("compiler", ["clang-19", *get_conda_compilers("gxx16/bin/gcc")])
def test_tags_match_the_macros(work, compiler):
    is_clang = "clang" in compiler  # gcc accepts no tag on a type or a typedef
    dump = convert_program(work, compiler, """#define TAG(text) __attribute__((btf_decl_tag("alvis:" text)))
        struct s { int *p TAG("owned"); void *blob TAG("bytes=n"); char id[4] TAG("bytes");
                   char **argv TAG("null_terminated"); int n TAG("required") TAG("alias=count"); } value;
        #ifdef __clang__
        struct TAG("owns_pointers") t { int *p, *q TAG("borrowed"); } other;
        typedef enum { A = 1 } mask TAG("flags"); mask bits;
        #endif""")
    assert get_annotations(dump, "s") == {"p": "owned", "blob": "bytes=n", "id": "bytes", "argv": "null_terminated",
                                          "n": "alias=count, required"}
    if is_clang:
        assert get_annotations(dump, "t") == {"p": "owned", "q": "borrowed"}
        assert get_annotations(dump, "mask") == {"": "flags"} and "annotations" not in dump.type("mask")


TEMPLATES = """
    namespace ns { inline namespace v1 { template <class T, class U = int> struct Array { T *data; U size; }; } }
    template <> struct ns::Array<void> { int other; };
    namespace { template <class T, unsigned N> struct Small { T data[N]; int size; }; }
    template <int N, bool B> struct Values { int secret; };
    template <class T, class U> struct Pair { T *first; U *second; };
    template <class T> class Body {
        T *data; int size, secret;
        ALVIS_COUNT(Body, data, size); ALVIS_REDACT(Body, secret); ALVIS_STRING(Body, data);
    public:
        struct Inner { T *p; ALVIS_OWNED(Inner, p); } inner;
    };
    template <class T> class Body<T *> { public: T *data; ALVIS_BORROWED(Body, data); };
    extern template class Body<long>;
    struct Plain { int secret; ALVIS_REDACT(Plain, secret); };
    template <class T> struct Unused { T *p; };
    ALVIS_COUNT(ns::Array, data, size); ALVIS_COUNT(Small, data, size); ALVIS_REDACT(Values, secret);
    using IntPair = Pair<int, char>; ALVIS_OWNED(IntPair, first); ALVIS_OWNED(Unused, p);
    struct All {
        ns::Array<int> a; ns::Array<char, long> b; ns::Array<void> c; Values<1, true> d; IntPair e; Pair<int, int> f;
        Body<int> g; Body<char> h; Body<int *> i; Body<long> j; Plain k;
    } all;
    __attribute__((used)) static Small<int, 3> small;"""


@pytest.mark.parametrize("flags", ["-O0 -gdwarf-4", "-O2 -gdwarf-5 -fdata-sections -Wl,--gc-sections", "-O2 -flto",
                                   "-fdebug-types-section", "-gsplit-dwarf"])
@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_annotations_on_templates(work, compiler, flags):
    if "clang23" in compiler and "-flto" in flags:
        pytest.skip("the installed lld cannot read the bitcode of clang 23")
    linker = ["-fuse-ld=lld", "-B/usr/lib/llvm-19/bin"] if "clang" in compiler and "-flto" in flags else []
    dump = convert_program(work, compiler, TEMPLATES + "ALVIS_KEEP(All); ALVIS_KEEP(decltype(small));",
                           *flags.split(), *linker, "-Wno-unused")
    counted, body = {"data": "count=size"}, {"data": "count=size", "secret": "redact"}
    assert {member["name"]: get_annotations(dump, dump.target(member)) for member in dump.type("All")["members"]} == {
        "a": counted, "b": counted, "c": {}, "d": {"secret": "redact"}, "e": {"first": "owned"}, "f": {}, "g": body,
        "h": {**body, "data": "count=size, string"}, "i": {"data": "borrowed"}, "j": body, "k": {"secret": "redact"}}
    assert get_annotations(dump, "(anonymous namespace)::Small<int, 3>") == counted
    assert get_annotations(dump, "Body<int>::Inner") == {"p": "owned"}
    work.alvis("embed", "app")


@pytest.mark.parametrize("declarations", [
    "template <class T> struct Box { T secret; }; ALVIS_REDACT(Box, secret);",
    "template <class T> struct Box { T secret; ALVIS_REDACT(Box, secret); };"])
@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_redact_on_a_template_requires_dwarf(work, compiler, declarations):
    work.run(compiler, "-std=c++17", "-O2", "-c", *INCLUDE, work.write("box.cpp", PREAMBLE + declarations + "Box<int> box;"))
    assert "ALVIS_REDACT" in work.refusal("embed", build_program(work, compiler, "", "box.o"))


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_notes_leave_no_types_at_level_0(work, compiler):
    dump = work.convert("-fprune=0", build_program(work, compiler, TEMPLATES))
    assert not [name for name in (each["name"] for each in [*dump.types.values(), *dump.variables]) if "alvis" in name]
    assert b"alvis_" not in (work / "out.alvis").read_bytes()


TYPES = """struct s { int *p, *q, n, m, array[2]; char *text, name[4]; void (*callback)(void); float real;
                      struct { int nested; }; char tail[]; }; enum e { A, B };"""


@pytest.mark.parametrize("source,message", [
    ("ALVIS_OWNED(struct s, n)", "on s.n: only an object pointer"),
    ("ALVIS_OWNED(struct s, callback)", "only an object pointer"),
    ("ALVIS_OWNED(struct s, p); ALVIS_BORROWED(struct s, p)", 'on s.p: it contradicts "alvis:borrowed"'),
    ("ALVIS_OWNS_POINTERS(struct s); ALVIS_BORROWS_POINTERS(struct s)", "contradicts ALVIS_BORROWS_POINTERS"),
    ("ALVIS_OWNS_POINTERS(enum e)", "it is not a struct"),
    ("ALVIS_BYTES(struct s, p, n)", "one-byte type"),
    ("ALVIS_BYTES(struct s, text, sizeof)", "only for a fixed-size array"),
    ("ALVIS_BYTES(struct s, tail, sizeof)", "only for a fixed-size array"),
    ("ALVIS_BYTES(struct s, name, sizeof(n))", "the operand of sizeof is n"),
    ("ALVIS_BYTES(struct s, name, sizeof(name) - 1)", "expected a member"),
    ("ALVIS_BYTES(struct s, text, n); ALVIS_STRING(struct s, text)", "contradicts"),
    ("ALVIS_NULL_TERMINATED(struct s, p)", "pointer to pointers"),
    ("ALVIS_STRING(struct s, p)", "only a pointer to characters"),
    ("ALVIS_FLAGS(struct s)", "belongs on an enum"),
    ("ALVIS_SKIP(enum e, A)", "an enum takes only"),
    ('ALVIS_ALIAS(enum e, C, "x")', "no such enumerator"),
    ('ALVIS_ALIAS(enum e, A, "B")', '"B" is also a key of B'),
    ('ALVIS_ALIAS(struct s, n, "")', "the alias is empty"),
    ('ALVIS_ALIAS(struct s, nested, "n")', 'on s.nested: "n" is also a key of n'),
    ('ALVIS_RENAME(struct s, n, "m")', '"m" is also a key of m'),
    ('ALVIS_RENAME(struct s, n, "x"); ALVIS_ALIAS(struct s, m, "x")', '"x" is also a key'),
    ("ALVIS_COUNT(struct s, p, n % 2)", "expected one of"),
    ("ALVIS_COUNT(struct s, p, n && m)", "expected a member"),
    ("ALVIS_COUNT(struct s, p, n +)", "expected a member"),
    ("ALVIS_COUNT(struct s, p, n / 0)", "divides by 0"),
    ("ALVIS_COUNT(struct s, p, n * 1.5)", "not an integer literal"),
    ("ALVIS_COUNT(struct s, p, n * real)", "real is not an integer"),
    ("ALVIS_COUNT(struct s, p, q)", "difference of two pointers"),
    ("ALVIS_COUNT(struct s, p, q - 1)", "difference of two pointers"),
    ("ALVIS_COUNT(struct s, p, text - p)", "elements of size 1, but p to elements of size 4"),
    ("ALVIS_COUNT(struct s, p, n + n + n + n + n)", "has 9 tokens, but the limit is 7"),
    ("ALVIS_COUNT(struct s, p, q - p + n + 1)", "has 9 tokens"),
    ('struct t { int n, *p __attribute__((btf_decl_tag("alvis:count=n * 2"))); } t', "single path"),
])
def test_invalid_annotations_fail_embed(work, source, message):
    assert message in work.refusal("embed", build_program(work, "clang-19", f"{TYPES}{source};"))


@pytest.mark.parametrize("source,message", [
    ("ALVIS_OWNED(Box, missing); Box<int> box", "on Box.missing: it fits no instance"),
    ("template <class T> struct In { T n; ALVIS_OWNED(In, n); }; In<int> in", "on In.n: it fits no instance"),
    ("template <> struct Box<char> : Base {}; Box<char> a; Box<int> b; ALVIS_REDACT(Box, size)", "on Box<char>.size"),
    ("template <class T> using Alias = Box<T>; Alias<int> box; ALVIS_REDACT(Alias, size)", "alias template"),
    ("struct D : virtual Base { int *p; } d; ALVIS_COUNT(D, p, size)", "virtual base"),
    ("struct D : Base, Box<int> { int *p; } d; ALVIS_COUNT(D, p, size)", "ambiguous"),
    ('struct D : Base { int n; } d; ALVIS_ALIAS(D, n, "size")', "also a key of size"),
])
def test_invalid_cxx_annotations_fail_embed(work, source, message):
    types = "struct Base { int size; }; template <class T> struct Box { int size; };"
    assert message in work.refusal("embed", build_program(work, "clang++-19", f"{types}{source};"))


@pytest.mark.parametrize("standard", ["c++11", "c++14", "c++20"])
@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_namespace_and_block_scope_in_each_standard(work, compiler, standard):
    flags = ["-Wno-c2y-extensions"] if "clang23" in compiler else []
    dump = convert_program(work, compiler, """template <class T> struct Box { T *p; int n; }; Box<int> box;
        namespace first { typedef enum { A } mask; mask bits; ALVIS_FLAGS(mask); }
        namespace second { typedef enum { A } mask; mask bits; ALVIS_REDACT(Box, n); }
        void annotate() { ALVIS_COUNT(Box, p, n); ALVIS_REDACT(Box<int>, p); }""",
                           f"-std={standard}", "-O2", "-Wpedantic", "-Wconversion", *flags)
    assert get_annotations(dump, "Box<int>") == {"p": "count=n, redact", "n": "redact"}
    assert get_annotations(dump, "first::mask") == {"": "flags"} and get_annotations(dump, "second::mask") == {}


@pytest.mark.parametrize("flags", ["-O2", "-O2 -flto"])
@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_a_class_body_annotation_in_several_units(work, compiler, flags):
    """The notes are numbered differently in each unit."""
    linker = ["-fuse-ld=lld", "-B/usr/lib/llvm-19/bin"] if "clang" in compiler else []
    work.build(compiler, {
        "box.h": """template <class T> struct Box { Box(); T *p; int n; ALVIS_COUNT(Box, p, n);
                                                ALVIS_REDACT(Box, n); };
            struct Plain { int *p, n; ALVIS_COUNT(Plain, p, n);
                           ALVIS_REDACT(Plain, n); };
            extern template struct Box<int>;""",
        "box.cpp": PREAMBLE + '#include "box.h"\ntemplate <class T> Box<T>::Box() {} template struct Box<int>; Plain a;',
        "main.cpp": PREAMBLE + 'ALVIS_KEEP(int);\n#include "box.h"\nBox<int> box; Plain b; ALVIS_KEEP(Box<int>); '
                               "ALVIS_KEEP(Plain);" + MAIN}, "-std=c++17", "-Wall", "-Werror", *INCLUDE, *flags.split(), *linker)
    work.alvis("embed", "app")
    for name in ("Box<int>", "Plain"):
        assert get_annotations(work.dump("app"), name) == {"p": "count=n", "n": "redact"}


@pytest.mark.parametrize("platform", [MINGW, PE_LLD, MAC_ARM], ids=name_of)
def test_template_annotations_in_pe_and_mach_o(work, platform):
    platform.build(work, {"main.cpp": """#include <alvis/alvis.h>
        template <class T> struct Box { T *p; int n; ALVIS_REDACT(Box, n); };
        ALVIS_COUNT(Box, p, n); Box<int> box;""" + MAIN}, "-std=c++17", "-O2")
    if platform is MAC_ARM:
        work.run("dsymutil-19", "app.bin")
    work.alvis("embed", "app.bin")
    assert get_annotations(work.dump("app.bin"), "Box<int>") == {"p": "count=n", "n": "redact"}


def test_template_in_a_namespace_is_refused_if_the_dwarf_has_no_namespaces(work):
    source = """namespace vault { template <class T> struct Box { T secret; }; }
        template <class T> struct Box { T secret; };
        ALVIS_REDACT(vault::Box, secret);
        vault::Box<int> inner; Box<int> outer;"""
    build_program(work, "g++", source, "-gdwarf-2", "-gstrict-dwarf")
    assert "the DWARF has no namespaces" in work.refusal("embed", "app")
    build_program(work, "g++", source, "-gdwarf-3", "-gstrict-dwarf")
    work.alvis("embed", "app")
