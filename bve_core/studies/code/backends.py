"""The command lines that start the harness: under bubblewrap, in a container, or bare."""

import os
import secrets
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bve_core.inputs.files import MEGABYTE

IMAGE = "docker.io/library/python:3.11-slim"
_HARNESS = Path(__file__).with_name("harness.py")
_SYSTEM_LIBRARIES = ("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64", "/usr/share/zoneinfo")
# Ids that Linux distributions leave unassigned, and that a rootless container still maps.
_SPARE_USERS = range(60600, 61100)


@dataclass(frozen=True)
class Limits:
    """What one test, or one run of the agent's tool, may use.

    `memory_mb` is for each process. The kernel is shared, and its own memory is not bounded.
    """

    cpu_seconds: int = 2
    wall_seconds: float = 15
    memory_mb: int = 512
    processes: int = 8
    files_mb: int = 16

    def rlimits(self, *, processes: bool, memory: bool = True) -> dict[str, int]:
        chosen = {
            "RLIMIT_CPU": self.cpu_seconds,
            "RLIMIT_FSIZE": self.files_mb * MEGABYTE,
            "RLIMIT_NOFILE": 32,
            "RLIMIT_CORE": 0,
        }
        if memory:
            chosen["RLIMIT_AS"] = self.memory_mb * MEGABYTE
        if processes:
            chosen["RLIMIT_NPROC"] = self.processes
        return chosen


@dataclass(frozen=True)
class Launch:
    """How to start the harness once."""

    command: list[str]
    rlimits: dict[str, int]
    environment: dict[str, str] | None
    """None inherits ours, which a container client needs to find its engine and does not pass on."""
    user: int | None = None
    stop: list[str] | None = None


@dataclass(frozen=True)
class Backend:
    name: str
    launch: Callable[[Limits], Launch]
    isolated: bool = True


def installed() -> Iterator[Backend]:
    """The sandboxes on the PATH, best first. Being there does not mean that one works."""
    if program := shutil.which("bwrap"):
        yield Backend("bubblewrap", partial(_bubblewrap, program, _usage(program)))
    for name in ("docker", "podman"):
        if program := shutil.which(name):
            yield Backend(name, partial(_container, program))


def _usage(program: str) -> str:
    try:
        return subprocess.run([program, "--help"], capture_output=True, text=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _python(executable: str) -> list[str]:
    return [executable, "-S", "-B", "-P", "-u", "-X", "utf8", "-c", _HARNESS.read_text(encoding="utf-8")]


def _interpreter() -> str:
    """The real interpreter behind a virtual environment, whose own folder stays out of sight."""
    return str(Path(getattr(sys, "_base_executable", sys.executable)).resolve())


def _python_mounts() -> list[str]:
    """Libraries only, never a whole prefix: that can be the user's home."""
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    folders = [*_SYSTEM_LIBRARIES, str(standard.parent), str(Path(sys.base_prefix, "lib").resolve())]
    mounts = []
    for path in dict.fromkeys([*folders, "/etc/ld.so.cache", _interpreter()]):
        # Folders that bubblewrap makes on its own can be closed to the unprivileged user.
        for parent in reversed(Path(path).parents[:-1]):
            mounts += ["--dir", str(parent)]
        mounts += ["--ro-bind-try", path, path]
    if (packages := standard / "site-packages").is_dir() and not packages.is_symlink():
        mounts += ["--tmpfs", str(packages), "--remount-ro", str(packages)]
    return mounts


def _bubblewrap(program: str, usage: str, limits: Limits) -> Launch:
    command = [program, "--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL"]
    command += ["--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"]
    command += ["--hostname", "sandbox"]
    user = None
    if os.getuid() == 0:
        # A user namespace would map only root, whom no process limit binds. The supervisor keeps
        # just enough power to run the code as someone else.
        user = secrets.choice(_SPARE_USERS)
        command += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_KILL"]
    else:
        command += ["--unshare-user", *["--disable-userns"] * ("--disable-userns" in usage)]
    if "--size" in usage:
        command += ["--perms", "1777", "--size", str(limits.files_mb * MEGABYTE), "--tmpfs", "/tmp"]
    else:
        command += ["--dir", "/tmp"]  # Read-only, since an old bubblewrap cannot bound it.
    command += [*_python_mounts(), "--dev", "/dev", "--remount-ro", "/dev", "--remount-ro", "/"]
    command += ["--chdir", "/tmp", "--", *_python(_interpreter())]
    return Launch(command, limits.rlimits(processes=True), {"PYTHONHASHSEED": "0"}, user)


def _container(program: str, limits: Limits) -> Launch:
    name = f"bve-{secrets.token_hex(8)}"
    memory = (limits.memory_mb + 128) * MEGABYTE
    command = [program, "run", "--rm", "--interactive", "--pull=never", f"--name={name}"]
    command += ["--network=none", "--ipc=none", "--read-only", "--log-driver=none", "--user=65534:65534"]
    command += ["--cap-drop=ALL", "--security-opt=no-new-privileges", f"--pids-limit={limits.processes + 1}"]
    command += [f"--memory={memory}", f"--memory-swap={memory}", "--env=PYTHONHASHSEED=0"]
    command += [f"--tmpfs=/tmp:size={limits.files_mb * MEGABYTE},mode=1777", "--workdir=/tmp"]
    if Path(program).stem == "podman":
        command += ["--read-only-tmpfs=false", "--http-proxy=false"]
    command += [IMAGE, *_python("python3")]
    # The engine counts processes; an rlimit would count those of every container with this user.
    return Launch(command, limits.rlimits(processes=False), None, stop=[program, "kill", name])


def _bare(limits: Limits) -> Launch:
    rlimits = limits.rlimits(processes=False, memory=sys.platform == "linux")
    return Launch(_python(_interpreter()), rlimits, {"PYTHONHASHSEED": "0"})


NO_SANDBOX = Backend("none", _bare, isolated=False)
