"""What a run sees within its namespaces, as bubblewrap's arguments."""

import os
import shutil
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from code_review_env.sandbox.common.access import tool_paths
from code_review_env.sandbox.common.checkout import Checkout
from code_review_env.sandbox.common.faults import SandboxError
from code_review_env.sandbox.common.interpreters import Interpreter
from code_review_env.sandbox.plain.venv import Places

USER = 1000
SPACE_BYTES = 512 << 20  # in each of the writable folders, which lie in memory
HEAD = "/sandbox/head"  # the checkout's tree, of which the run gets a copy
WRITABLE = ("/sandbox/work", "/tmp", "/dev/shm")
CURE = (
    "Install bubblewrap 0.8 or later, and allow user namespaces. Docker needs --security-opt for "
    "seccomp=unconfined, apparmor=unconfined and systempaths=unconfined. A Hugging Face Space "
    "can't allow them. Under root, code runs as nobody, who must be able to read Python and the "
    "dependencies: use umask 022."
)

_NOBODY = 65534
# Not all of /usr, since applications are often put in /usr/src or /usr/local.
_SYSTEM = """/bin /sbin /lib /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/include
/usr/share /etc/alternatives /etc/ld.so.cache /etc/protocols /etc/services /etc/ssl/certs
/etc/fonts"""
_OF_PYTHON = ("lib", "lib64", "include", "share/zoneinfo", "share/terminfo")
_ETC = {
    "passwd": f"root:x:0:0::/root:/bin/sh\nuser:x:{USER}:{USER}:user:/tmp:/bin/sh\n",
    "group": f"root:x:0:\nuser:x:{USER}:\n",
    "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    "host.conf": "multi on\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}


def places(checkout: Checkout) -> Places:
    """The same in every run."""
    top = Path("/sandbox")
    return Places(
        venv=top / "venv",
        tree=top / "work/repo",
        scratch=Path("/tmp"),
        bytecode=top / "bytecode",
        site=top / "site",
        dependencies=checkout.dependencies and top / "packages",
        probes="/sandbox/work/probes",
    )


def write_etc(venv: Path) -> None:
    (venv / "etc").mkdir()
    for name, text in _ETC.items():
        (venv / "etc" / name).write_text(text)


def command(checkout: Checkout, venv: Path, info: int, block: int) -> list[str]:
    """It writes its child's id to `info`. Under root, it then waits for a byte on `block`."""
    if not (program := shutil.which("bwrap")):
        raise SandboxError("This needs bubblewrap, which is missing.")
    seen = places(checkout)
    bound: dict[Path | str | None, Path | None] = {
        seen.venv: venv,
        HEAD: checkout.tree,
        seen.bytecode: checkout.bytecode,
        seen.site: checkout.site,
        seen.dependencies: checkout.dependencies,
        **({} if checkout.has_own_pytest else {path: path for path in tool_paths().values()}),
    }
    words: list[object] = [program, "--unshare-all", "--unshare-user", "--hostname", "sandbox"]
    words += ["--die-with-parent", "--as-pid-1", "--info-fd", info, "--cap-drop", "ALL"]
    if is_root():
        words += ["--userns-block-fd", block, "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    else:
        words += ["--uid", USER, "--gid", USER]
    words += ["--proc", "/proc", "--dev", "/dev"]
    for folder in WRITABLE:
        words += ["--perms", "1777", "--size", SPACE_BYTES, "--tmpfs", folder]
    words += _system(checkout.python)
    for target, source in bound.items():
        words += _bind(source, target) if source and target else ()
    for name in _ETC:
        words += ["--symlink", seen.venv / "etc" / name, f"/etc/{name}"]
    words += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"]
    return [*map(str, words)]


@cache
def is_root() -> bool:
    """Of a machine or container that has other users too."""
    ranges = Path("/proc/self/uid_map").read_text().split()
    return os.geteuid() == 0 and sum(map(int, ranges[2::3])) > _NOBODY


def map_users(pid: int) -> None:
    """The kernel's limit on processes doesn't bind root, so root's runs belong to nobody."""
    Path(f"/proc/{pid}/uid_map").write_text(f"0 0 1\n{USER} {_NOBODY} 1\n")
    Path(f"/proc/{pid}/gid_map").write_text(f"0 {os.getegid()} 1\n{USER} {_NOBODY} 1\n")


def _bind(source: Path, target: Path | str) -> list[object]:
    """With its parents, which bubblewrap would close to other users."""
    return ["--perms", "755", "--dir", Path(target).parent, "--ro-bind", source, target]


@cache
def _system(python: Interpreter) -> list[object]:
    words: list[object] = []
    shown: list[Path] = []
    own = [python.executable, python.stdlib, *(python.prefix / name for name in _OF_PYTHON)]
    for path in [*map(Path, _SYSTEM.split()), *sorted(own)]:
        if not path.exists() or any(map(path.is_relative_to, shown)):
            continue
        if path.is_symlink() and path.parent == Path("/"):
            words += ["--symlink", path.readlink(), path]
        else:
            words += _bind(path, path)
            shown.append(path)
    for folder in sorted(set(_packages_in(shown))):
        words += ["--size", 4096, "--tmpfs", folder]
    return words


def _packages_in(shown: list[Path]) -> Iterator[Path]:
    """Ours, and perhaps a later version of the repository."""
    ours = [Path(__file__).parents[2], *map(Path, sys.path)]
    for folder in shown:
        found = [*folder.glob("python*/*-packages"), *folder.glob("*-packages"), ours[0]]
        found += (path for path in ours if path.name.endswith("-packages"))
        yield from (
            p for p in found if p.is_relative_to(folder) and p.is_dir() and not p.is_symlink()
        )
