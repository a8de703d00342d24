"""spec/embedding.md, ELF: the data survives every linker and every strip."""
import os
import shutil

import pytest

from harness import ALVIS, BUILD, C_COMPILERS, INCLUDE, LOADER, PROGRAMS

LINKERS = ["bfd", "gold", "lld", "mold"]
KINDS = {"pie": ["-pie"], "no-pie": ["-no-pie"], "static": ["-static"], "static-pie": ["-static-pie"]}
STRIPS = [["strip"], ["llvm-strip-19"], ["llvm-strip-19", "--strip-sections"], ["eu-strip"]]
PLAIN = """#include <stdio.h>
struct point { int x, y; } origin;
int main(void) { puts("ran"); return origin.x; }
"""


def linker_flags(linker):
    return ["-B/usr/lib/llvm-19/bin", f"-fuse-ld={linker}"]


def link_variants():
    return [(linker, kind) for linker in LINKERS for kind in KINDS if (linker, kind) != ("gold", "static-pie")]


def stripped_copies(work, binary, original):
    for number, strip in enumerate(STRIPS):
        shutil.copy(work / original, work / "probe")
        if work.attempt(*strip, "probe").returncode != 0:
            continue  # llvm-strip refuses some of bfd's static programs even untouched
        shutil.copy(work / binary, work / f"stripped{number}")
        work.run(*strip, f"stripped{number}")
        yield f"./stripped{number}"


def lint(work, binary):
    """elflint's complaints, without the numbers that embedding changes."""
    lines = work.attempt("eu-elflint", "--gnu-ld", binary).stdout.splitlines()
    return {"".join(c for c in line if not c.isdigit() and c != " ") for line in lines}


@pytest.mark.parametrize("linker,kind", link_variants())
def test_a_program_reflects_on_itself_after_any_strip(work, linker, kind):
    work.run("gcc", "-g", "-O2", PROGRAMS / "queries.c", *LOADER, *linker_flags(linker), *KINDS[kind], "-o", "app")
    work.alvis("embed", "app", "-o", "embedded")
    assert work.run("./embedded") == "passed\n"
    assert lint(work, "embedded") <= lint(work, "app") | {"Noerrors"}
    for copy in stripped_copies(work, "embedded", "app"):
        assert work.run(copy) == "passed\n"
    work.alvis("embed", "--strip", "app")
    assert work.run("./app") == "passed\n"
    sections = work.run("readelf", "-SW", "app")
    assert ".alvis" in sections and ".debug" not in sections and ".symtab" not in sections


@pytest.mark.parametrize("linker,kind", link_variants())
def test_a_program_without_the_loader_takes_the_data(work, linker, kind):
    work.build("gcc", PLAIN, *linker_flags(linker), *KINDS[kind])
    work.alvis("embed", "app", "-o", "embedded")
    assert lint(work, "embedded") <= lint(work, "app") | {"Noerrors"}
    for copy in ["./embedded", *stripped_copies(work, "embedded", "app")]:
        assert work.run(copy) == "ran\n"
        assert work.dump(copy).type("point")["size"] == 8
        work.alvis("embed", copy, "--debug-file", "app", "-fprune=0")
        assert work.run(copy) == "ran\n"
        work.alvis("embed", copy, "--remove")
        assert work.run(copy) == "ran\n"
        assert "no Alvis data" in work.refusal("info", copy)


@pytest.mark.parametrize("compiler", C_COMPILERS)
@pytest.mark.parametrize("flags", ["-O0", "-O1 -gdwarf-4", "-O3 -flto", "-O2 -fmerge-all-constants -gz",
                                   "-Os -ffunction-sections -fdata-sections -Wl,--gc-sections,--icf=all -fuse-ld=gold",
                                   "-O2 -std=c11 -Wall -Wextra -Wpedantic -Wshadow -Wcast-qual -Werror"])
def test_queries_hold_under_any_flags(work, compiler, flags):
    linker = linker_flags("lld") if "-flto" in flags and compiler != "gcc" else []
    work.run(compiler, "-g", *flags.split(), PROGRAMS / "queries.c", *LOADER, *linker, "-o", "app")
    work.alvis("embed", "--strip", "app")
    assert work.run("./app") == "passed\n"


def test_a_program_that_was_never_embedded_says_so(work):
    work.run("cc", "-g", PROGRAMS / "queries.c", *LOADER, "-o", "app")
    result = work.attempt("./app")
    assert result.returncode == 2 and "`alvis embed` has not been run" in result.stdout


@pytest.mark.parametrize("linker", LINKERS)
def test_each_module_finds_its_own_data_through_the_shared_loader(work, linker):
    shared = [*INCLUDE, f"-L{BUILD}/lib", "-lalvis", f"-Wl,-rpath,{BUILD}/lib", *linker_flags(linker)]
    work.build("gcc", {"plugin.c": """#include <alvis/alvis.h>
        struct state { char bytes[11]; } plugin_state;
        int plugin_size(void) {
            alvis_db db; alvis_type type;
            alvis_open_self(&db); alvis_find_type(&db, "struct state", &type);
            return alvis_type_size(type) * 100 + alvis_type_size(ALVIS_TYPE_OF(plugin_state));
        }"""}, "-shared", "-fPIC", *shared, output="libplugin.so")
    work.build("gcc", """#include <alvis/alvis.h>
        #include <stdio.h>
        struct state { char bytes[3]; } host_state;
        int plugin_size(void);
        int main(void) {
            alvis_db db; alvis_type own, theirs;
            alvis_open_self(&db); alvis_find_type(&db, "struct state", &own);
            alvis_open_address(&db, (void *)plugin_size); alvis_find_type(&db, "struct state", &theirs);
            printf("%d %d %d", (int)alvis_type_size(own), (int)alvis_type_size(theirs), plugin_size());
        }""", "./libplugin.so", *shared)
    for binary in ("app", "libplugin.so"):
        work.alvis("embed", binary)
        work.run("strip", binary)
    assert work.run("./app") == "3 11 1111"
    assert "libstdc++" not in work.run("ldd", "app")


@pytest.mark.parametrize("loader", [LOADER + ["-u", "alvis_open_address"], []])
def test_embedding_again_replaces_the_data(work, loader):
    work.build("gcc", PLAIN, *loader)
    work.alvis("embed", "app")
    once = (work / "app").read_bytes()
    for step in (["-fprune=0"], ["--remove"], ["--only", "main"]):
        work.alvis("embed", "app", *step)
        work.alvis("embed", "app")
        assert (work / "app").read_bytes() == once


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_prepared_data_must_be_of_this_build(work, build_id):
    work.build("gcc", PLAIN, f"-Wl,--build-id={build_id}")
    work.build("gcc", PLAIN.replace("origin.x", "origin.y"), f"-Wl,--build-id={build_id}", output="other")
    work.alvis("convert", "app", "-o", "app.alvis")
    work.run("strip", "app")
    work.alvis("embed", "app", "--data", "app.alvis")
    assert work.alvis("check", "app") == "app: ok\n"
    before = (work / "other").read_bytes()
    assert "another build" in work.refusal("embed", "other", "--data", "app.alvis")
    assert (work / "other").read_bytes() == before


def test_a_marker_without_dwarf_is_a_build_error(work):
    work.write("bare.c", "#include <alvis/alvis.h>\nint size(void) { return alvis_type_size(ALVIS_TYPE_OF(1)); }")
    work.run("gcc", "-c", "bare.c", *INCLUDE)
    work.build("gcc", PLAIN, "bare.o", *LOADER)
    assert "ALVIS_TYPE_OF" in work.refusal("embed", "app")


def test_data_appended_to_the_file_stays_at_its_end(work):
    work.build("gcc", PLAIN)
    with open(work / "app", "ab") as file:
        file.write(b"payload")
    work.alvis("embed", "--strip", "app")
    assert (work / "app").read_bytes().endswith(b"payload")


def test_the_data_is_found_after_the_file_is_deleted(work):
    work.build("gcc", """#include <alvis/alvis.h>
        #include <unistd.h>
        int main(int count, char **words) { unlink(words[0]); return alvis_type_size(ALVIS_TYPE_OF(count)) != 4; }
        """, *LOADER, "-static")
    work.alvis("embed", "--strip", "app")
    work.run("./app")
    assert not os.path.exists(work / "app")


def test_a_program_with_no_notes_and_no_libc_takes_the_data(work):
    work.build("gcc", 'int code = 0; void _start(void) { __asm__("syscall" :: "a"(60), "D"(code)); }',
               "-nostdlib", "-static", "-Wl,--build-id=none")
    work.run(ALVIS, "embed", "--strip", "app")
    work.run("./app")
    assert work.dump("app").symbol("code")["address"]


@pytest.mark.parametrize("linker", LINKERS)
def test_a_librarys_variable_is_found_where_the_program_has_copied_it(work, linker):
    work.build("gcc", {"library.c": """#include <alvis/alvis.h>
        int levels[2] = {7, 7};
        int reflected(void) {
            alvis_db db; alvis_symbol by_name, by_pointer; void *pointer; uint64_t offset;
            alvis_open_self(&db);
            alvis_find_variable(&db, "levels", &by_name);
            alvis_symbol_pointer(&db, by_name, &pointer);
            if (alvis_find_pointer(&db, &levels[1], &by_pointer, &offset) || by_pointer.id != by_name.id || offset != 4) return -1;
            return alvis_find_pointer(&db, &levels[2], &by_pointer, 0) == ALVIS_NOT_FOUND ? ((int *)pointer)[1] : -2;
        }"""}, "-shared", "-fPIC", *LOADER, *linker_flags(linker), output="library.so")
    work.build("gcc", "extern int levels[2]; int reflected(void); int main(void) { levels[1] = 42; return reflected(); }", "./library.so")
    work.alvis("embed", "--strip", "library.so")
    assert work.attempt("./app").returncode == 42


@pytest.mark.parametrize("kind", ["pie", "no-pie"])
def test_patchelf_may_come_before_or_after(work, kind):
    work.run("gcc", "-g", PROGRAMS / "queries.c", *LOADER, *KINDS[kind], "-o", "after")
    shutil.copy(work / "after", work / "before")
    work.alvis("embed", "after")
    for binary in ("before", "after"):
        work.run("patchelf", "--set-rpath", "$ORIGIN/../lib", binary)
    work.alvis("embed", "before")
    assert work.run("./before") == work.run("./after") == "passed\n"


OWN_NOTE = r"""#include <stdio.h>
    __asm__(".pushsection .note.app, \"%s\", @note; .balign 4; .long 4, 8, 1; .asciz \"app\"; .type version, @object;"
            "version: .asciz \"1.2.3.4\"; .popsection");
    extern const char version[] __attribute__((visibility("hidden")));
    int main(void) { puts(version); }"""


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("flags,loader", [("a", []), ("a", LOADER + ["-u", "alvis_open_address"]), ("aw", [])])
@pytest.mark.parametrize("kind", ["pie", "static"])
def test_a_note_of_the_programs_own_stays_where_its_code_looks(work, linker, kind, flags, loader):
    """G3, E3"""
    work.build("gcc", OWN_NOTE % flags, *loader, *linker_flags(linker), *KINDS[kind])
    work.alvis("embed", "app", "-o", "embedded")
    for copy in ["./embedded", *stripped_copies(work, "embedded", "app")]:
        assert work.run(copy) == "1.2.3.4\n"
    mapping = work.run("readelf", "-lW", "embedded").split("Segment Sections")[1]
    assert mapping.count(".note.app") == 2, "a PT_NOTE still leads to it"


def test_a_build_id_that_the_program_reads_by_a_label_stays(work):
    """G3"""
    work.write("id.ld", "SECTIONS { .note.gnu.build-id : { build_id = .; *(.note.gnu.build-id) } } INSERT AFTER .interp;")
    work.build("gcc", "extern const char build_id[]; int main(void) { return build_id[16]; }", "-static",
               "-Wl,--build-id=0x2a2a2a2a,-T,id.ld")
    work.alvis("embed", "app")
    assert work.attempt("./app").returncode == 42


def segments(work, binary):
    return [line.split() for line in work.run("readelf", "-lW", binary).splitlines() if line.startswith("  ") and "0x" in line]


def test_a_spare_program_header_is_used(work):
    """E3"""
    work.write("spare.ld", """PHDRS { all PT_LOAD FILEHDR PHDRS; spare PT_NULL; }
        SECTIONS { . = 0x400000 + SIZEOF_HEADERS; .text : { *(.text) } :all .data : { *(.data) } }""")
    work.build("gcc", 'int code = 3; void _start(void) { __asm__("syscall" :: "a"(60), "D"(code)); }',
               "-nostdlib", "-static", "-Wl,--build-id=none,-T,spare.ld")
    work.alvis("embed", "app")
    assert work.attempt("./app").returncode == 3 and [each[0] for each in segments(work, "app")] == ["LOAD", "LOAD"]


FREESTANDING = """int count; __attribute__((noinline)) static int hidden(int by) { return count += by; }
    void _start(void) { hidden(count); hidden(2); }"""


@pytest.mark.parametrize("options", [[], ["--strip"]])
def test_a_segment_that_is_not_loaded_follows_its_section(work, options):
    """E4"""
    work.build("clang-19", FREESTANDING, "--target=riscv64-linux-gnu", "-nostdlib", "-shared", "-fPIC", *linker_flags("lld"))
    work.alvis("embed", "app", *options)
    (attributes,) = [each for each in segments(work, "app") if each[0].startswith("RISCV")]
    assert (work / "app").read_bytes()[int(attributes[1], 16) + 5:].startswith(b"riscv\0")


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_static_program_from_lld_keeps_its_notes(work, build_id):
    """E3"""
    work.build("clang-19", 'int code = 3; void _start(void) { __asm__("syscall" :: "a"(60), "D"(code)); }',
               "-nostdlib", "-static", f"-Wl,--build-id={build_id}", *linker_flags("lld"))
    work.alvis("embed", "app", "-o", "embedded")
    assert [each for each in segments(work, "embedded") if each[0] == "NOTE"] == [each for each in segments(work, "app") if each[0] == "NOTE"]
    for copy in ["./embedded", *stripped_copies(work, "embedded", "app")]:
        assert work.attempt(copy).returncode == 3 and work.dump(copy).symbol("code")


def test_thumb_functions_have_the_addresses_that_they_are_called_at(work):
    """G3"""
    work.build("clang-19", FREESTANDING, "--target=armv7-linux-gnueabihf", "-mthumb", "-nostdlib", "-static", *linker_flags("lld"))
    symbols = {words[7]: int(words[1], 16) for words in map(str.split, work.run("readelf", "-s", "app").splitlines()) if "FUNC" in words}
    assert {each["name"]: each["address"] for each in work.convert("app").functions} == symbols and symbols["hidden"] % 2


def test_without_a_build_id_check_passes_after_patchelf_and_with_no_sections(work):
    """G6"""
    work.build("gcc", PLAIN, "-Wl,--build-id=none")
    work.alvis("convert", "app", "-o", "app.alvis")
    work.alvis("embed", "app", "-o", "embedded")
    work.run("llvm-strip-19", "--strip-sections", "embedded", "-o", "bare")
    work.run("patchelf", "--set-rpath", "$ORIGIN/../lib", "embedded")
    assert [work.alvis("check", each) for each in ("embedded", "bare")] == ["embedded: ok\n", "bare: ok\n"]
    for source in (["--data", "app.alvis"], ["--debug-file", "app"]):
        assert "neither a build ID nor section headers" in work.refusal("embed", "bare", *source)


def test_code_that_the_file_does_not_hold_makes_no_debug_file(work):
    """As PowerPC's old PLT is. `.stable` is not for debugging either."""
    work.build("clang-19", PLAIN + r"""__asm__(".section .trampolines, \"awx\", @nobits; .zero 64; .section .stable; .byte 1; .text");""")
    work.run("objcopy", "--only-keep-debug", "app", "app.debug")
    work.alvis("embed", "--strip", "app")
    assert work.run("./app") == "ran\n" and ".stable" in work.run("readelf", "-S", "app")
    assert "debug file with no code" in work.refusal("embed", "app.debug")


def test_an_alvis_file_among_a_librarys_constants_is_not_taken_for_its_data(work):
    """E2"""
    work.convert(work.build("gcc", "struct foreign { int a; } foreign;", "-c", output="foreign.o"), output="foreign.alvis")
    work.build("gcc", r"""__asm__(".pushsection .rodata; blob: .incbin \"foreign.alvis\"; .popsection");
        extern const char blob[] __attribute__((visibility("hidden")));
        int second_byte(void) { return blob[1]; }""", "-shared", "-fPIC", output="library.so")
    work.build("gcc", "int second_byte(void); int main(void) { return second_byte(); }", "./library.so")
    for _ in range(2):
        work.alvis("embed", "library.so")
        assert work.attempt("./app").returncode == ord("A") and work.dump("library.so").symbol("second_byte")


def test_a_library_that_was_never_embedded_does_not_open_an_alvis_file_among_its_constants(work):
    """E2"""
    work.convert(work.build("gcc", "struct foreign { int a; } foreign;", "-c", output="foreign.o"), output="foreign.alvis")
    work.build("gcc", r"""#include <alvis/alvis.h>
        __asm__(".pushsection .rodata; .incbin \"foreign.alvis\"; .popsection");
        int opens(void) { alvis_db db; return alvis_open_self(&db) == ALVIS_OK; }""", "-shared", "-fPIC", *LOADER, output="library.so")
    work.build("gcc", "int opens(void); int main(void) { return opens(); }", "./library.so")
    assert work.attempt("./app").returncode == 0
    work.alvis("embed", "library.so")
    assert work.attempt("./app").returncode == 1
