"""Builds the fuzzers under ASan and UBSan, makes their first inputs with real compilers, and runs each.

fuzz.py                 a quick, seeded run of every fuzzer
fuzz.py SECONDS [NAME]  that long for each; what they find stays in build/fuzz
"""
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ALVIS_BUILD", ROOT / "build"))
ALVIS = BUILD / "bin/alvis"
FOLDER = BUILD / "fuzz"
SAMPLES = FOLDER / "samples"
FUZZER = FOLDER / "alvis_fuzz"
SANITIZERS = "-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
LLD = "-B/usr/lib/llvm-19/bin -fuse-ld=lld"
BARE = "-nostdlib -shared -fPIC -Wl,-z,max-page-size=16,-z,common-page-size=16,-z,noseparate-code,-z,norelro"
BARE_PE = "-nostdlib -Dmain=entry -D_Thread_local= -Wl,--entry=entry"
MAC = "-target x86_64-apple-macos13"
BARE_MAC = f"{LLD} -nostdlib -dynamiclib -Wl,-undefined,dynamic_lookup"

# Small, so that a mutation is likely to hit something that is read.
BINARIES = {
    "dwarf": ["gcc -O2 -c small.c", f"gcc -gdwarf-2 {BARE} small.c", f"gcc -O2 -flto -gz {BARE} small.c", "g++ -c small.cpp",
              f"g++ -O1 -gdwarf-4 -fdebug-types-section {BARE} small.cpp", f"clang-19 -O2 -ffunction-sections {BARE} small.c",
              f"clang++-19 -gsimple-template-names -fstandalone-debug -gdwarf64 {BARE} small.cpp",
              f"gcc {BARE} -Wl,-z,muldefs small.c small.c", f"gcc -gz {BARE} -Wl,-z,muldefs small.c small.c",
              "clang-19 -target bpfeb -O2 -c small.c", "clang-19 -target riscv32 -O2 -c small.c",
              "x86_64-w64-mingw32-gcc -O2 -c small.c", f"clang-19 {MAC} -O2 -c small.c"],
    "elf": [f"gcc -g1 {BARE} small.c", f"gcc -s {BARE} small.c", f"clang-19 -g1 -target powerpc-linux {LLD} -nostdlib -shared -fPIC small.c",
            f"gcc -g1 {LLD} -pie small.c", "gcc -g1 -gz -c small.c"],
    "pe": ["x86_64-w64-mingw32-gcc -g1 -c small.c", f"clang-19 -g1 -target i686-w64-mingw32 {LLD} {BARE_PE} small.c",
           f"x86_64-w64-mingw32-gcc -g1 {BARE_PE} -Wl,--build-id small.c"],
    "macho": [f"clang-19 -g1 {MAC} -c small.c", f"clang-19 -g1 {MAC} {BARE_MAC} -Wl,-headerpad,0x100,-adhoc_codesign small.c",
              f"clang-19 -g1 {MAC} {BARE_MAC} -Wl,-no_fixup_chains,-sectcreate,__ALVIS,__types,small.c small.c"],
}
# The loader finds its data in each format by itself.
EMBEDDED = {"elf": f"gcc {BARE}", "pe.exe": f"x86_64-w64-mingw32-gcc {BARE_PE}", "macho": f"clang-19 {MAC} {BARE_MAC} -Wl,-headerpad,0x100"}
NAMES = ["geo::Row<unsigned long int, 3u>", "struct config", "net.ports[2].mode", "std::map<std::string, std::vector<geo::Colour>>",
         "geo::Style<geo::Colour::red, geo::right, '\\x41', true>", "geo::Row<void (*)(int, ...)>", "geo::Shape::operator<"]
DOCUMENTS = ['{"is-on": true, "small": -7, "large": 18446744073709551615, "huge": -1, "bits": 15, "access": "READ | WRITE", "ratio": 1e-3}',
             '{"wide": 2.5, "pair": [1, 2], "name": "a\\u00e9", "title": "t", "grid": [[1, 2], [3, 4]], "kind": 1, "real": 0.5}',
             '{"list": {"key": 1, "next": {"next": null}}, "count": 2, "items": [{}, {"key": 2}], "kind": 2, "text": "x", "any": {"key": 3}}',
             '{"packet": {"parts": ["a", null]}, "slots": [{"next": {}}, {}], "secret": [255], "job": {"id": 1}, "whole": 1, "bytes": [1]}\n'
             '{"packet": {"parts": ["b"]}, "used": 1, "kind": 3, "shorts": [1], "items": [{}]}\n{"items": null, "other": 1}',
             ' {"tree": {"name": "a name that is not a short one", "kids": [{"name": "", "marks": [1], "kids": []}]}, "two": ["a"], "hits": 2}\n'
             '{"tree": {"kids": []}, "pairs": [["a", "b"]], "tuple": [1, "x"], "either": {"$type": "string", "value": "y"}, "pet": {"$type": "Bird", "song": "z"}, "times": [3], "shared": {}}',
             ' {"map": {"b": 2}, "table": {"3": 4}, "set": [3], "hashed": [2], "bits": [false], "deque": [2], "list": [], "forward": [5], "path": "c"}',
             " tree.name", "grid[1][0]\n0x10", "access\nREAD | 4", "wide\n-1.5e300", "name\nabc"]
# For each fuzzer, its function in targets.hpp.
TARGETS = {"loader": "loader", "printer": "printer", "json": "json", "names": "names", "reports": "reports", "elf": "inject", "pe": "inject", "macho": "inject",
           "dwarf": "convert", "btf": "convert"}


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], cwd=Path(__file__).with_name("sources"), check=True, stdout=sys.stderr)


def build() -> None:
    run("cmake", "-S", ROOT, "-B", FOLDER, "-G", "Ninja", "-DALVIS_FUZZ=ON", "-DCMAKE_BUILD_TYPE=Fuzz", "-DCMAKE_C_COMPILER=clang-19",
        "-DCMAKE_CXX_COMPILER=clang++-19", f"-DCMAKE_CXX_FLAGS=-O1 -g1 {SANITIZERS}")
    run("cmake", "--build", FOLDER, "--target", "alvis_fuzz", "-j", os.cpu_count())
    run(ALVIS, "embed", FOLDER / "tests/fuzz/alvis_fuzz", "-o", FUZZER)


def make_samples() -> None:
    shutil.rmtree(SAMPLES, ignore_errors=True)
    for name in TARGETS:
        (SAMPLES / name).mkdir(parents=True)
    for name, commands in BINARIES.items():
        for number, command in enumerate(commands):
            compiler, *flags = command.split()
            run(compiler, "-g", "-w", *flags, "-o", SAMPLES / name / str(number))
    run("gcc", "-g", "-c", "-I", ROOT / "include", "values.c", "-o", SAMPLES / "dwarf/values")
    for sample in list((SAMPLES / "dwarf").iterdir()):
        for name in ("loader", "printer", "reports"):
            run(ALVIS, "convert", "-fprune=0", sample, "-o", SAMPLES / name / sample.name)
        run(ALVIS, "convert", "-fprune=0", "--format=btf", sample, "-o", SAMPLES / "btf" / sample.name)
    for name in ("loader", "reports"):
        run(ALVIS, "convert", "--compress", "-fprune=0", SAMPLES / "dwarf/values", "-o", SAMPLES / name / "compressed")
    run("ar", "rc", SAMPLES / "dwarf/archive", SAMPLES / "dwarf/0")
    run(ALVIS, "embed", "--strip", SAMPLES / "dwarf/1", "-o", SAMPLES / "elf/embedded")
    for name, command in EMBEDDED.items():
        run(*command.split(), "-g", "-w", "-c", "-o", SAMPLES / "small.o", "small.c")
        run(*command.split(), SAMPLES / "small.o", "-o", SAMPLES / "loader" / name)
        run(ALVIS, "embed", "--strip", SAMPLES / "loader" / name)
    for name, texts in (("names", NAMES), ("json", DOCUMENTS)):
        for number, text in enumerate(texts):
            (SAMPLES / name / str(number)).write_text(text)
    objects = [SAMPLES / "queries.o", SAMPLES / "classes.o"]
    for source, output in zip(("queries.c", "classes.cpp"), objects):
        run("gcc", "-g", "-c", "-I", ROOT / "include", ROOT / "tests/programs" / source, "-o", output)
    run("g++", "-std=c++20", "-g", "-femit-class-debug-always", "-c", "standard.cpp", "-o", SAMPLES / "standard.o")
    run(ALVIS, "convert", "-fprune=0", *objects, SAMPLES / "standard.o", SAMPLES / "dwarf/values", "-o", SAMPLES / "data.alvis")


def fuzz(name: str, seconds: int | None) -> bool:
    corpus = FOLDER / "corpus" / name
    if seconds is None:
        shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir(parents=True, exist_ok=True)
    limit = ["-seed=1", "-runs=3000"] if seconds is None else [f"-max_total_time={seconds}"]
    settings = {"ALVIS_FUZZ_TARGET": TARGETS[name], "ALVIS_FUZZ_DATA": str(SAMPLES / "data.alvis"),
                "ASAN_SYMBOLIZER_PATH": "/usr/bin/llvm-symbolizer-19"}
    result = subprocess.run([FUZZER, corpus, SAMPLES / name, *limit, "-print_funcs=0", "-timeout=20", "-malloc_limit_mb=1024",
                             f"-artifact_prefix={FOLDER}/{name}-"], env={**os.environ, **settings}, stderr=subprocess.PIPE, text=True,
                            errors="replace")
    lines = result.stderr.splitlines()
    print(f"{name}: " + (lines[-1] if result.returncode == 0 else "\n".join(line for line in lines if not line.startswith("#"))), flush=True)
    return result.returncode == 0


def main() -> int:
    build()
    make_samples()
    seconds = int(sys.argv[1]) if len(sys.argv) > 1 else None
    return int(not all([fuzz(name, seconds) for name in sys.argv[2:] or TARGETS]))


if __name__ == "__main__":
    sys.exit(main())
