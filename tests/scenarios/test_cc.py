"""`alvis cc`, held against the bare compiler."""
import os
import shlex

import pytest

from harness import ALVIS, C_COMPILERS, CXX_COMPILERS

CC = [ALVIS, "cc"]
REFLECTS = """
#include <alvis/alvis.h>
#include <stdio.h>
struct point { int x; long y; } origin;
struct unused { char c[7]; };
int main(void) {
    alvis_member y;
    if (alvis_find_member(ALVIS_TYPE_OF(origin), "y", &y)) return 1;
    printf("%d", (int)(y.bit_offset / 8));
    return 0;
}
"""
PLAIN = "struct plain { int a; } plain; int main(void) { return plain.a; }\n"


def sections(work, binary):
    names = work.run("readelf", "-SW", binary)
    return {name for name in (".alvis", ".debug_info", ".symtab") if f" {name} " in names}


def has_type(work, binary, name):
    return work.attempt(ALVIS, "dump", "--from=alvis", binary, name).returncode == 0


def quietly(work, *command, **options):
    result = work.attempt(*command, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.mark.parametrize("compiler", C_COMPILERS)
@pytest.mark.parametrize("compiling, linking, kept", [
    ("", "", {".symtab"}),
    ("-g", "", {".symtab", ".debug_info"}),
    ("-g -g0", "-g0", {".symtab"}),
    ("-g1", "", {".symtab", ".debug_info"}),
    ("-gz", "", {".symtab"}),
    ("-g", "-s", set()),
    ("-g", "-Wl,-O1,--strip-all,--as-needed", set()),
    ("-g", "-Xlinker -S", {".symtab"}),
    ("-flto", "-flto -fuse-ld=gold", {".symtab"}),
    ("-flto -g", "-flto -fuse-ld=gold", {".symtab", ".debug_info"}),
])
def test_leaves_what_the_bare_compiler_would(work, compiler, compiling, linking, kept):
    if compiler != "gcc":
        linking = linking.replace("gold", "lld")
    work.write("main.c", REFLECTS)
    quietly(work, *CC, compiler, "-O2", "-Werror", "-c", "main.c", *compiling.split())
    quietly(work, *CC, compiler, "-Werror", "main.o", *linking.split())
    assert sections(work, "a.out") == kept | {".alvis"}
    assert work.run("./a.out") == "8"


def test_adds_no_code(work):
    work.write("main.c", PLAIN)
    for name, wrapper in (("bare", []), ("wrapped", CC)):
        work.run(*wrapper, "gcc", "-O2", "main.c", "-o", name)
        work.run("objcopy", "-O", "binary", "-j", ".text", name, name + ".text")
    assert (work / "bare.text").read_bytes() == (work / "wrapped.text").read_bytes()
    assert has_type(work, "wrapped", "struct plain")


def test_keeps_the_debug_information_of_a_library_that_has_it(work):
    work.run("gcc", "-g", "-c", work.write("lib.c", "int helper(void) { return 0; }"))
    work.run("ar", "rc", "libhelper.a", "lib.o")
    work.run(*CC, "gcc", work.write("main.c", "int helper(void); int main(void) { return helper(); }"), "-L.", "-lhelper")
    assert ".debug_info" in sections(work, "a.out")


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_prune_level_travels_to_the_link(work, compiler):
    work.write("main.c", REFLECTS)
    for compiling, linking, expected in (([compiler], [compiler], False),
                                         ([compiler, "-fprune=0"], [compiler], True),
                                         (["-fno-prune", compiler, "-g"], [compiler], True),
                                         ([compiler, "-fprune=0"], [compiler, "-fprune=1"], False),
                                         (["--prune", "0", compiler, "-fprune"], [compiler], False)):
        quietly(work, *CC, *compiling, "-c", "main.c")
        quietly(work, *CC, *linking, "main.o", "-oapp")
        assert has_type(work, "app", "struct unused") == expected
    assert work.attempt(*CC, compiler, "-fprune=2", "main.c").returncode == 2


@pytest.mark.parametrize("compiler", C_COMPILERS)
@pytest.mark.parametrize("arguments", [
    "--version", "-v", "-dumpmachine", "-print-search-dirs", "-print-prog-name=ld", "", "-qversion", "-E main.c",
    "-E -dM -x c /dev/null", "-MM main.c", "-fsyntax-only main.c", "-c broken.c", "main.c missing.c", "main.c -o", "-c @missing",
    "main.c -o /dev/null", "-c empty.s", "-x c-header main.c -o main.pch",
])
def test_probes_are_answered_as_the_compiler_does(work, compiler, arguments):
    work.write("main.c", PLAIN)
    work.write("broken.c", "int x = ;")
    work.write("empty.s", "")
    bare, wrapped = (work.attempt(*wrapper, compiler, *arguments.split()) for wrapper in ([], CC))
    assert (wrapped.returncode, wrapped.stdout, wrapped.stderr) == (bare.returncode, bare.stdout, bare.stderr)


def test_a_link_that_writes_nothing_leaves_an_older_file_alone(work):
    work.build("gcc", PLAIN, output="a.out")
    assert "GNU ld" in work.run(*CC, "gcc", "-Wl,--version")
    assert ".alvis" not in sections(work, "a.out")


def test_probes_link_whatever_the_selection(work):
    quietly(work, *CC, "--only", "config*", "--only-source", "x.c", "cc", "-x", "c", "-", input="int main(){return 0;}")
    work.run("./a.out")
    quietly(work, *CC, "gcc", "-shared", "-s", work.write("empty.c", ""), "-o", "empty.so")
    assert sections(work, "empty.so") == set()


def test_partial_links_archives_and_shared_libraries(work):
    work.write("main.c", REFLECTS)
    work.run(*CC, "gcc", "-fPIC", "-r", "main.c", "-o", "part.o")
    assert ".alvis" not in sections(work, "part.o")
    work.run("ar", "rc", "libpart.a", "part.o")
    work.run(*CC, "gcc", "-shared", "-Wl,--whole-archive,libpart.a,--no-whole-archive", "-lalvis", "-o", "libwhole.so")
    assert sections(work, "libwhole.so") == {".alvis", ".symtab"}
    work.run("gcc", "./libwhole.so", "-o", "app")
    assert work.run("./app") == "8"


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_response_files(work, compiler):
    work.write("a b.c", REFLECTS + "_Static_assert(sizeof TEXT == 5, \"\");")
    work.write("inner", "-s -fprune=0\n-o 'the \"app\"'")
    work.write("outer", r'a\ b.c "-DTEXT=\"a \\\\b\"" @inner ' + "-Wl,--as-needed " * 200)
    quietly(work, *CC, compiler, "@outer")
    assert work.run('./the "app"') == "8"
    assert sections(work, 'the "app"') == {".alvis"} and has_type(work, 'the "app"', "struct unused")
    assert "response files" in work.refusal("cc", compiler, "@" + work.write("loop", "@loop"))


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_classes_from_other_libraries_are_complete(work, compiler):
    work.write("main.cpp", "struct remote { virtual ~remote(); int n; };\n"
                           "int get(remote *r) { return r->n; } int main() {}")
    quietly(work, *CC, compiler, "main.cpp", "-s")
    assert work.dump("a.out").type("remote")["size"] == 16


def test_a_layer_in_its_own_library(work):
    quietly(work, *CC, "gcc", work.write("main.c", "#include <alvis/zstd.h>" + REFLECTS), "-lalvis-zstd", "-lalvis", "-lzstd")
    assert work.run("./a.out") == "8"


def test_failures(work):
    assert "no-such-cc: cannot run it" in work.refusal("cc", "no-such-cc", "-c", "main.c")
    assert work.attempt(*CC).returncode == 2
    # A program that reflects, from an object with no DWARF, must not pass for built.
    work.run(*CC, "gcc", "-c", work.write("main.c", REFLECTS))
    work.run("strip", "-g", "main.o")
    assert "compile it with -g" in work.refusal("cc", "gcc", "main.o", "-o", "app")
    assert not (work / "app").exists()


def test_make_meson_and_cmake_launchers(work):
    work.write("main.c", REFLECTS)
    wrapper = shlex.join([str(ALVIS), "cc", "gcc"])
    work.run("make", "CC=" + wrapper, "main")
    work.write("meson.build", "project('p', 'c')\nassert(meson.get_compiler('c').sizeof('int') == 4)\n"
                              "executable('main', 'main.c')\n")
    work.run("meson", "setup", "--buildtype=release", "meson", env={**os.environ, "CC": wrapper})
    work.run("ninja", "-C", "meson")
    work.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(p C)\nadd_executable(main main.c)\n")
    work.run("cmake", "-B", "cmake", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release",
             *(f"-DCMAKE_C_{step}_LAUNCHER={ALVIS};cc" for step in ("COMPILER", "LINKER")))
    work.run("ninja", "-C", "cmake")
    for program in ("./main", "meson/main", "cmake/main"):
        assert work.run(program) == "8"
        assert sections(work, program) == {".alvis", ".symtab"}


def test_a_cross_build_that_does_not_reflect_needs_no_loader(work):
    work.write("main.c", PLAIN)
    quietly(work, *CC, "aarch64-linux-gnu-gcc", "-static", "-MD", "main.c",
            env={**os.environ, "XDG_CACHE_HOME": str(work / "cache")})
    work.run("qemu-aarch64", "a.out")
    assert has_type(work, "a.out", "struct plain") and not (work / "cache").exists()


def test_mingw_gets_its_own_loader_and_adds_its_suffix(work):
    environment = {**os.environ, "XDG_CACHE_HOME": str(work / "cache")}
    quietly(work, *CC, "x86_64-w64-mingw32-gcc", "-O2", "-c", work.write("main.c", REFLECTS))
    quietly(work, *CC, "x86_64-w64-mingw32-gcc", "main.o", "-o", "app", env=environment)
    headers = work.run("x86_64-w64-mingw32-objdump", "-h", "app.exe")
    assert ".alvis" in headers and ".debug_info" not in headers
    work.alvis("check", "app.exe")
    assert work.dump("app.exe").type("point")["size"] == 8
