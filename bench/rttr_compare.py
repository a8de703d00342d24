"""Prints Alvis beside RTTR on 200 generated classes, from one run. It needs a build in build/."""
import os
import tempfile
from pathlib import Path

from inputs import ALVIS, BUILD, ROOT, output_of
from timing import Command, medians

CLASSES = range(200)
MEMBERS = {"id": "int", "weight": "double", "name": "std::string", "enabled": "bool", "count": "int",
           "ratio": "float", "offset": "long", "limit": "int"}
BODY = " ".join(f"{kind} {name}{{}};" for name, kind in MEMBERS.items())
HEAD = "#include <chrono>\n#include <cstdio>\n#include <string>\n" + "".join(f"struct C{n} {{ {BODY} }};\n" for n in CLASSES)
# With no argument the program reads one member and ends, which is its start-up.
MAIN = """
int main(int count, char **) {
    static C100 object;
    const char *volatile names[] = {"id", "count", "limit"};
    const int rounds = count > 1 ? 3'000'000 : 1;
    long sum = 0;
    const auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < rounds; round++) sum += read(object, names[round % 3]);
    std::printf("%f\\n", std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / rounds);
    return sum != 0;
}
"""
REGISTRATIONS = "".join(f'rttr::registration::class_<C{n}>("C{n}")'
                        + "".join(f'.property("{name}", &C{n}::{name})' for name in MEMBERS) + ";\n" for n in CLASSES)
SOURCES = {
    "plain": "int read(C100 &object, const char *) { return object.id; }",
    "alvis": "#include <alvis/alvis.hpp>\n" + "".join(f"ALVIS_KEEP(C{n});\n" for n in CLASSES)
             + "int read(C100 &object, const char *name) { return *alvis::value_of(object).get<int>(name); }",
    "rttr": f"#include <rttr/registration>\nRTTR_REGISTRATION {{\n{REGISTRATIONS}}}\n"
            "int read(C100 &object, const char *name) {\n"
            "    return rttr::type::get<C100>().get_property(name).get_value(object).get_value<int>();\n}",
}
BUILDS = {
    "plain": "g++ -std=c++20 -O2 -s plain.cpp -o plain",
    "alvis": f"g++ -std=c++20 -O2 -g -I{ROOT}/include alvis.cpp {BUILD}/lib/libalvis.a -o alvis && {ALVIS} embed --strip alvis",
    "rttr": "g++ -std=c++20 -O2 -s rttr.cpp -lrttr_core -o rttr",
}


def row(title: str, ours: float, theirs: float, unit: str) -> None:
    print(f"| {title} | {ours:,.2f} {unit} | {theirs:,.2f} {unit} | {theirs / ours:.1f}x |", flush=True)


def build_seconds(name: str) -> float:
    Path(f"{name}.cpp").write_text(HEAD + SOURCES[name] + MAIN)
    before = os.times()
    output_of("sh", "-c", BUILDS[name])
    return sum(os.times()[2:4]) - sum(before[2:4])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        build_seconds("plain")
        print("| 200 classes of 8 members | Alvis | RTTR | Gain |\n|---|---|---|---|")
        row("Compile, link and embed (CPU)", build_seconds("alvis"), build_seconds("rttr"), "s")
        ours, theirs = ((os.path.getsize(name) - os.path.getsize("plain")) / 1000 for name in ("alvis", "rttr"))
        row("Added to the stripped program", ours, theirs, "KB")
        commands: list[Command] = [["./alvis"], ["./rttr"]]
        alvis, rttr = medians(commands, 100)
        row("Start, read one member, exit (CPU)", alvis.cpu_seconds * 1000, rttr.cpu_seconds * 1000, "ms")
        rounds = [[float(output_of(*command, "loop")) for command in commands] for _ in range(9)]
        ours, theirs = (min(column) for column in zip(*rounds))
        row("Read an `int` member by name", ours, theirs, "ns")


if __name__ == "__main__":
    main()
