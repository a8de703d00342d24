"""Prints Alvis beside its peers, from one run. Arguments choose parts.

convert, scaling, small, sizes and loader download their inputs; operations and json need none.
"""
import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from inputs import ALVIS, BPFTOOL, BUILD, ROOT, Inputs, fetch, output_of
from timing import Command, medians

# The benchmarks in values_bench that read the kernel's types.
KERNEL_VALUE_BENCHMARKS = "tcp_info"


def table(*titles: str) -> None:
    print("\n| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|", flush=True)


def row(*cells: object) -> None:
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def convert_command(file: Path, jobs: int = 2) -> Command:
    return [ALVIS, "convert", "-fprune=0", f"-j{jobs}", file, "-o", "out.alvis"]


def kernel_btf(inputs: Inputs) -> None:
    """Writes the BTF that the kernel ships, and the same content as Alvis data."""
    if not Path("kernel.btf").exists():
        output_of("objcopy", "-O", "binary", "--only-section=.BTF", inputs.vmlinux, "kernel.btf")
        output_of(ALVIS, "convert", "-fprune=0", "kernel.btf", "-o", "kernel.alvis")


def convert(inputs: Inputs) -> None:
    table("Convert, `-fprune=0 -j2`", "Alvis", "`pahole -j2`", "Speed", "Memory")
    encode = ["--btf_gen_floats", "--btf_encode_detached=out.btf"]

    def compare(title: str, command: Command, file: Path, options: list[str], rounds: int) -> None:
        ours, theirs = medians([command, ["pahole", "-j2", *options, file]], rounds)
        row(title, ours, theirs, f"{theirs.seconds / ours.seconds:.1f}x", f"{ours.mebibytes / theirs.mebibytes:.0%}")

    for title, file, options, rounds in (("vmlinux", inputs.vmlinux, encode, 7), ("glibc", inputs.glibc, encode, 15),
                                         ("python3.11d", inputs.python, encode, 15), ("xfs.ko", inputs.module, encode, 15),
                                         ("libjvm (pahole only loads it)", inputs.libjvm, ["--sizes"], 2)):
        compare(title, convert_command(file), file, options, rounds)
    to_btf: Command = [ALVIS, "convert", "--format=btf", "-j2", inputs.vmlinux, "-o", "out.btf"]
    compare("vmlinux with `--format=btf`, at level 1", to_btf, inputs.vmlinux, encode, 5)


def scaling(inputs: Inputs) -> None:
    table("Threads", "`-j1`", "`-j2`", "Gain", "Gain of two processes", "Serial share")
    for title, file in (("vmlinux", inputs.vmlinux), ("libjvm", inputs.libjvm)):
        # Two runs that share nothing show the most that this machine's second core can give.
        pair: Command = ["sh", "-c", '"$@" & "$@"; wait', "sh", *convert_command(file, 1)]
        one, two, both = medians([convert_command(file, 1), convert_command(file, 2), pair], 7)
        gain, most = one.seconds / two.seconds, 2 * one.seconds / both.seconds
        serial = (most / gain - 1) / (most - 1)  # by Amdahl's law
        row(title, one, two, f"{gain:.2f}x", f"{most:.2f}x", f"{serial:.0%}")


def small(inputs: Inputs) -> None:
    kernel_btf(inputs)
    output_of("cc", "-g", "-O2", "-I", ROOT / "include", ROOT / "examples/describe.c", BUILD / "lib/libalvis.a", "-o", "describe")
    table("Command", "Alvis", "Peer", "Speed")
    row("`embed` on a one-file program", medians([[ALVIS, "embed", "describe", "-o", "embedded"]], 100)[0], "", "")
    for title, command, peer in (
            ("The kernel's C header, against `bpftool btf dump format c`", ["dump", "kernel.alvis"], [BPFTOOL, "btf", "dump", "file", "kernel.btf", "format", "c"]),
            ("The kernel as JSON, against `bpftool -j btf dump`", ["dump", "--format=json", "kernel.alvis"], [BPFTOOL, "-j", "btf", "dump", "file", "kernel.btf"]),
            ("One layout, against `pahole -F btf -C`", ["dump", "kernel.alvis", "struct task_struct"], ["pahole", "-F", "btf", "-C", "task_struct", "kernel.btf"])):
        ours, theirs = medians([[ALVIS, *command], peer], 11)
        row(title, ours, theirs, f"{theirs.seconds / ours.seconds:.1f}x")
    for title, command in (("`check` on the kernel", ["check", "kernel.alvis"]), ("`info` on the kernel", ["info", "kernel.alvis"]),
                           ("The kernel's BTF to Alvis", ["convert", "-fprune=0", "kernel.btf", "-o", "out.alvis"]),
                           ("The same with `--compress`", ["convert", "-fprune=0", "--compress", "kernel.btf", "-o", "out.alvis"]),
                           ("Alvis to BTF", ["convert", "-fprune=0", "--format=btf", "kernel.alvis", "-o", "out.btf"])):
        row(title, medians([[ALVIS, *command]], 5)[0], "", "")


def sizes(inputs: Inputs) -> None:
    def size(file: Path | str, *options: str) -> int:
        output_of(ALVIS, "convert", *options, file, "-o", "out.alvis")
        return os.path.getsize("out.alvis")

    kernel_btf(inputs)
    btf = os.path.getsize("kernel.btf")
    table("The kernel's BTF content", "Bytes", "Of BTF")
    for title, count in (("BTF", btf), ("Alvis, in place", size("kernel.btf", "-fprune=0")),
                         ("Alvis, `--compress`", size("kernel.btf", "-fprune=0", "--compress"))):
        row(title, f"{count:,}", f"{count / btf:.1%}")
    table("From DWARF, in bytes", "Level 0", "Level 1", "Level 1, `--compress`")
    for title, file in (("vmlinux", inputs.vmlinux), ("xfs.ko", inputs.module), ("glibc", inputs.glibc), ("python3.11d", inputs.python),
                        ("libstdc++", inputs.libstdcxx), ("libjvm", inputs.libjvm)):
        row(title, f"{size(file, '-fprune=0'):,}", f"{size(file):,}", f"{size(file, '--compress'):,}")


def run_google_benchmark(program_name: str, name_filter: str = ".") -> None:
    scale = {"ns": 1, "us": 1e3, "ms": 1e6}
    output = output_of(BUILD / "bench" / program_name, "--benchmark_format=json", f"--benchmark_filter={name_filter}")
    table(program_name, "Nanoseconds")
    for result in json.loads(output)["benchmarks"]:
        if result.get("error_occurred"):
            row(result["name"], f"FAILED: {result['error_message']}")
        elif "real_time" in result:
            row(result["name"], f"{result['real_time'] * scale[result['time_unit']]:,.1f}")


def loader(inputs: Inputs) -> None:
    kernel_btf(inputs)
    os.environ.update(ALVIS_BENCH_BTF="kernel.btf", ALVIS_BENCH_DATA="kernel.alvis")
    run_google_benchmark("queries_bench")
    run_google_benchmark("values_bench", KERNEL_VALUE_BENCHMARKS)


def measure_operations() -> None:
    run_google_benchmark("values_bench", f"-{KERNEL_VALUE_BENCHMARKS}")
    run_google_benchmark("operations_bench")
    run_google_benchmark("equal_hash_bench")


def measure_json() -> None:
    throughput_program = BUILD / "bench/json_throughput"
    if throughput_program.exists():
        print(output_of(throughput_program), end="", flush=True)
    else:
        print(f"{throughput_program} is not built: run `./run simdjson`, then `./run bench json`.", file=sys.stderr)
    print(output_of(BUILD / "bench/json_memory"), end="", flush=True)
    command: Command = ["c++", "-std=c++20", "-O2", "-g", "-I", ROOT / "include", "-c", ROOT / "bench/json/ten_structs.cpp"]
    cost = medians([command], 3)[0]
    table("Compile at `-O2 -g`", "Elapsed time and memory", "CPU time")
    row("A file that writes and reads ten structs", cost, f"{cost.cpu_seconds:.3f} s")


def main() -> None:
    parts_with_inputs = {part.__name__: part for part in (convert, scaling, small, sizes, loader)}
    standalone_parts: dict[str, Callable[[], None]] = {"operations": measure_operations, "json": measure_json}
    all_names = [*parts_with_inputs, *standalone_parts]
    names = sys.argv[1:] or all_names
    for name in names:
        if name not in all_names:
            sys.exit(f"part is '{name}', but must be one of: {', '.join(all_names)}")
    inputs = fetch() if parts_with_inputs.keys() & set(names) else None
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in names:
            if inputs is not None and name in parts_with_inputs:
                parts_with_inputs[name](inputs)
            else:
                standalone_parts[name]()


if __name__ == "__main__":
    main()
