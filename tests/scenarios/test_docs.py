"""Every snippet in the README and the manual is compiled or run, and every link leads somewhere."""
import json
import os
import re
import shutil

import pytest

from harness import ALVIS, BUILD, ROOT
from test_btf import raw_btf

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# What a fragment takes for granted.
PRELUDE = "#include <alvis/alvis.h>\n#include <stdio.h>\nstruct plugin_api { int version; };\n"


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.S | re.M)


def snippets(*languages):
    """Each with the `text` block that shows its output, if one comes before the next program."""
    for page in PAGES:
        blocks = blocks_of(page)
        for index, (language, code) in enumerate(blocks):
            later = [each for each in blocks[index + 1:] if each[0] != "sh"]
            output = later[0][1] if later and later[0][0] == "text" else None
            if language in languages:
                yield pytest.param(language, code, output, id=f"{page.name}-{index}")


def squeezed(code):
    return "".join(code.split())


@pytest.fixture
def installed(work):
    """An environment with Alvis installed, and the files that the manual's commands speak of."""
    prefix = work / "prefix"
    work.run("cmake", "--install", BUILD, "--prefix", prefix)
    libraries = next(prefix.glob("lib*/**/libalvis.a")).parent
    for name in ("main.c", "app.c"):
        work.write(name, blocks_of(ROOT / "docs/guide.md")[0][1])
    return {**os.environ, "HOME": str(work.folder), "PATH": f"{prefix}/bin:{os.environ['PATH']}", "CPATH": f"{prefix}/include",
            "LIBRARY_PATH": str(libraries), "LD_LIBRARY_PATH": str(libraries), "CMAKE_PREFIX_PATH": str(prefix)}


@pytest.mark.parametrize("language,code,output", list(snippets("c", "cpp")))
def test_code(work, installed, language, code, output):
    compiler = ["cc"] if language == "c" else ["c++", "-std=c++20"]
    if "main(" not in code:
        sources = [file for folder in ("examples", "tests/programs") for file in (ROOT / folder).rglob("*.[ch]*")]
        if not any(squeezed(code) in squeezed(file.read_text()) for file in sources):
            work.run(*compiler, "-c", work.write(f"fragment.{language}", PRELUDE + code), env=installed)
        return
    work.run(*compiler, "-g", "-Wall", "-Werror", work.write(f"snippet.{language}", code), "-l:libalvis.a", "-lffi", "-o", "app", env=installed)
    work.alvis("embed", "--strip", "app")
    printed = work.run("./app")
    assert output is None or printed == output


@pytest.mark.parametrize("language,code,output", list(snippets("sh")))
def test_commands(work, installed, language, code, output):
    for part in ("CMakeLists.txt", "cmake", "format", "include", "loader", "docs", "spec", "README.md"):
        (work / part).symlink_to(ROOT / part)
    (work / "build").symlink_to(BUILD)
    shutil.copytree(ROOT / "examples", work / "examples")
    work.run("cc", "-g", "main.c", "-lalvis", "-o", "app", env=installed)
    work.alvis("embed", "app")
    if "btf" in code:
        shutil.copy(work / "app", work / "vmlinux")
        work.build("clang-19", {"probe.c": "struct tcp_info { int state; } info;"}, "-target", "bpf", "-c", output="probe.bpf.o")
        (work / "btf").mkdir()
        work.alvis("convert", "probe.bpf.o", "--format=btf", "-o", "btf/vmlinux")
        (work / "btf/xfs").write_bytes(raw_btf([0, 2 << 24, 1], b""))
    # ./run is what runs this test, and the running kernel may have no BTF.
    script = re.sub(r"^\./run .*|sudo ", "", code, flags=re.M).replace("ldconfig", "true").replace("/sys/kernel/btf/", "btf/")
    script = re.sub(r"cmake --install build(?! --prefix)", "cmake --install build --prefix system", script)
    work.run("bash", "-e", "-c", script, env=installed)


@pytest.mark.parametrize("language,code,output", list(snippets("cmake")))
def test_cmake(work, installed, language, code, output):
    target = "" if "add_executable" in code else "add_executable(app main.c)\n"
    work.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.25)\nproject(user C)\n{target}{code}")
    work.run("cmake", "-B", "out", "-G", "Ninja", f"-DALVIS_REPOSITORY={ROOT}", f"-DFETCHCONTENT_SOURCE_DIR_ALVIS={ROOT}",
             f"-DALVIS_EXECUTABLE={ALVIS}", env=installed)
    work.run("cmake", "--build", "out", "--target", "app", env=installed)
    assert work.run("out/app") == "8 bytes, y at bit 32\n"


@pytest.mark.parametrize("language,code,output", list(snippets("json")))
def test_json(language, code, output):
    assert json.loads(code)


@pytest.mark.parametrize("page", [*PAGES, *sorted(ROOT.glob("spec/*.md")), ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor


def test_folders_include_only_what_the_architecture_allows():
    allowed = {"include": {"include"}, "format": {"format"}, "dedup": {"dedup", "include"}, "loader": {"loader", "format", "include"}}
    for folder, others in allowed.items():
        for file in (ROOT / folder).rglob("*.[ch]*"):
            used = re.findall(r'#include (?:"(\w+)/|<(alvis)/)', file.read_text())
            assert {ours or "include" for ours, _ in used} <= others, file
