"""The real inputs, taken out of Debian's packages. Nothing is installed."""
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("ALVIS_BUILD", ROOT / "build"))
ALVIS = BUILD / "bin/alvis"
FOLDER = Path(os.environ.get("ALVIS_INPUTS", BUILD / "inputs"))
BPFTOOL = "/usr/sbin/bpftool"
PACKAGES = ["libc6", "libc6-dbg", "python3.11-dbg", "libstdc++6-12-dbg", "openjdk-17-dbg", "liblua5.4-0", "liblua5.4-0-dbg"]


def output_of(*command: object, folder: Path | None = None) -> str:
    return subprocess.run([str(word) for word in command], cwd=folder, check=True, capture_output=True, text=True,
                          errors="replace").stdout


@dataclass(frozen=True)
class Inputs:
    vmlinux: Path
    module: Path
    glibc: Path
    python: Path
    libstdcxx: Path
    libstdcxx_archive: Path
    libjvm: Path
    lua: Path
    debug_folder: Path


def unpacked() -> Path:
    root = FOLDER / "root"
    if not root.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        kernel = output_of("apt-cache", "depends", "linux-image-cloud-amd64-dbg").split("Depends:")[1].split()[0]
        output_of("apt-get", "download", kernel, *PACKAGES, folder=FOLDER)
        for package in FOLDER.glob("*.deb"):
            output_of("dpkg-deb", "-x", package, FOLDER / "partial")
            package.unlink()
        (FOLDER / "partial").rename(root)
    return root


def fetch() -> Inputs:
    root = unpacked()
    debug = root / "usr/lib/debug"
    libraries = root / "usr/lib/x86_64-linux-gnu"

    def debug_file_of(binary: Path) -> Path:
        digits = output_of("readelf", "-n", binary).split("Build ID: ")[1].split()[0]
        return debug / ".build-id" / digits[:2] / f"{digits[2:]}.debug"

    return Inputs(
        vmlinux=next(debug.glob("boot/vmlinux-*")),
        module=next(debug.rglob("xfs.ko")),
        glibc=debug_file_of(root / "lib/x86_64-linux-gnu/libc.so.6"),
        python=root / "usr/bin/python3.11d",
        libstdcxx=next(libraries.glob("debug/libstdc++.so.6.0.*[0-9]")),
        libstdcxx_archive=libraries / "debug/libstdc++.a",
        # The server JVM's is by far the largest debug file.
        libjvm=max(debug.rglob("*.debug"), key=lambda file: file.stat().st_size),
        lua=debug_file_of(libraries / "liblua5.4.so.0"),
        debug_folder=debug)
