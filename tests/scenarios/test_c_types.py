"""What sizes and offsets alone cannot show: member types, array shapes, encodings, alignments."""
import pytest

from harness import ALVIS, C_COMPILERS, CXX_COMPILERS, ROOT
from oracle import false_facts

pytestmark = pytest.mark.parametrize("compiler", C_COMPILERS)

DECLARATIONS = [
    "const volatile int qualified", "char *const *restrict pointers", "short cube[2][3][5]", "int (*rows)[4]",
    "int none[0]", "void (*(*table[2])(int, ...))(void)", "int (*old_style)()", "_Atomic int counter",
    "int *_Atomic cursor", "_Complex double wave", "unsigned __int128 vast", "const struct node *list[3]",
    "union cell *cell", "enum tide tide", "long long big", "unsigned long natural", "_Bool flag",
    "float __attribute__((vector_size(16))) lanes",
]


def test_declarations_are_spelled_as_they_were_written(work, compiler):
    head = "struct node; union cell { int i; }; enum tide { EBB };\n"
    work.build(compiler, head + "".join(f"{each};\n" for each in DECLARATIONS) + "int main(void) { return 0; }")
    work.alvis("embed", "app")
    shown = "\n" + work.alvis("dump", "app", *(each["name"] for each in work.dump("app").variables))
    assert [each for each in DECLARATIONS if f"\n{each};" not in shown] == []


def test_each_float_format_is_told_apart(work, compiler):
    formats = {"_Float16": "float", "float": "float", "long double": "float_x87", "__float128": "float",
               "_Complex long double": "float_x87", "_Complex int": "signed",
               **({"_Decimal64": "float_decimal"} if compiler == "gcc" else {"__bf16": "float_brain"})}
    work.build(compiler, "".join(f"{name} v{i};" for i, name in enumerate(formats)), "-c", output="app.o")
    dump = work.convert("app.o")
    for i, (name, encoding) in enumerate(formats.items()):
        base = dump.resolve(dump.target(dump.symbol(f"v{i}")))
        assert (base["encoding"], base.get("complex", False)) == (encoding, "Complex" in name)


def test_alignments_are_the_compilers(work, compiler):
    types = {"plain": "struct { char c; long double d; }", "tight": "struct __attribute__((packed)) { char c; int i; }",
             "half": "struct __attribute__((packed, aligned(2))) { short s; long l; }",
             "wide": "struct __attribute__((aligned(64))) { char c; }", "inner": "struct { _Alignas(32) char c; }",
             "low": "long __attribute__((aligned(2)))", "pair": "_Atomic struct { int a, b; }",
             "lanes": "float __attribute__((vector_size(16)))", "z": "_Complex float", "grid": "plain[2]",
             "loose": "struct { char c; int i __attribute__((packed)); long l; }"}
    source = "".join(f"typedef __typeof__({text}) {name}; {name} g_{name};" for name, text in types.items())
    source = source.replace("__typeof__(long __attribute__((aligned(2)))) low", "long low __attribute__((aligned(2)))")
    facts = "".join(f"ALIGNMENT({name}); SIZE({name});" for name in types)
    work.build(compiler, f'#include "{ROOT}/tests/cases/facts.h"\n{source} int main(void) {{ {facts} }}')
    assert false_facts(work, "app", work.run("./app")) == []


def test_enumerators_of_128_bits(work, compiler):
    work.build(CXX_COMPILERS[C_COMPILERS.index(compiler)], f'''#include "{ROOT}/tests/cases/facts.h"
        enum Signed : __int128 {{ LOW = -((__int128)1 << 100), MINUS = -1, TOP64 = 0xffffffffffffffffull }} g_signed;
        enum class Unsigned : unsigned __int128 {{ ALL = ~(unsigned __int128)0, BIT = (unsigned __int128)1 << 64 }} g_u;
        int main() {{ ENUMERATOR128(LOW, Signed); ENUMERATOR128(MINUS, Signed); ENUMERATOR128(TOP64, Signed);
                      ENUMERATOR128(ALL, Unsigned); ENUMERATOR128(BIT, Unsigned); }}''')
    assert false_facts(work, "app", work.run("./app")) == []
    assert work.dump("app").type("Unsigned")["enumerators"][1]["value"] == str(2**64)


def test_e2_a_name_keeps_each_of_its_meanings(work, compiler):
    holder = "struct holder { struct inner *inner; };"
    work.build(compiler, {
        "a.c": f"struct inner {{ char c; }}; {holder} struct holder a; int main(void) {{ struct inner {{ int i[9]; }} volatile own; }}",
        "b.c": f"struct inner {{ long l; }}; {holder} struct holder b;",
        "c.c": "struct holder *c; struct inner *d;"})
    dump = work.convert("-fprune=0", "app")
    assert [dump.target(dump.target(dump.target(dump.symbol(name))["members"][0]))["size"] for name in "ab"] == [1, 8]
    assert [dump.target(dump.target(dump.symbol(name)))["kind"] for name in "cd"] == ["forward", "forward"]
    assert sorted(each.get("size", 0) for each in work.dump("out.alvis", "struct inner").matches) == [0, 1, 8, 36]


def test_e4_a_cycle_is_completed_across_units(work, compiler):
    work.build(compiler, {"a.c": "struct a { struct b *b; } a; int main(void) {}", "b.c": "struct b { struct c *c; } b;",
                          "c.c": "struct c { struct a *a; } c;"})
    dump = work.convert("app")
    at = dump.type("a")
    for name in "bca":
        at = dump.target(dump.target(at["members"][0]))
        assert at == dump.type(name) and at["kind"] == "struct"


def test_e6_one_typedef_by_two_routes_is_one_type(work, compiler):
    user = "struct user { word_t word; }"
    work.build(compiler, {"a.c": f"typedef long word_t; {user} a; int main(void) {{}}",
                          "b.c": f"typedef long raw_t; typedef raw_t word_t; {user} b;"})
    dump = work.convert("-fprune=0", "app")
    assert dump.target(dump.type("word_t"))["name"] == "long" and dump.type("user") and dump.type("raw_t")


def test_what_cannot_be_expressed_is_opaque_and_counted(work, compiler):
    source = {"gcc": 'struct __attribute__((scalar_storage_order("big-endian"))) wire { int odd; int end; } wire;',
              "clang-19": "struct wire { _Accum odd; char end; } wire;"}[compiler]
    work.build(compiler, source, "-c", *["-ffixed-point"] * (compiler != "gcc"), output="app.o")
    result = work.attempt(ALVIS, "convert", "app.o", "-o", "out.alvis")
    assert result.returncode == 0 and "1 type cannot be expressed" in result.stderr and result.stderr.count("\n") == 1
    dump = work.dump("out.alvis")
    odd = dump.target(dump.member("wire", "odd"))
    assert (odd["kind"], odd["size"], dump.member("wire", "end")["bit_offset"]) == ("opaque", 4, 32)
