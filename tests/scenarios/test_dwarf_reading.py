"""The reader's short cuts change no result, and rarer DWARF is read rightly."""
import pytest

from harness import CXX_COMPILERS


@pytest.mark.parametrize("command", ["gcc", "gcc -gdwarf-3", "clang-19"])
def test_structs_that_differ_in_one_detail_stay_apart(work, command):
    # Each is in three units, since a repeated type is not built again.
    bodies = ["int first; int last;", "int first; int other;", "int first; unsigned last;", "int id; int last;", "int ix; int last;",
              "int first : 3; int last;", "int first : 4; int last;", "int : 1; int first : 3; int last;", "int first; int last; char pad;",
              "int first; _Alignas(8) int last;", "int first; enum { A } last;", "int first; enum { A = 1 } last;", "int first; enum { A = -1 } last;",
              "int first; int (*last)(int);", "int first; int (*last)(int, void *);", "int first; int (*last)(int, ...);"]
    sources = {f"u{i}_{copy}.c": f"struct twin {{ {body} }} v{i}_{copy}; struct tail {{ long a, b, c, d, e, f; }} t{i}_{copy};"
               for copy in range(3) for i, body in enumerate(bodies)}
    compiler, *flags = command.split()
    work.build(compiler, sources | {"main.c": "int main() {}"}, *flags)
    dump = work.convert("-j1", "app")
    types = [{dump.target(dump.symbol(f"v{i}_{copy}"))["id"] for copy in range(3)} for i in range(len(bodies))]
    assert all(len(each) == 1 for each in types) and len(set.union(*types)) == len(bodies)


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
@pytest.mark.parametrize("last_flags", ["-g", "-flto", "-fdebug-types-section", "-gdwarf64"])
def test_units_read_while_they_inflate_give_the_same_bytes(work, method, last_flags):
    header = "#include <stdio.h>\n#include <pthread.h>\n"
    work.build("gcc", header + "struct last { FILE f; } last; int main() {}", "-c", last_flags, output="last.o")
    work.build("gcc", {f"u{i}.c": header + f"struct s{i} {{ FILE f; pthread_mutex_t m; }} v{i};" for i in range(12)}, "-r", output="first.o")
    work.run("gcc", "-g", "first.o", "last.o", "-o", "app")
    work.run("objcopy", f"--compress-debug-sections={method}", "app", "packed")
    assert work.convert("-fprune=0", "app", output="plain.alvis").type("last")
    for jobs in ("-j1", "-j3"):
        work.convert("-fprune=0", jobs, "packed")
        assert (work / "out.alvis").read_bytes() == (work / "plain.alvis").read_bytes()


def test_a_compressed_section_with_a_wrong_checksum_is_refused(work):
    work.build("gcc", "#include <stdio.h>\nFILE file; int main() {}", "-gz")
    line = next(line for line in work.run("readelf", "-SW", "app").splitlines() if " .debug_info" in line)
    offset, size = (int(word, 16) for word in line.split("PROGBITS")[1].split()[1:3])
    data = bytearray((work / "app").read_bytes())
    data[offset + size - 1] ^= 1
    (work / "app").write_bytes(data)
    assert ".debug_info does not decompress" in work.refusal("convert", "app", "-o", "out.alvis")


def test_simple_template_names_are_rebuilt_as_clang_would_write_them(work):
    arguments = ["void (S::*)()", "void (S::*)() &", "void (S::*)() &&", "void (S::*)() const volatile &", "void () const", "int *__restrict",
                 "const volatile int[2][3]", "_Complex float", "const int *const", "int (*const)(int, ...)", "const void *", "S *const (&)[2]"]
    source = "template <class T> struct J {}; struct S {}; int main() {}" + "".join(f"J<{each}> v{i};" for i, each in enumerate(arguments))
    names = []
    for flags in ([], ["-gsimple-template-names"]):
        work.build("clang++-19", source, *flags)
        dump = work.convert("app")
        names.append([dump.target(dump.symbol(f"v{i}"))["name"] for i in range(len(arguments))])
    assert names[0] == names[1]


def test_types_in_a_precompiled_header_are_found(work):
    work.write("p.h", "typedef struct in_header { int a, b; } pair;")
    work.run("clang-19", "-g", "-gmodules", "-x", "c-header", "p.h", "-o", "p.pch")
    work.build("clang-19", "pair g; int main() {}", "-gmodules", "-include-pch", "p.pch")
    dump = work.convert("app")
    assert dump.resolve(dump.target(dump.symbol("g")))["size"] == 8


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
@pytest.mark.parametrize("is_packaged", [False, True])
def test_only_source_sees_split_type_units(work, compiler, is_packaged):
    work.write("chosen.h", "struct Chosen { int a; };")
    work.build(compiler, {"a.cpp": "struct First { int b; } first;", "b.cpp": '#include "chosen.h"\nstruct Other { Chosen c; } other; int main() {}'},
               "-gsplit-dwarf", "-fdebug-types-section", "-gdwarf-4")
    if is_packaged:
        work.run("llvm-dwp-19", "-e", "app", "-o", "app.dwp")
    dump = work.convert("--only-source", "chosen.h", "app")
    assert dump.type("Chosen")["size"] == 4 and not dump.named("Other") and not dump.named("First")


def test_a_pointer_of_unstated_size_never_overlaps_the_next_member(work):
    work.build("clang++-19", "struct C { int x; }; struct S { int C::*field; int after; } s;", "--target=x86_64-windows-msvc", "-gdwarf", "-c",
               output="s.obj")
    found = work.convert("s.obj").type("S")
    assert (found["kind"], found["size"]) == ("opaque", 8)


@pytest.mark.parametrize("target,size", [("avr", 2), ("msp430", 2), ("hexagon", 4), ("sparc", 4)])
def test_objects_of_small_machines(work, target, size):
    work.build("clang-19", "struct first { char c; } f; struct holder { char *p; } h;", f"--target={target}", "-w", "-c", output="h.o")
    dump = work.convert("h.o")
    assert dump.target(dump.type("holder")["members"][0])["size"] == size


def test_what_newer_gcc_writes(work):
    """C23's nullptr_t, and tags that are chained to an entry."""
    work.write("new.s", """.section .debug_abbrev
        .byte 1, 0x11, 1, 0x13, 0x0b, 0, 0                              # a unit: language
        .byte 2, 0x3b, 0, 0x03, 0x08, 0, 0                              # an unspecified type: name
        .byte 3, 0x81, 0xc0, 1, 0, 0x03, 0x08, 0x1c, 0x08, 0, 0         # an annotation: name, value
        .byte 4, 0x13, 1, 0x03, 0x08, 0x0b, 0x0b, 0, 0                  # a struct: name, size
        .byte 5, 0x0d, 0, 0x03, 0x08, 0x49, 0x13, 0xb9, 0x42, 0x13, 0, 0 # a member: name, type, annotation
        .byte 0
        .section .debug_info
        unit: .long end - unit - 4; .short 5; .byte 1, 8; .long 0
        .byte 1, 0x1d
        null: .byte 2; .string "typeof (nullptr)"
        tag: .byte 3; .string "btf_decl_tag", "hot"
        .byte 4; .string "s"; .byte 8
        .byte 5; .string "n"; .long null - unit, tag - unit
        .byte 0, 0
        end:\n""")
    work.run("as", "new.s", "-o", "new.o")
    dump = work.convert("-fprune=0", "new.o")
    assert dump.target(dump.type("s")["members"][0])["size"] == 8
    assert "hot" in str(dump.type("s"))
