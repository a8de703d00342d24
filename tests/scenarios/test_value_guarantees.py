"""The value runtime refuses what it cannot know, survives allocation failure, and reads unusual layouts."""
import pytest

from harness import LOADER, PROGRAMS
from test_value_types import check_program


@pytest.mark.parametrize("command", [["gcc", "-O0"], ["clang-19", "-O2"]], ids=" ".join)
def test_c_guarantees(work, command):
    others = [work.write(f"other{size}.c", f"struct session {{ long unrelated[{size}]; }} session{size};") for size in (8, 64)]
    check_program(work, command[0], PROGRAMS / "value_guarantees.c", *others, *command[1:], "-pthread", *LOADER)


@pytest.mark.parametrize("command", [["g++", "-O0", "-fsanitize=address"], ["clang++-19", "-O1", "-stdlib=libc++"]], ids=" ".join)
def test_cxx_guarantees(work, command):
    other = work.write("other.cpp", """
        struct Event { virtual ~Event() = default; };
        namespace { struct Internal : Event { char unrelated = 0; }; }
        Event *create_other_event() { return new Internal; }""")
    check_program(work, command[0], PROGRAMS / "value_guarantees.cpp", other, "-std=c++20", *command[1:], *LOADER)


def test_string_and_map_without_type_operations_in_cxx17(work):
    source = work.write("main.cpp", """
        #include <map>
        #include <string>
        #include "value_check.h"
        int main() {
            std::map<int, std::string> names{{7, "more than fifteen characters"}};
            PRINTS(names, "{[7] = \\"more than fifteen characters\\"}");
            return CHECK_RESULT();
        }""")
    check_program(work, "clang++-19", source, "-std=c++17", "-I", PROGRAMS, *LOADER)
