"""Exit statuses, messages and reports."""
import os
import pty
import subprocess

import pytest

from harness import ALVIS, LOADER, ROOT

POINT = "struct point { int x, y; } origin; int main(void) { return origin.x; }"
COMMANDS = [["embed"], ["convert", "-o", "out"], ["dump"], ["info"], ["check"]]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_bad_files_get_one_line_with_the_file_the_cause_and_the_remedy(work, command):
    work.build("gcc", POINT)
    whole = (work / "app").read_bytes()
    work.run("strip", "app", "-o", "stripped")
    files = {"text": b"#!/bin/sh\n", "empty": b"", "half": whole[:len(whole) // 2], "header": whole[:40], "nearly": whole[:-10]}
    for name, contents in files.items():
        (work / name).write_bytes(contents)
    for name in [*files, "stripped"]:
        before = (work / name).read_bytes()
        message = work.refusal(*command, name)
        assert message.startswith(f"alvis: {name}: ") and "; " in message
        assert (work / name).read_bytes() == before
    assert "cut short" in work.refusal(*command, "half")
    assert "No such file" in work.refusal(*command, "absent")
    assert "not a regular file" in work.refusal(*command, ".")
    assert not (work / "out").exists()


@pytest.mark.parametrize("words", [[], ["frobnicate"], ["convert", "app"], ["embed", "app", "-fprune=2"], ["dump"],
                                   ["embed", "app", "--remove", "--data", "x"], ["embed", "app", "-j0"]])
def test_wrong_usage_is_status_2(work, words):
    result = work.attempt(ALVIS, *words)
    assert result.returncode == 2 and result.stderr.count("\n") == 1
    assert ("frobnicate" in result.stderr) == ("frobnicate" in words)


def test_convert_does_not_overwrite_its_binary(work):
    work.build("gcc", POINT)
    assert "would replace" in work.refusal("convert", "app", "-o", "./app")
    work.run("./app")


def test_info_accounts_for_every_byte(work):
    work.build("gcc", POINT)
    work.alvis("convert", "app", "-o", "app.alvis")
    rows = work.alvis("info", "app.alvis").split("share\n")[1].splitlines()
    assert sum(int(row.split()[-2]) for row in rows) == (work / "app.alvis").stat().st_size


def test_check_finds_any_changed_byte(work):
    work.build("gcc", "char c;", "-c", output="app.o")
    work.alvis("convert", "app.o", "-o", "good.alvis")
    good = (work / "good.alvis").read_bytes()
    for position in range(len(good)):
        (work / "bad.alvis").write_bytes(good[:position] + bytes([good[position] ^ 0x10]) + good[position + 1:])
        work.refusal("check", "bad.alvis")


def test_names_narrow_the_json_to_what_they_need(work):
    work.build("gcc", "struct other { long l; } other;" + POINT)
    dump = work.dump("app", "struct point", "origin")
    assert {each["name"] for each in dump.types.values()} == {"point", "int"}
    assert dump.matches == [dump.type("point")] and [each["name"] for each in dump.variables] == ["origin"]


def test_a_quick_conversion_writes_nothing_to_a_terminal(work):
    work.build("gcc", POINT)
    ours, theirs = pty.openpty()
    subprocess.run([ALVIS, "convert", work / "app", "-o", work / "out"], stderr=theirs, check=True)
    os.write(theirs, b".")
    assert os.read(ours, 100) == b"."


def test_the_demo_describes_itself(work):
    work.run("cc", "-g", "-O2", ROOT / "examples/describe.c", *LOADER, "-o", "describe")
    work.alvis("embed", "--strip", "describe")
    assert "int distance(const struct point *from, const struct point *to)" in work.run("./describe")
