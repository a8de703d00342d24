#!/usr/bin/env python3
"""Times `alvis embed --data` against `cp` on a 100 MB binary of each format: embed_speed.py [ALVIS]"""
import random
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SIZE = 100_000_000
RUNS = 21
MAC = ["clang-19", "--target=arm64-apple-macos13", "-isysroot", str(ROOT / "tests/programs/macos")]
# The compiler, and what the link needs.
TOOLCHAINS: dict[str, tuple[list[str], list[str]]] = {
    "ELF": (["gcc"], []),
    "PE, with a checksum": (["x86_64-w64-mingw32-gcc"], ["-Wl,--build-id"]),
    "Mach-O, signed ad hoc": (MAC, ["-B/usr/lib/llvm-19/bin", "-fuse-ld=lld", "-Wl,-headerpad,0x100"]),
}


def seconds_for(command: list[str], folder: Path) -> float:
    """CPU time, which other load disturbs least. Both commands use one thread, and neither waits for the disk."""
    (folder / "out").unlink(missing_ok=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def write_sources(folder: Path) -> None:
    (folder / "bulk").write_bytes(random.Random(1).randbytes(SIZE))
    types = "".join(f"struct s{n} {{ int a{n}; char b[{n + 1}]; }} *v{n};\n" for n in range(5000))
    (folder / "main.c").write_text('__asm__(".text\\n.incbin \\"bulk\\"");\n' + types + "int main(void) { return 0; }\n")


def main() -> None:
    alvis = str(Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "build/bin/alvis").resolve())
    print("| Format | `cp` | `alvis embed --data` | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_sources(folder)
        for title, (compiler, link) in TOOLCHAINS.items():
            subprocess.run([*compiler, "-g", "-c", "main.c"], cwd=folder, check=True)
            subprocess.run([*compiler, "main.o", *link, "-o", "app.bin"], cwd=folder, check=True)
            subprocess.run([alvis, "convert", "app.bin", "-o", "app.alvis"], cwd=folder, check=True)
            # In turns, so that both meet the same load.
            pairs = [(seconds_for(["cp", "--reflink=never", "app.bin", "out"], folder),
                      seconds_for([alvis, "embed", "app.bin", "--data", "app.alvis", "-o", "out"], folder))
                     for _ in range(RUNS)]
            copy, embed = (statistics.median(times) for times in zip(*pairs))
            print(f"| {title} | {copy * 1000:.0f} ms | {embed * 1000:.0f} ms | {embed / copy:.2f} |")


if __name__ == "__main__":
    main()
