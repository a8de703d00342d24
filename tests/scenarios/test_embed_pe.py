"""spec/embedding.md, PE. test_formats.py has what all formats share."""
import shutil
import struct

import pytest

from pe_rules import Image
from platforms import MINGW, MINGW_32, PE_LLD, WINDOWS, name_of

PLAIN = 'int puts(const char *); struct point { int x, y; } origin; int main(void) { puts("ran"); return origin.x; }\n'
OBJCOPY = "x86_64-w64-mingw32-objcopy"


def image(work, binary):
    return Image((work / binary).read_bytes())


def with_sections(count):
    return PLAIN + "".join(f'__attribute__((section(".s{each}"), used)) int v{each} = 1;' for each in range(count))


@pytest.mark.parametrize("platform", [MINGW, PE_LLD], ids=name_of)
def test_a_full_section_table_grows(work, platform):
    """W1, W3, W4"""
    before = image(work, platform.build(work, PLAIN))
    spare = (before.headers_size - before.table) // 40 - len(before.sections)
    binary = platform.build(work, with_sections(spare), link=["-Wl,--build-id"])
    symbols = work.run("llvm-nm-19", binary).count("\n"), platform.addresses(work, binary)["origin"]
    work.alvis("embed", binary)
    after = image(work, binary)
    assert after.headers_size == before.headers_size + before.block
    assert after.section(".alvis").flags == 0x40000040
    platform.check(work, binary)
    assert platform.run(work, binary) == "ran\n"
    assert (work.run("llvm-nm-19", binary).count("\n"), platform.addresses(work, binary)["origin"]) == symbols
    assert "origin" in work.run("llvm-dwarfdump-19", "--name=origin", binary)


def test_symbols_of_debug_sections_follow_them(work):
    """W4"""
    def homes(binary):
        lines = work.run("llvm-readobj-19", "--symbols", binary).splitlines()
        return [line.split()[1] for line in lines if line.startswith("    Section: ")]

    binary = MINGW.build(work, PLAIN)
    work.alvis("embed", binary, "-o", "embedded.bin")
    assert ".debug_info" in homes(binary) and homes("embedded.bin") == homes(binary)


@pytest.mark.parametrize("options", [[], ["--strip"]])
@pytest.mark.parametrize("payload", [b"odd", b"even" * 99])
def test_appended_data_stays_at_the_end_and_counts_in_the_checksum(work, options, payload):
    """W5, W6"""
    binary = MINGW_32.build(work, PLAIN)
    with open(work / binary, "ab") as file:
        file.write(payload)
    work.alvis("embed", binary, *options)
    after = image(work, binary)
    assert after.data.endswith(payload) and after.checksum == after.right_checksum()
    assert ".eh_frame" in work.run("llvm-objdump-19", "-h", binary)


@pytest.mark.parametrize("platform", WINDOWS, ids=name_of)
def test_signing_comes_after_embedding(work, platform):
    """W7"""
    work.run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout",
             "key.pem", "-out", "cert.pem", "-subj", "/CN=test", "-addext", "extendedKeyUsage=codeSigning")
    binary = platform.build(work, PLAIN)
    work.alvis("embed", binary, *(["--strip"] if platform.can_run else []))
    work.run("osslsigncode", "sign", "-certs", "cert.pem", "-key", "key.pem", "-in", binary, "-out", "signed.exe")
    assert "Succeeded" in work.run("osslsigncode", "verify", "-CAfile", "cert.pem", "-in", "signed.exe")
    assert work.alvis("check", "signed.exe") == "signed.exe: ok\n"
    assert "embed first, then sign" in work.refusal("embed", "--remove", "signed.exe")


def test_sections_that_others_follow_are_hollowed_out(work):
    """W8"""
    binary = MINGW.build(work, PLAIN)
    work.alvis("embed", binary)
    work.write("extra", "added by another tool")
    before = image(work, binary)
    work.run(OBJCOPY, "--add-section", ".extra=extra", "--change-section-address", f".extra={before.base + before.size}",
             binary)
    work.alvis("embed", "--strip", binary)
    MINGW.check(work, binary)
    assert MINGW.run(work, binary) == "ran\n" and work.dump(binary).type("point")
    assert len(image(work, binary).data) < len(before.data) / 3


@pytest.mark.parametrize("name", [".stable", ".debugme"])
def test_a_section_of_the_programs_own_is_not_stripped_for_its_name(work, name):
    """G3"""
    binary = PE_LLD.build(work, f'int puts(const char *); __attribute__((section("{name}"))) char text[] = "ran";'
                                "int main(void) { puts(text); }")
    work.alvis("embed", "--strip", binary)
    assert PE_LLD.run(work, binary) == "ran\n" and work.dump(binary).symbol("text")["address"]


def test_a_separate_debug_file_is_found_and_its_link_is_kept(work):
    binary = MINGW.build(work, PLAIN)
    work.run(OBJCOPY, "--only-keep-debug", binary, "app.debug")
    work.run(OBJCOPY, "--strip-all", "--add-gnu-debuglink=app.debug", binary)
    for options in ([], ["--strip"], []):
        work.alvis("embed", binary, *options)
        MINGW.check(work, binary)
    assert work.dump(binary).symbol("origin")["address"] == MINGW.addresses(work, "app.debug")["origin"]
    assert "debug file" in work.refusal("embed", "app.debug")


def test_files_without_usable_dwarf_say_why(work):
    """W9"""
    PE_LLD.build(work, PLAIN, "-gcodeview", link=["-Wl,--pdb=app.pdb"], output="pdb.exe")
    assert "PDB" in work.refusal("embed", "pdb.exe") and "PDB" in work.refusal("dump", "pdb.exe.c.o")
    MINGW.build(work, PLAIN, "-g0", output="plain.exe")
    assert "compile it with -g" in work.refusal("embed", "plain.exe")
    MINGW.build(work, PLAIN, "-O2", "-flto", link=["-g", "-flto"], output="lto.exe")
    assert "-fno-lto" in work.refusal("embed", "lto.exe") and "-fno-lto" in work.refusal("dump", "lto.exe.c.o")
    PE_LLD.build(work, PLAIN, "-O2", "-flto", link=["-flto"], output="clang-lto.exe")
    assert work.convert("clang-lto.exe", "-fprune=0").type("point")["size"] == 8


@pytest.mark.parametrize("compiler", [
    "x86_64-w64-mingw32-gcc -Wa,-mbig-obj", "x86_64-w64-mingw32-gcc -Wa,--compress-debug-sections",
    "clang-19 --target=aarch64-w64-mingw32", "clang-19 --target=x86_64-pc-windows-msvc -gdwarf-5",
    "clang-19 --target=arm64ec-pc-windows-msvc -gdwarf"])
def test_other_forms_of_object(work, compiler):
    work.run(*compiler.split(), "-g", "-c", work.write("a.c", with_sections(40)), "-o", "a.o")
    dump = work.convert("a.o")
    assert dump.target(dump.symbol("origin"))["name"] == "point" and dump.symbol("v39") and dump.symbol("main")


def test_an_object_with_more_relocations_than_its_header_can_count(work):
    work.run(*PE_LLD.cc, "-g", "-c", work.write("a.c", "".join(f"int v{each};" for each in range(33000))), "-o", "a.o")
    flags = [struct.unpack_from("<I", (work / "a.o").read_bytes(), 56 + 40 * index)[0] for index in range(6)]
    assert any(each & 0x01000000 for each in flags)
    assert len({each["name"] for each in work.convert("a.o").variables}) == 33000


def test_decorated_names_on_x86(work):
    binary = MINGW_32.build(work, PLAIN + "int __stdcall a(int x) { return x; } int __fastcall b(int x) { return -x; }")
    dump, addresses = work.convert(binary), MINGW_32.addresses(work, binary)
    assert (dump.symbol("a")["address"], dump.symbol("b")["address"]) == (addresses["a@4"], addresses["@b@4"])


@pytest.mark.parametrize("platform,library", [(MINGW, "libalvis.dll.a"), (PE_LLD, "libalvis.a")], ids=name_of)
def test_each_module_finds_its_own_data(work, platform, library):
    link = [platform.loader() / "lib" / library]
    shutil.copy(platform.loader() / "bin/libalvis.dll", work.folder)
    platform.build(work, """#include <alvis/alvis.h>
        struct state { char bytes[11]; } plugin_state;
        __declspec(dllexport) int plugin_size(void) {
            alvis_db db; alvis_type type;
            alvis_open_self(&db); alvis_find_type(&db, "struct state", &type);
            return alvis_type_size(type) * 100 + alvis_type_size(ALVIS_TYPE_OF(plugin_state));
        }""", link=[*link, "-shared", "-Wl,--image-base=0x140000000"], output="plugin.dll")
    binary = platform.build(work, """#include <windows.h>
        #include <alvis/alvis.h>
        #include <errno.h>
        #include <stdio.h>
        struct state { char bytes[3]; } host_state;
        static int size_in(alvis_db *db) { alvis_type t; alvis_find_type(db, "struct state", &t); return alvis_type_size(t); }
        int main(void) {
            FARPROC plugin_size = GetProcAddress(LoadLibraryA("plugin.dll"), "plugin_size");
            alvis_db own, theirs, file;
            alvis_open_self(&own); alvis_open_address(&theirs, (void *)plugin_size); alvis_open_file(&file, "plugin.dll");
            printf("%d %d %d %d", size_in(&own), size_in(&theirs), size_in(&file), (int)plugin_size());
            return alvis_open_file(&file, "absent") != ALVIS_UNREADABLE || errno != ENOENT ||
                   alvis_open_address(&file, &file) != ALVIS_NOT_FOUND;
        }""", link=link)
    for each in (binary, "plugin.dll"):
        work.alvis("embed", each)
        work.run(*platform.strips[0], each)
    assert platform.run(work, binary) == "3 11 11 1111"


def test_clangs_thread_locals_are_found(work):
    binary = PE_LLD.build(work, """#include <alvis/alvis.h>
        _Thread_local int first = 1; static _Thread_local long long second = 2;
        static void *find(const char *name) {
            alvis_db db; alvis_symbol symbol; void *pointer;
            alvis_open_self(&db); alvis_find_variable(&db, name, &symbol); alvis_symbol_pointer(&db, symbol, &pointer);
            return pointer;
        }
        int main(void) { return find("first") != &first || find("second") != &second; }""", loader=True)
    work.alvis("embed", "--strip", binary)
    PE_LLD.run(work, binary)
