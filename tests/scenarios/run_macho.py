"""Runs the `main` of an x86-64 Mach-O program, dylib or bundle on Linux: run_macho.py FILE [ARGUMENT...]

The calling convention is the same. This does dyld's part: it maps each segment with its protection, and applies the
fixups that llvm-objdump lists. Imports come from Linux's C library, but for dladdr and thread-locals."""
import ctypes
import mmap
import subprocess
import sys
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_void_p

import macho_rules

libc = ctypes.CDLL(None)
path = sys.argv[1]
(image,) = [each for each in map(macho_rules.Image, macho_rules.slices(open(path, "rb").read()))
            if each.cpu != macho_rules.ARM64]
segments = [each for each in image.segments if each.name != "__PAGEZERO"]
base = segments[0].address
memory = mmap.mmap(-1, segments[-1].address + segments[-1].size - base)
start = ctypes.addressof(ctypes.c_char.from_buffer(memory))


def listed(option):
    command = ["llvm-objdump-19", "--macho", "--arch=x86_64", option, path]
    return [line.split() for line in subprocess.check_output(command, text=True).splitlines()]


def word(address):
    return ctypes.c_uint64.from_address(start + address - base)


@CFUNCTYPE(c_int, c_size_t, POINTER(c_size_t))
def dladdr(address, found):
    found[1] = start
    return 0 <= address - start < len(memory)


@CFUNCTYPE(c_size_t, POINTER(c_size_t))
def find_thread_local(descriptor):
    """With one thread, the initial values serve as its variables."""
    (template,) = [words[3] for words in listed("--section-headers") if "__thread_data" in words]
    return start + int(template, 16) - base + descriptor[2]


exports = {words[1]: start + int(words[0], 16) - base for words in listed("--exports-trie") if words[1:]
           and words[0].startswith("0x")}
own = {"_dladdr": dladdr, "__tlv_bootstrap": find_thread_local, "dyld_stub_binder": 0, **exports}


def address_of(name):
    return ctypes.cast(own[name] if name in own else libc[name[1:]], c_void_p).value or 0


def fixups(option):
    return [(word(int(words[2], 16)), words[3:]) for words in listed(option) if words[2:] and words[2][:2] == "0x"]


for each in segments:
    memory[each.address - base:each.address - base + each.file_size] = image.data[each.file_offset:][:each.file_size]
if image.fields(macho_rules.CHAINED_FIXUPS, 2):
    for place, (_, kind, target, *rest) in fixups("--dyld-info"):
        place.value = int(target, 16) + (start - base if kind == "rebase" else address_of(rest[1]))
else:
    for place, _ in fixups("--rebase"):
        place.value += start - base
    for place, words in fixups("--lazy-bind"):
        place.value = address_of(words[1])
    for place, words in fixups("--bind"):
        place.value = address_of(words[3]) + int(words[1])
for each in segments:
    assert libc.mprotect(c_void_p(start + each.address - base), c_size_t(each.size), each.protection) == 0

arguments = (c_char_p * len(sys.argv))(*[each.encode() for each in sys.argv[1:]])
libc.exit(CFUNCTYPE(c_int, c_int, POINTER(c_char_p))(exports["_main"])(len(sys.argv) - 1, arguments))
