"""Alvis as others get it: installed, packaged, or as a part of their CMake project."""
import os
import re
import shutil

import pytest

from harness import ALVIS, BUILD, ROOT
from test_cc import REFLECTS, has_type, sections

PROJECT = """
cmake_minimum_required(VERSION 3.19)
project(user C)
{finding}
add_executable(app main.c)
alvis_embed(app ${{HOW}})
add_subdirectory(shapes)
target_link_libraries(app PRIVATE $<BUILD_INTERFACE:user::shapes>)
"""


def write_project(work, finding="find_package(alvis 2 REQUIRED)"):
    work.write("user/CMakeLists.txt", PROJECT.format(finding=finding))
    work.write("user/main.c", REFLECTS + "extern int sides(void); int (*volatile counter)(void) = sides;")
    work.write("user/shapes/CMakeLists.txt", "add_library(shapes shapes.c)\nadd_library(user::shapes ALIAS shapes)")
    work.write("user/shapes/shapes.c", "struct shape { int sides; } shape; int sides(void) { return shape.sides; }")


def build_project(work, *options, folder="build", **how):
    work.run("cmake", "-S", "user", "-B", folder, *options, **how)
    return work.run("cmake", "--build", folder, "-j2", **how)


@pytest.fixture
def prefix(work):
    work.run("cmake", "--install", BUILD, "--prefix", work / "first")
    return (work / "first").rename(work / "moved prefix")


@pytest.mark.parametrize("generator, build_type", [("Ninja", "Release"), ("Unix Makefiles", ""), ("Ninja", "Debug")])
def test_find_package(work, prefix, generator, build_type):
    write_project(work)
    build_project(work, "-G", generator, f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_BUILD_TYPE={build_type}")
    assert work.run("build/app") == "8" and "libstdc++" not in work.run("readelf", "-d", "build/app")
    assert has_type(work, "build/app", "struct shape") and not has_type(work, "build/app", "struct unused")
    assert "Linking" not in work.run("cmake", "--build", "build")

    work.write("user/main.c", (work / "user/main.c").read_text().replace("int x;", "int x[3];"))
    work.run("cmake", "--build", "build")
    assert work.run("build/app") == "16"
    build_project(work, "-DHOW=STRIP")
    assert sections(work, "build/app") == {".alvis"}
    build_project(work, "-DHOW=PRUNE;0")
    assert has_type(work, "build/app", "struct unused")
    assert "PRUNE 0|1" in work.attempt("cmake", "build", "-DHOW=PRUNE;2").stderr


def test_shared_library_of_a_multi_config_build_survives_installing(work, prefix):
    work.write("user/CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.19)
        project(user C)
        find_package(alvis REQUIRED)
        add_library(part SHARED main.c)
        alvis_embed(part OPTIONS --only-marked)
        target_link_libraries(part PRIVATE alvis::zstd)
        add_executable(app empty.c)
        target_link_libraries(app part)
        alvis_embed(app)
        set_target_properties(app PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
        install(TARGETS app part)""")
    work.write("user/main.c", "#include <alvis/zstd.h>" + REFLECTS)
    work.write("user/empty.c", "int nothing;")
    work.run("cmake", "-S", "user", "-B", "build", "-G", "Ninja Multi-Config", f"-DCMAKE_PREFIX_PATH={prefix}")
    work.run("cmake", "--build", "build", "--config", "Release")
    work.run("cmake", "--install", "build", "--config", "Release", "--prefix", "out", "--strip")
    shutil.rmtree(work / "build")
    assert work.run("out/bin/app") == "8" and has_type(work, "out/bin/app", "nothing")


def test_cross_compiling_from_a_moved_prefix(work, prefix):
    environment = {**os.environ, "XDG_CACHE_HOME": str(work / "cache"), "CFLAGS": "-O1"}
    write_project(work)
    build_project(work, "-G", "Ninja", f"-Dalvis_DIR={next(prefix.glob('**/alvis-config.cmake')).parent}",
                  "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_C_COMPILER=s390x-linux-gnu-gcc",
                  "-DCMAKE_EXE_LINKER_FLAGS=-static", "-DHOW=STRIP", env=environment)
    assert work.run("qemu-s390x", "build/app") == "8"
    work.run(prefix / "bin/alvis", "cc", "s390x-linux-gnu-gcc", "-static", "-s", work.write("main.c", REFLECTS),
             env=environment)
    assert work.run("qemu-s390x", "a.out") == "8"
    assert len(list((work / "cache/alvis").iterdir())) == 1


def test_fetch_content_from_a_git_url_cross_compiles_with_none_of_the_converters_libraries(work):
    # A repository of the files as they are now, committed or not.
    shutil.copytree(BUILD / "share/alvis", work / "repository")
    git = ["git", "-C", "repository", "-c", "user.name=test", "-c", "user.email=test@invalid"]
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Add all"]):
        work.run(*git, *step)
    write_project(work, f"""include(FetchContent)
        FetchContent_Declare(alvis GIT_REPOSITORY file://{work / "repository"} GIT_TAG main)
        FetchContent_MakeAvailable(alvis)""")
    build_project(work, "-G", "Ninja", f"-DALVIS_EXECUTABLE={ALVIS}", "-DCMAKE_BUILD_TYPE=MinSizeRel",
                  "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc", "-DHOW=STRIP")
    assert work.run("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "build/app") == "8"
    assert "libstdc++" not in work.run("readelf", "-d", "build/app")
    assert "libdw" not in (work / "build/CMakeCache.txt").read_text()


def test_add_subdirectory_builds_the_program_before_it_embeds(work):
    write_project(work, f"add_subdirectory({ROOT} alvis)")
    work.run("cmake", "-S", "user", "-B", "build", "-G", "Ninja")
    *earlier, link = work.run("ninja", "-C", "build", "-t", "commands", "app").splitlines()
    assert "alvis/bin/alvis embed" in link and any("-o alvis/bin/alvis " in step for step in earlier)
    assert "alvis_unit_tests" not in (work / "build/build.ninja").read_text()


def test_the_deb_and_the_tarball_do_the_main_job(work):
    work.run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", work.folder)
    (deb,), (tarball,) = work.folder.glob("*.deb"), work.folder.glob("*.tar.gz")
    assert "libdw1" in work.run("dpkg-deb", "--field", deb, "Depends")
    work.run("dpkg-deb", "--extract", deb, "root")
    work.run("tar", "xf", tarball)
    work.write("main.c", REFLECTS)
    for prefix in (work / "root/usr", work / tarball.name.removesuffix(".tar.gz")):
        work.run(prefix / "bin/alvis", "cc", "gcc", "-s", "main.c")
        assert work.run("./a.out") == "8"
        assert (prefix / "share/man/man1/alvis.1").exists()
        assert (prefix / "share/bash-completion/completions/alvis").exists()

        libraries = next(prefix.glob("**/libalvis.a")).parent
        environment = {**os.environ, "PKG_CONFIG_PATH": str(libraries / "pkgconfig"), "LD_LIBRARY_PATH": str(libraries)}
        for linking, asking in (([], []), (["-static"], ["--static"])):
            flags = work.run("pkg-config", "--cflags", "--libs", *asking, "alvis", env=environment).split()
            work.run("gcc", "-g", "main.c", *linking, *flags)
            work.run(prefix / "bin/alvis", "embed", "--strip", "a.out")
            assert work.run("./a.out", env=environment) == "8"


def test_the_shared_loader_exports_its_api_alone(work):
    library = BUILD / "lib/libalvis.so"
    assert "soname: [libalvis.so.2]" in work.run("readelf", "-d", library)
    # Calls are in a library of their own.
    headers = "".join(header.read_text() for header in (ROOT / "include/alvis").glob("**/*.h*") if header.name != "call.h")
    declared = set(re.findall(r"^ALVIS_API [^(;]*?(\w+)[(;]", headers, re.MULTILINE))
    exported = set(work.run("nm", "-D", "--defined-only", "--format=just-symbols", library).split())
    # The headers' macros and the layers in other libraries call the rest.
    assert {name for name in exported ^ declared if not re.fullmatch(r"alvis_\w+_(in_cxx)?", name)} == set()


def complete(work, *words):
    script = 'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _alvis "$1"; echo "${COMPREPLY[@]}"'
    return work.run("bash", "-c", script, "-", ROOT / "converter/cli/alvis.bash", ALVIS, *words).split()


def test_completion(work):
    assert sorted(complete(work, "d")) == ["diff", "dump"]
    assert complete(work, "embed", "--st") == ["--strip", "--strip-debug"]
    assert complete(work, "convert", "--format", "=") == ["alvis", "btf"]
    assert complete(work, "dump", "--format", "=", "j") == ["json"]
    assert complete(work, "cc", "-fprune", "=") == ["0", "1"]
    assert "gcc" in complete(work, "cc", "gc")
    assert complete(work, "dump", "some") == []


def test_the_manuals_have_every_command_and_option(work):
    page = work.attempt("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rHY=0", ROOT / "converter/cli/alvis.1")
    assert page.stderr == ""
    commands = [word for word in complete(work, "") if not word.startswith("-")]
    assert "cc" in commands
    for manual in (page.stdout, (ROOT / "docs/command-line.md").read_text()):
        for command in commands:
            assert f"alvis {command}" in manual
            assert set(complete(work, command, "--")) <= set(re.findall(r"--[a-z-]+", manual))


def test_the_ruby_gem(work):
    environment = {**os.environ, "PATH": f"{ALVIS.parent}:{os.environ['PATH']}", "GEM_HOME": str(work / "gems")}
    work.run("gem", "build", "-C", ROOT / "examples/ruby", "transfigure.gemspec", "-o", work / "transfigure.gem")
    work.run("gem", "install", "--local", "--no-document", "transfigure.gem", env=environment)
    assert sections(work, next((work / "gems/extensions").glob("**/transfigure.so"))) == {".alvis"}
    assert re.search(r"[1-9]\d* examples, 0 failures", work.run("rspec", ROOT / "examples/ruby/spec", env=environment))
