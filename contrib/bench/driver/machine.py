"""The surroundings of a measurement: two cores, no network, and a limit on time."""

import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import BenchError

ISOLATED = "HALYARD_BENCH_ISOLATED"
GRACE_SECONDS = 3


def isolate_network() -> None:
    """Starts this command again in a network namespace that has only loopback, unless it is there already."""
    if ISOLATED in os.environ:
        return
    unshare = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    with_loopback = ["sh", "-c", 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', "sh"]
    os.execvpe("unshare", [*unshare, *with_loopback, sys.executable, *sys.argv], os.environ | {ISOLATED: "1"})


def take_two_cores(wanted: list[int] | None) -> tuple[int, int]:
    """Confines this process and its children to two CPUs of different cores: by default, the first such."""
    allowed = sorted(os.sched_getaffinity(0))
    cores: dict[str, int] = {}
    for cpu in wanted or allowed:
        if cpu not in allowed:
            raise BenchError(f"CPU {cpu} is not among those allowed, {allowed}")
        cores.setdefault(Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text(), cpu)
    if len(cores) < 2:
        raise BenchError(f"two cores are needed, and CPUs {wanted or allowed} are all on one")
    first, second, *_ = cores.values()
    os.sched_setaffinity(0, (first, second))
    return first, second


@dataclass(frozen=True)
class Outcome:
    stdout: str
    stderr: str
    seconds: float
    # None if the command succeeded.
    failure: str | None


def run_watched(command: list[str], environment: dict[str, str], patience: float) -> Outcome:
    """Runs a command, and ends it once it has printed nothing for `patience` seconds."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(command, env=os.environ | environment, stdin=subprocess.DEVNULL, stdout=stdout,
                                   stderr=stderr, start_new_session=True)
        try:
            printed = 0
            while not (ended := _ends_within(process.pid, patience)) and stdout.tell() > printed:
                printed = stdout.tell()
            seconds = time.perf_counter() - start
        finally:
            _end_group(process.pid)
            status = process.wait()
        failure = f"timed out after {seconds:.0f} s" if not ended else f"exit status {status}" if status else None
        stdout.seek(0)
        stderr.seek(0)
        return Outcome(stdout.read().decode(errors="replace"), stderr.read().decode(errors="replace"), seconds, failure)


def _ends_within(pid: int, seconds: float) -> bool:
    """Popen.wait with a time-out polls, which is too coarse to time a start-up. This also leaves the id reserved."""
    descriptor = os.pidfd_open(pid)
    try:
        return bool(select.select([descriptor], [], [], seconds)[0])
    finally:
        os.close(descriptor)


def _end_group(leader: int) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.killpg(leader, number)
        _ends_within(leader, GRACE_SECONDS)
