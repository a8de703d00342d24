"""The toolchains of each object format, and the nearest thing to running what they make."""
import fcntl
import functools
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import macho_rules
import pe_rules
from harness import BUILD, INCLUDE, PROGRAMS, ROOT

CROSS = BUILD / "cross"
WINDOWS_FFI = BUILD / "windows-libffi/Library"  # from `./run windows-libffi`
LLVM = "/usr/lib/llvm-19/bin"
WINE = {**os.environ, "WINEPREFIX": str(CROSS / "wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}


def alone(name):
    """A lock, since several test processes share the cross builds."""
    CROSS.mkdir(exist_ok=True)
    lock = open(CROSS / f"{name}.lock", "w")
    fcntl.flock(lock, fcntl.LOCK_EX)
    return lock


@functools.cache
def cross_build(name, *options):
    with alone(name):
        for command in (["cmake", "-S", ROOT, "-B", CROSS / name, "-G", "Ninja", "-DALVIS_CONVERTER=OFF", *options],
                        ["cmake", "--build", CROSS / name]):
            result = subprocess.run(command, capture_output=True, text=True, timeout=600)
            assert result.returncode == 0, "\n".join(
                line for line in (result.stdout + result.stderr).splitlines() if not line.startswith("["))
    return CROSS / name


@functools.cache
def prepare_wine():
    with alone("wine"):
        if not (CROSS / "wine/system.reg").exists():
            for command in (["wineboot", "-i"], ["wineserver", "-w"]):
                subprocess.run(command, env=WINE, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


@dataclass
class Platform:
    name: str
    cpu: str
    cc: list
    link: list
    can_run: bool = True
    nm_flags = ()

    def build(self, work, sources, *flags, output="app.bin", link=(), loader=False):
        """Compiles and links apart, as a build system does. `sources` is a text, a path, or a dict of texts."""
        if isinstance(sources, Path):
            names = [sources]
        else:
            texts = {f"{output}.c": sources} if isinstance(sources, str) else sources
            names = [Path(work.write(name, text)) for name, text in texts.items()]
        objects = [f"{name.name}.o" for name in names]
        for name, each in zip(names, objects):
            work.run(*self.cc, "-g", *INCLUDE, *flags, "-c", name, "-o", each)
        library = [self.loader() / "lib/libalvis.a"] if loader else []
        work.run(*self.cc, *objects, *library, *self.link, *link, "-o", output)
        return output

    def addresses(self, work, binary):
        """The linker's view, relative to the module."""
        base, prefix = self.base(work / binary), self.prefix
        return {name.removeprefix(prefix): address - base
                for name, address in work.addresses(binary, *self.nm_flags, nm="llvm-nm-19").items()}


class Elf(Platform):
    prefix, shared, drop_unused = "", ["-shared"], ["-Wl,--gc-sections"]
    strips = [["strip"]]

    def loader(self):
        return BUILD

    def base(self, path):
        return 0

    def check(self, work, binary):
        assert work.attempt("readelf", "-a", binary).stderr == ""

    def run(self, work, binary, *arguments):
        return work.run(f"./{binary}", *arguments)


class Pe(Platform):
    shared, drop_unused = ["-shared"], ["-Wl,--gc-sections"]
    nm_flags = ["-a"]  # llvm-nm takes the first static function of gcc's for a section

    @property
    def prefix(self):
        return "_" if self.cpu == "i686" else ""

    @property
    def strips(self):
        return [[f"{self.cpu}-w64-mingw32-strip"], ["llvm-strip-19"]]

    def loader(self):
        tools = f"{self.cpu}-w64-mingw32"
        ffi = [f"-DALVIS_FFI_INCLUDE_DIR={WINDOWS_FFI}/include", f"-DALVIS_FFI_LIBRARY={WINDOWS_FFI}/lib/ffi.lib"]
        return cross_build(tools, "-DCMAKE_SYSTEM_NAME=Windows", f"-DCMAKE_C_COMPILER={tools}-gcc",
                           f"-DCMAKE_CXX_COMPILER={tools}-g++",
                           *(ffi if self.cpu == "x86_64" and WINDOWS_FFI.exists() else ["-UALVIS_FFI_*"]))

    def base(self, path):
        return pe_rules.Image(path.read_bytes()).base

    def check(self, work, binary):
        pe_rules.Image((work / binary).read_bytes()).check()
        work.run("llvm-readobj-19", "--sections", "--symbols", "--coff-debug-directory", "--coff-imports", binary)

    def run(self, work, binary, *arguments):
        prepare_wine()
        # Wine's services outlive the program, and would hold a pipe open.
        with open(work / "wine.out", "w") as out:
            subprocess.run(["wineserver", "-p10"], env=WINE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            result = subprocess.run(["wine", f"./{binary}", *arguments], cwd=work.folder, env=WINE, stdout=out,
                                    stderr=subprocess.DEVNULL, timeout=300)
        assert result.returncode == 0, (work / "wine.out").read_text()
        return (work / "wine.out").read_text()


class MachO(Platform):
    prefix, shared, drop_unused = "_", ["-dynamiclib"], ["-Wl,-dead_strip"]
    strips = [["llvm-strip-19"]]

    def loader(self):
        flags, link = " ".join(map(str, self.cc[1:])), " ".join(self.link)
        linux = {"arm64": "/usr/aarch64-linux-gnu/include/c++/12/aarch64-linux-gnu",
                 "x86_64": "/usr/include/x86_64-linux-gnu/c++/12"}[self.cpu]
        cxx_flags = f"{flags} -nostdinc++ -isystem /usr/include/c++/12 -isystem {linux}"
        return cross_build(f"{self.cpu}-macos", "-DCMAKE_SYSTEM_NAME=Darwin", "-DCMAKE_C_COMPILER=clang-19",
                           "-DCMAKE_CXX_COMPILER=clang-19", f"-DCMAKE_C_FLAGS={flags}",
                           f"-DCMAKE_CXX_FLAGS={cxx_flags}",
                           f"-DCMAKE_EXE_LINKER_FLAGS={link}", f"-DCMAKE_SHARED_LINKER_FLAGS={link}",
                           f"-DCMAKE_INSTALL_NAME_TOOL={LLVM}/llvm-install-name-tool")

    def base(self, path):
        return macho_rules.Image(path.read_bytes()).segment("__TEXT").address

    def check(self, work, binary):
        macho_rules.check((work / binary).read_bytes())
        assert work.attempt("llvm-objdump-19", "--macho", "--arch=all", "--private-headers", "--syms", "--bind",
                            "--indirect-symbols", "--exports-trie", "--dyld-info", binary).stderr == ""

    def run(self, work, binary, *arguments):
        return work.run(sys.executable, Path(__file__).with_name("run_macho.py"), binary, *arguments)


def mac(name, cpu, version, libc_headers, **more):
    """Apple's SDK is not free to install, so the C library's headers are Linux's, as is the library that runs."""
    headers = [word for folder in libc_headers for word in ("-idirafter", folder)]
    # With Linux's uint64_t, Apple's arm_neon.h makes clang hang.
    return MachO(name, cpu, ["clang-19", f"--target={cpu}-apple-macos{version}", "-isysroot", PROGRAMS / "macos",
                             *headers, "-U__nonnull", "-D_GNU_SOURCE", "-U__ARM_NEON", "-U__ARM_NEON__",
                             "-fno-stack-protector"],
                 [f"-B{LLVM}", "-fuse-ld=lld", "-Wl,-undefined,dynamic_lookup"], **more)


def clang_for_windows(name, cpu, **more):
    return Pe(name, cpu, ["clang-19", f"--target={cpu}-w64-mingw32"],
              [f"-B{LLVM}", "-fuse-ld=lld", f"-L/usr/lib/gcc/{cpu}-w64-mingw32/12-win32"], **more)


ELF = Elf("elf", "x86_64", ["gcc", "-fPIC"], [])
MINGW = Pe("mingw", "x86_64", ["x86_64-w64-mingw32-gcc"], [])
MINGW_32 = Pe("mingw32", "i686", ["i686-w64-mingw32-gcc"], [], can_run=False)
PE_LLD = clang_for_windows("pe-lld", "x86_64")
PE_LLD_32 = clang_for_windows("pe-lld32", "i686", can_run=False)
# From macOS 13 on, lld writes chained fixups; from 15 on, clang writes DWARF 5.
MAC_X86 = mac("mac-x86", "x86_64", 11, ["/usr/include/x86_64-linux-gnu", "/usr/include"])
MAC_X86_NEW = mac("mac-x86-new", "x86_64", 15, ["/usr/include/x86_64-linux-gnu", "/usr/include"])
MAC_X86_NEW.loader = MAC_X86.loader
MAC_ARM = mac("mac-arm", "arm64", 13, ["/usr/aarch64-linux-gnu/include"], can_run=False)

WINDOWS = [MINGW, MINGW_32, PE_LLD, PE_LLD_32]
MACOS = [MAC_X86, MAC_X86_NEW, MAC_ARM]


def name_of(value):
    return getattr(value, "name", None)
