"""Calls through libffi, held to the calls that the compiler makes."""
import shutil

import pytest

from harness import ALVIS, BUILD, C_COMPILERS, LOADER, PROGRAMS
from platforms import MINGW, WINDOWS_FFI
from random_calls import Generator
from test_values import EXAMPLES, SANITIZE, embedded

CALLS = [BUILD / "lib/libalvis-call.a", *LOADER, "-lffi"]
TRACE = ["scale(size = {.width = 210.0, .height = 297.0}, factor = 2) = {.width = 420.0, .height = 594.0}",
         "repeat(letter = 'a', times = 2) = 194", "repeat was not called: argument 2 (times): out of range"]


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_calls(work, compiler):
    assert work.run(embedded(work, compiler, PROGRAMS / "calls.c", "-O2", *CALLS)) == "passed\n"


def test_call_tracer(work):
    assert work.run(embedded(work, "gcc", EXAMPLES / "call_tracer.c", *SANITIZE, *CALLS)).splitlines() == TRACE


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_random_structs_and_unions_pass_by_value(work, compiler):
    source = work.write("main.c", Generator(1).program(300))
    assert int(work.run(embedded(work, compiler, source, "-w", *CALLS))) < 10


def test_a_plugin_takes_the_values_of_its_host(work):
    work.run(ALVIS, "cc", "gcc", "-shared", "-fPIC", "-o", "plugin.so", work.write("plugin.c", """
        struct point { int x, y; };
        struct other { int x, y; };
        struct point move(struct point from, const struct point *by, const char *axis) {
            return *axis == 'x' ? (struct point){from.x + by->x, from.y} : from;
        }
        int first(struct other *other) { return other->x; }"""))
    work.run(ALVIS, "cc", "gcc", "-o", "app", work.write("main.c", """
        #include <dlfcn.h>
        #include <alvis/call.h>
        int main(void) {
            void *plugin = dlopen("./plugin.so", RTLD_NOW);
            struct point { int x, y; } point = {1, 2}, *by = &point, moved;
            alvis_value arguments[] = {ALVIS_VALUE(point), ALVIS_VALUE(by), ALVIS_VALUE("x")}, result = ALVIS_VALUE(moved);
            return alvis_call_address(dlsym(plugin, "first"), &arguments[1], 1, NULL, NULL) != ALVIS_WRONG_KIND ||
                   alvis_call_address(dlsym(plugin, "move"), arguments, 3, &result, NULL) || ALVIS_PRINT(stdout, moved);
        }"""), "-lalvis-call", "-lffi")
    assert work.run("./app") == "struct point moved = {.x = 2, .y = 2};\n"


def test_under_wine_with_windows_libffi(work):
    assert WINDOWS_FFI.exists(), "run `./run windows-libffi` first"
    shutil.copy(WINDOWS_FFI / "bin/ffi-8.dll", work.folder)
    libraries = [MINGW.loader() / "lib/libalvis-call.a", MINGW.loader() / "lib/libalvis.a", WINDOWS_FFI / "lib/ffi.lib"]

    def output_of(source, *flags):
        app = MINGW.build(work, source, *flags, output="app.exe", link=libraries)
        work.alvis("embed", "--strip", app)
        return MINGW.run(work, app).splitlines()

    assert output_of(EXAMPLES / "call_tracer.c") == TRACE
    assert output_of(PROGRAMS / "calls.c", "-O2") == ["passed"]
    assert output_of(Generator(2).program(100), "-w") == ["0"]
