"""Times every command and every layer of the loader, by CPU time and peak memory.

Hostile shapes are built in each object format, at a tiny size, at SIZE and at ten times that. Growth is of what a size
adds to the tiny one, and should be about tenfold. Real files are timed as they are.
"""
import argparse
import os
import signal
import subprocess
import tempfile
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from hostile_sources import CXX_SHAPES, SHAPES, Shape, units_of
from inputs import ALVIS, BUILD, ROOT, fetch, output_of
from run import row, table
from timing import Command

FORMATS = {
    "ELF": ["--target=x86_64-linux-gnu", "-shared"],
    "PE": ["--target=x86_64-w64-mingw32", "-shared", "-Wl,--exclude-all-symbols,--entry=root"],
    "Mach-O": ["--target=arm64-apple-macos13", "-dynamiclib", "-Wl,-headerpad,0x400"],
}
LAYERS = ["open", "find", "walk", "spell", "fingerprint", "print", "deep", "json", "call"]
TINY = 50
PATIENCE = 10  # seconds of CPU time
ROUNDS = 3


@dataclass(frozen=True, order=True)
class Result:
    milliseconds: float
    mebibytes: float
    trouble: str

    def __str__(self) -> str:
        return f"{self.milliseconds:,.{int(self.milliseconds < 10)}f} ms, {self.mebibytes:.0f} MiB {self.trouble}".strip()


@dataclass(frozen=True)
class Growth:
    shape: str
    tiny: Result
    small: Result
    large: Result

    # What is smaller than the floors is noise.
    def time(self) -> float:
        return (self.large.milliseconds - self.tiny.milliseconds) / max(self.small.milliseconds - self.tiny.milliseconds, 1)

    def memory(self) -> float:
        return (self.large.mebibytes - self.tiny.mebibytes) / max(self.small.mebibytes - self.tiny.mebibytes, 1)


def measure_once(command: Command) -> Result:
    # A child of Python starts with Python's peak memory, so GNU time stands between.
    words = ["time", "-q", "-f", "%M", "-o", "peak", "prlimit", f"--cpu={PATIENCE}", *map(str, command)]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        errors = process.stderr.read() if process.stderr else b""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds = usage.ru_utime + usage.ru_stime
    found_changes = "diff" in command and process.returncode == 1 and not errors
    trouble = "" if found_changes else {0: "", 1: "refused", 128 + signal.SIGKILL: "TOO SLOW"}.get(process.returncode, "FAILED")
    return Result(seconds * 1000, int(Path("peak").read_text()) / 1024, trouble)


def measure(works: dict[str, Command]) -> dict[str, Result]:
    """The best of a few rounds, or of one if that is long."""
    results: dict[str, Result] = {}
    for title, command in works.items():
        first = measure_once(command)
        results[title] = min([first, *(measure_once(command) for _ in range(ROUNDS - 1 if first.milliseconds < 300 else 0))])
    return results


def binary_works(binary: Path | str) -> dict[str, Command]:
    """What depends on the object format."""
    return {"convert": [ALVIS, "convert", "-fprune=0", binary, "-o", "one.alvis"],
            "embed": [ALVIS, "embed", "--strip", binary, "-o", "embedded"],
            "check binary": [ALVIS, "check", "embedded"],
            "API open binary": ["./layers", "open", "embedded"],
            "remove": [ALVIS, "embed", "--remove", "embedded", "-o", "removed"]}


def data_works(name: str) -> dict[str, Command]:
    """On one.alvis, and two.alvis of another build. `name` is a type's or a variable's."""
    convert = [ALVIS, "convert", "-fprune=0"]
    return {"prune": [ALVIS, "convert", "--only", name, "one.alvis", "-o", "out"],
            "merge": [*convert, "one.alvis", "two.alvis", "-o", "out"],
            "compress": [*convert, "--compress", "one.alvis", "-o", "packed.alvis"],
            "to BTF": [*convert, "--format=btf", "one.alvis", "-o", "one.btf"],
            "from BTF": [*convert, "one.btf", "-o", "out"],
            "header": [ALVIS, "dump", "one.alvis"],
            "JSON": [ALVIS, "dump", "--format=json", "one.alvis"],
            "dump NAME": [ALVIS, "dump", "one.alvis", name],
            "JSON NAME": [ALVIS, "dump", "--format=json", "one.alvis", name],
            "info": [ALVIS, "info", "one.alvis"],
            "why": [ALVIS, "info", "--why", name, "one.alvis"],
            "check": [ALVIS, "check", "one.alvis"],
            "diff same": [ALVIS, "diff", "one.alvis", "one.alvis"],
            "diff": [ALVIS, "diff", "one.alvis", "two.alvis"],
            "diff NAME": [ALVIS, "diff", "one.alvis", "two.alvis", name],
            "API unpack": ["./layers", "open", "packed.alvis"],
            **{f"API {layer}": ["./layers", layer, "one.alvis"] for layer in LAYERS}}


def build(shape: Shape, size: int, edit: int, object_format: str) -> Path:
    """Kept in the build folder, since compiling takes longer than all that is timed."""
    units = {f"{number}.{'cpp' if shape in CXX_SHAPES else 'c'}": text for number, text in enumerate(units_of(shape, size, edit))}
    folder = BUILD / "shapes" / f"{shape.__name__}-{size}-{object_format}-{zlib.crc32(str((units, FORMATS[object_format])).encode()):x}"
    if not (folder / "shape.bin").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in units.items():
            (folder / name).write_text(text)
        target, *link = FORMATS[object_format]
        # The compiler recurses over such types.
        output_of("prlimit", "--stack=unlimited", "clang-19", target, "-g", "-fstandalone-debug", "-fno-eliminate-unused-debug-types",
                  "-fintegrated-cc1", "-fPIC", "-w", "-c", *units, folder=folder)
        output_of("clang-19", target, *link, "-B/usr/lib/llvm-19/bin", "-fuse-ld=lld", "-nostdlib", *sorted(folder.glob("*.o")),
                  "-o", folder / "shape.bin")
    return folder / "shape.bin"


def measure_shape(shape: Shape, size: int, formats: list[str]) -> dict[str, Result]:
    results: dict[str, Result] = {}
    for object_format in formats:
        costs = measure(binary_works(build(shape, size, 0, object_format)))
        results |= {f"{title}, {object_format}": cost for title, cost in costs.items()}
    output_of(ALVIS, "convert", "-fprune=0", build(shape, size, 1, formats[-1]), "-o", "two.alvis")
    return results | measure(data_works("root_t"))


def shapes(chosen: list[Shape], size: int, formats: list[str], shows_each: bool) -> None:
    growths: dict[str, list[Growth]] = defaultdict(list)
    for shape in chosen:
        tiny, small, large = (measure_shape(shape, each, formats) for each in (TINY, size, 10 * size))
        if shows_each:
            table(shape.__name__, "Tiny", str(size), str(10 * size), "Time", "Memory")
        for title in tiny:
            growths[title].append(growth := Growth(shape.__name__, tiny[title], small[title], large[title]))
            if shows_each:
                row(title, growth.tiny, growth.small, growth.large, f"{growth.time():.1f}x", f"{growth.memory():.1f}x")
    table(f"Worst shape, {size:,} to {10 * size:,}", "Tiny", "Time grows", "Memory grows", "Slowest", "Not done")
    for title, all_shapes in growths.items():
        time, memory = max(all_shapes, key=Growth.time), max(all_shapes, key=Growth.memory)
        slowest = max(all_shapes, key=lambda each: each.large)
        row(title, min(each.tiny for each in all_shapes), f"{time.time():.0f}x {time.shape}", f"{memory.memory():.0f}x {memory.shape}",
            f"{slowest.large} {slowest.shape}", ", ".join(f"{each.shape} {each.large.trouble}" for each in all_shapes if each.large.trouble))


def real_files() -> None:
    """The other build, for `merge` and `diff`, is the same file pruned."""
    inputs = fetch()
    columns = {}
    for title, file, name in (("python3.11d", inputs.python, "PyObject"), ("vmlinux", inputs.vmlinux, "task_struct"),
                              ("libjvm", inputs.libjvm, "JavaThread")):
        output_of(ALVIS, "convert", file, "-o", "two.alvis")
        columns[title] = measure({"convert": binary_works(file)["convert"], **data_works(name)})
        del columns[title]["API call"]  # it needs a shape's `call`
    table("Real files", *columns)
    for title in columns["libjvm"]:
        row(title, *(column[title] for column in columns.values()))


def main() -> None:
    by_name = {shape.__name__: shape for shape in SHAPES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"real, or any of {', '.join(by_name)} (default: all)")
    parser.add_argument("--size", type=int, default=5000)
    parser.add_argument("--format", action="append", choices=FORMATS, help="default: all")
    parser.add_argument("--each", action="store_true", help="also print a table for each shape")
    options = parser.parse_args()
    parts = options.parts or [*by_name, "real"]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        output_of("cc", "-O2", "-I", ROOT / "include", ROOT / "bench/layers.c", "-L", BUILD / "lib", "-lalvis-call", "-lalvis-zstd",
                  BUILD / "lib/libalvis.a", "-lzstd", "-lffi", "-o", "layers")
        if chosen := [by_name[part] for part in parts if part != "real"]:
            shapes(chosen, options.size, options.format or list(FORMATS), options.each)
        if "real" in parts:
            real_files()


if __name__ == "__main__":
    main()
