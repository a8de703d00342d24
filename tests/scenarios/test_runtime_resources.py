"""The value runtime's stack usage, and its floats beside the standard library's."""
from harness import LOADER, PROGRAMS


def run_program(work, name, *flags):
    work.run("g++", "-std=c++20", "-g", PROGRAMS / name, *flags, *LOADER, "-o", "app")
    work.alvis("embed", "--strip", "app")
    return work.run("./app")


def test_stack_usage_is_bounded(work):
    # Lazy binding would add the dynamic linker's stack.
    rows = [line.split() for line in run_program(work, "stack_usage.cpp", "-Wl,-z,now").splitlines()]
    assert len(rows) == 8
    for call, status, size in rows:
        assert status == "ok" and int(size) < (4096 if call == "print" else 8192), (call, size)


def test_json_floats_match_to_chars_and_from_chars(work):
    assert run_program(work, "json_floats.cpp", "-O1") == ""
