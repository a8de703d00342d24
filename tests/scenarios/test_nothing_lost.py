"""Whatever happens to `embed`, the binary is the old one or the new one, and still an ordinary binary."""
import os
import resource
import signal
import stat
import struct
import subprocess
import tempfile

import pytest

from harness import ALVIS, LOADER

PROGRAM = """#include <stdlib.h>
struct point { int x, y; } origin = {41, 42};
const char ballast[8 << 20] = {1};
int main(int count, char **words) { if (count > 1) abort(); return ballast[count]; }
"""
NOBODY = 65534
# Root may write anywhere and give files away, unless it gives that up.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override,-chown", f"--groups={NOBODY}"] * (os.geteuid() == 0)


@pytest.fixture
def old(work):
    work.build("gcc", PROGRAM, *LOADER, "-u", "alvis_open_address")
    return (work / "app").read_bytes()


def test_a_full_disk_leaves_the_old_binary_and_no_litter(work, old):
    before = sorted(os.listdir(work.folder))
    result = work.attempt(ALVIS, "embed", "app", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert result.returncode == 1 and "app: cannot write it" in result.stderr
    assert (work / "app").read_bytes() == old and sorted(os.listdir(work.folder)) == before
    assert "No space left" in work.refusal("convert", "app", "-o", "/dev/full")
    with open("/dev/full", "w") as full:
        for command in (["dump", "app"], ["cc", "--print-loader", "gcc"]):
            assert subprocess.run([ALVIS, *command], cwd=work.folder, stdout=full, stderr=subprocess.DEVNULL).returncode == 1


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_kill_in_mid_write_leaves_a_whole_binary(work, old, number):
    work.alvis("embed", "app", "-o", "new")
    before = set(os.listdir(work.folder))
    with subprocess.Popen([ALVIS, "embed", "app"], cwd=work.folder) as embed:
        while embed.poll() is None and set(os.listdir(work.folder)) == before:
            pass
        embed.send_signal(number)
    assert (work / "app").read_bytes() in (old, (work / "new").read_bytes())
    assert number == signal.SIGKILL or set(os.listdir(work.folder)) == before


def test_embeds_at_once_leave_one_whole_result(work, old):
    work.alvis("embed", "app", "-o", "new")
    embeds = [subprocess.Popen([ALVIS, "embed", "app"], cwd=work.folder) for _ in range(6)]
    assert [each.wait() for each in embeds] == [0] * 6
    assert (work / "app").read_bytes() == (work / "new").read_bytes()
    assert not list(work.folder.glob(".alvis*"))


def test_a_read_only_folder_is_an_error_and_changes_nothing(work, old):
    work.folder.chmod(0o555)
    result = work.attempt(*UNPRIVILEGED, ALVIS, "embed", "app")
    work.folder.chmod(0o755)
    assert result.returncode == 1 and "Permission denied" in result.stderr and (work / "app").read_bytes() == old


def test_links_are_followed_and_mode_owner_and_attributes_are_kept(work, old):
    owner = NOBODY if os.geteuid() == 0 else os.geteuid()
    os.chown(work / "app", owner, -1)
    os.chmod(work / "app", 0o4750)
    os.setxattr(work / "app", "user.note", b"kept")
    (work / "bin").mkdir()
    (work / "bin/link").symlink_to("../app")
    work.alvis("embed", "bin/link")
    about = (work / "app").stat()
    assert (work / "bin/link").is_symlink() and work.alvis("check", "app")
    assert (stat.S_IMODE(about.st_mode), about.st_uid, os.getxattr(work / "app", "user.note")) == (0o4750, owner, b"kept")
    (work / "private.alvis").touch(0o600)
    work.alvis("convert", "app", "-o", "private.alvis")
    assert stat.S_IMODE((work / "private.alvis").stat().st_mode) == 0o600


def test_an_ordinary_user_keeps_the_group_and_the_attributes_of_a_read_only_file(work, old):
    group = NOBODY if os.geteuid() == 0 else os.getegid()
    os.setxattr(work / "app", "user.note", b"kept")
    os.chown(work / "app", NOBODY if os.geteuid() == 0 else -1, group)
    os.chmod(work / "app", 0o555)
    work.run(*UNPRIVILEGED, ALVIS, "embed", "app")
    about = (work / "app").stat()
    assert (stat.S_IMODE(about.st_mode), about.st_gid, os.getxattr(work / "app", "user.note")) == (0o555, group, b"kept")


def test_the_folders_default_access_list_opens_the_file_to_no_one(work, old):
    owner, named_user, group, mask, others = 0x01, 0x02, 0x04, 0x10, 0x20
    entries = b"".join(struct.pack("<HHI", kind, 7, NOBODY) for kind in (owner, named_user, group, mask, others))
    os.setxattr(work.folder, "system.posix_acl_default", struct.pack("<I", 2) + entries)
    work.alvis("embed", "app")
    assert "system.posix_acl_access" not in os.listxattr(work / "app")


def test_standard_output_is_written_to_even_if_it_is_a_file(work, old):
    work.alvis("convert", "app", "-o", "app.alvis")
    with tempfile.TemporaryFile(dir=work.folder) as output:
        subprocess.run([ALVIS, "convert", work / "app", "-o", "/dev/stdout"], stdout=output, check=True)
        assert output.read() == (work / "app.alvis").read_bytes()


def test_an_output_that_cannot_be_is_named_with_the_cause(work, old):
    (work / "loop").symlink_to("loop")
    assert "loop: cannot write it: Too many levels" in work.refusal("embed", "app", "-o", "loop")
    assert "No such file" in work.refusal("embed", "app", "-o", "absent/app")


@pytest.mark.parametrize("name", ["[a,b]", "++", "--", "\1", "with space", "größe-世界", "-dash", "-fprune", "x" * 255, "a{b}%s", "caf\udce9"])
def test_any_path_works(work, old, name):
    os.rename(work / "app", work / name)
    work.alvis("embed", "--strip", "--", name)
    work.run(f"./{name}")
    assert "struct point" in work.alvis("dump", "--", name, "point")
    work.alvis("convert", "-o", "once.alvis", "--", name)
    work.alvis("convert", "once.alvis", "-o", "twice.alvis", "--", name)
    work.alvis("diff", "once.alvis", "--", name)


def test_gdb_and_core_dumps_work_on_an_embedded_binary(work, old):
    work.alvis("embed", "app")
    gdb = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off"]
    assert "{x = 41, y = 42}" in work.run(*gdb, "-ex", "run crash", "-ex", "print origin", "-ex", "generate-core-file core", "app")
    trace = work.run(*gdb, "-ex", "backtrace", "-ex", "print origin", "app", "core")
    assert "in main (count=2" in trace and "y = 42" in trace
    build_id = work.run("readelf", "-n", "app").split("Build ID: ")[1].split()[0]
    assert build_id in work.run("eu-unstrip", "-n", "--core=core")


def test_a_running_program_can_be_embedded(work):
    work.build("gcc", "#include <stdio.h>\nint main(void) { return getchar() != '!'; }")
    with subprocess.Popen(["./app"], cwd=work.folder, stdin=subprocess.PIPE) as running:
        work.alvis("embed", "app")
        running.communicate(b"!")
    assert running.returncode == 0
