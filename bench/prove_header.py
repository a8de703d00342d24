#!/usr/bin/env python3
"""Has compilers confirm that the C header from `alvis dump FILE` has the layouts that the data records.

Sizes, alignments, offsets and enumerators become static assertions. Bit-fields, which offsetof cannot reach, are read
back by a generated program.
"""
import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Entry = dict[str, Any]

RECORDS = ("struct", "class", "union")
QUALIFIERS = ("const", "volatile", "restrict", "atomic", "tag")
# Names that C++ or another target allows, and that the header must rename.
RESERVED = {"restrict", "typeof", "asm", "linux", "unix", "i386", "_Bool", "_Atomic", "__int128", "__float128",
            "_Float16", "_Float32", "_Float64", "_Float128", "_Float32x", "_Float64x"}

BIT_FIELD_PROBE = """
static unsigned char *proof_bytes;
static int proof_failures;
static void proof_fill(unsigned long long size, int rest, unsigned long long first, unsigned count) {
    __builtin_free(proof_bytes);
    proof_bytes = __builtin_memset(__builtin_malloc(size), rest, size);
    for (unsigned long long bit = first; bit < first + count; bit++)
        proof_bytes[bit / 8] ^= __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 128 >> bit % 8 : 1 << bit % 8;
}
#define PROOF_READ(T, path, ...) (proof_fill(sizeof(T), __VA_ARGS__), ((T *)proof_bytes)->path != 0)
#define PROOF_BITS(T, path, first, count) \\
    if (PROOF_READ(T, path, 255, first, count) || !PROOF_READ(T, path, 0, first, 1) || \\
        !PROOF_READ(T, path, 0, first + count - 1, 1)) \\
        proof_failures = __builtin_printf("%s: %s is at other bits\\n", #T, #path);
"""


def identifier(name: str) -> str:
    text = re.sub(rb"[^\w$]", b"_", name.encode(errors="surrogateescape")).decode()
    return "_" * text[:1].isdigit() + text + "_" * (text in RESERVED)


class NameSpace:
    def __init__(self) -> None:
        self.uses: Counter[str] = Counter()

    def claim(self, name: str) -> str:
        name = identifier(name)
        self.uses[name] += 1
        return name if self.uses[name] == 1 else self.claim(f"{name}___{self.uses[name]}")


class Proof:
    def __init__(self, types: list[Entry], header: str) -> None:
        self.types = {each["id"]: each for each in types}
        self.assertions: list[str] = []
        self.bit_fields: list[str] = []
        self.left_out = 0
        tags, ordinary = NameSpace(), NameSpace()
        for each in sorted(types, key=lambda each: each.get("local", False)):
            if each["name"] and each["kind"] == "typedef" and not each["name"].startswith("__builtin_"):
                self.whole(ordinary.claim(each["name"]), each)
            elif each["name"] and each["kind"] in RECORDS:
                self.whole(f"{'union' if each['kind'] == 'union' else 'struct'} {tags.claim(each['name'])}", each)
            elif each["name"] and each.get("enumerators") and each["size"] <= 8:
                self.whole(f"enum {tags.claim(each['name'])}", each)
        self.enumerators(types, set(re.findall(r"^ *(\S+) = ", header, re.MULTILINE)))

    def state(self, expression: str, value: int | str) -> None:
        self.assertions.append(f'_Static_assert({expression} == {value}, "");')

    def bare(self, type_: Entry, through: tuple[str, ...] = QUALIFIERS) -> Entry:
        while type_["kind"] in through:
            type_ = self.types[type_["type"]]
        return type_

    def whole(self, spelling: str, type_: Entry) -> None:
        if "size" not in type_:
            return
        self.state(f"sizeof({spelling})", type_["size"])
        self.state(f"__builtin_offsetof(struct {{ char c; {spelling} x; }}, x)", type_.get("alignment", 1))
        if type_["kind"] != "typedef":
            self.members(spelling, type_, "", 0)
        elif not (target := self.bare(self.types[type_["type"]]))["name"]:
            self.members(spelling, target, "", 0)

    def end_of(self, part: Entry) -> int:
        return int(part["bit_offset"]) + int(part.get("bit_size") or int(self.types[part["type"]].get("size", 0)) * 8)

    def is_beyond_c(self, record: Entry, member: Entry) -> bool:
        """C++ lets members share bytes, and hold classes that the data only declares."""
        type_ = self.bare(self.types[member["type"]], (*QUALIFIERS, "typedef"))
        if "size" not in type_:
            return not type_.get("unbounded")
        if member["bit_size"] > int(type_["size"]) * 8 or self.end_of(member) > int(record["size"]) * 8:
            return True
        return record["kind"] != "union" and type_["kind"] in RECORDS and any(
            other is not member and int(member["bit_offset"]) < self.end_of(other)
            and int(other["bit_offset"]) < self.end_of(member) for other in record["members"])

    def members(self, spelling: str, record: Entry, prefix: str, start: int) -> None:
        for member in record.get("members", []):
            bit, type_ = start + int(member["bit_offset"]), self.types[member["type"]]
            path = prefix + identifier(member["name"])
            if self.is_beyond_c(record, member):
                self.left_out += 1
            elif not member["name"]:
                self.members(spelling, self.bare(type_, (*QUALIFIERS, "typedef")), prefix, bit)
            elif member["bit_size"]:
                self.bit_fields.append(f"PROOF_BITS({spelling}, {path}, {bit}, {member['bit_size']})")
            else:
                self.state(f"__builtin_offsetof({spelling}, {path})", bit // 8)
                if "size" in type_:
                    self.state(f"sizeof((({spelling} *)0)->{path})", type_["size"])
                while (type_ := self.bare(type_, QUALIFIERS[:3]))["kind"] == "array":
                    type_, path = self.types[type_["type"]], path + "[0]"
                if not type_["name"]:
                    self.members(spelling, type_, path + ".", bit)

    def enumerators(self, types: list[Entry], written: set[str]) -> None:
        values: dict[str, list[int]] = {}
        for each in types:
            prefix = each["name"] + "::" if each.get("scoped") else ""
            for enumerator in each.get("enumerators", []) if int(each.get("size", 0)) <= 8 else []:
                values.setdefault(identifier(prefix + enumerator["name"]), []).append(int(enumerator["value"]))
        for name, expected in values.items():
            # Namesakes are numbered in the header's own order, so any of them may have the value.
            spellings = [name] + [f"{name}___{number}" for number in range(2, len(expected) + 3)]
            for value in set(expected):
                tests = [f"((unsigned long long){each} == {value % 2**64}ULL && ({each} < 0) == {int(value < 0)})"
                         for each in spellings if each in written]
                self.state(f"({' || '.join(tests) or f'0 /* {name} */'})", 1)

    def program(self) -> str:
        return "\n".join(['#include "types.h"', BIT_FIELD_PROBE, *self.assertions, "int main(void) {",
                          *self.bit_fields, "return proof_failures != 0;\n}\n"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="an .alvis file, a binary or BTF")
    parser.add_argument("--alvis", default=Path(__file__).resolve().parents[1] / "build/bin/alvis")
    parser.add_argument("--compiler", action="append", help="with any flags (default: gcc and clang-19)")
    parser.add_argument("--runner", default="", help="what runs the compilers' programs, such as qemu-s390x")
    options = parser.parse_args()

    def dump(form: str) -> str:
        return subprocess.check_output([options.alvis, "dump", f"--format={form}", options.file], text=True)

    header = dump("c")
    proof = Proof(json.loads(dump("json"))["types"], header)
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "types.h").write_text(header)
        Path(folder, "proof.c").write_text(proof.program())
        for compiler in options.compiler or ["gcc", "clang-19"]:
            steps = [[*shlex.split(compiler), "-std=gnu11", "-Werror", "proof.c", "-o", "proof"],
                     [*shlex.split(options.runner), "./proof"]]
            holds = all(subprocess.call(step, cwd=folder) == 0 for step in steps)
            failures += not holds
            print(f"{compiler}: {len(proof.assertions)} assertions and {len(proof.bit_fields)} bit-fields "
                  f"{'hold' if holds else 'DO NOT hold'}; {proof.left_out} members are beyond C")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
