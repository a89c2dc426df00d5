import contextlib
import os
import subprocess
import sys
import time

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "inside(rig, *arguments): run the test on the first host of a rig of its own")


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    marker = pyfuncitem.get_closest_marker("inside")
    if marker is None or "RIG_DIR" in os.environ:
        return None
    # All of a rig's hosts see /run/rig, and so the test's scratch folder.
    result = pyfuncitem.funcargs["rig"](*marker.args, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider",
                                        "--basetemp=/run/rig/pytest", f"{pyfuncitem.path}::{pyfuncitem.name}",
                                        env=marker.kwargs)
    assert result.returncode == 0 and "1 passed" in result.stdout, result.stdout[-8000:] + result.stderr[-2000:]
    return True


@pytest.fixture(scope="session")
def probe(build):
    return build / "tests/launcher/modex_probe"


@pytest.fixture
def start(prefix):
    """Starts mpirun with pipes on its output, and kills it when the test ends."""
    started = []

    def start_mpirun(*arguments, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([prefix / "bin/mpirun", *map(str, arguments)], **{**streams, **options}))
        return started[-1]

    yield start_mpirun
    for process in started:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def eventually():
    """Waits for a condition. The limit is only there to turn a hang into a failure."""

    def wait_for(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait_for


@pytest.fixture(scope="session")
def state_of():
    """A process's state letter, with 'Z' also for one that is gone."""

    def read_state(process_id):
        try:
            with open(f"/proc/{process_id}/stat") as status:
                return status.read().rpartition(")")[2].split()[0]
        except (FileNotFoundError, ProcessLookupError):
            return "Z"

    return read_state


@pytest.fixture(scope="session")
def processes(run, state_of):
    """Inside a rig: the ids of the living processes with one of some names, on a host or on all."""

    def find(*names, host=None):
        numbers = run("ip", "netns", "pids", host).stdout.split() if host else filter(str.isdigit, os.listdir("/proc"))
        found = []
        for number in numbers:
            with contextlib.suppress(FileNotFoundError, ProcessLookupError), open(f"/proc/{number}/comm") as name:
                if name.read().strip() in names and state_of(number) != "Z":
                    found.append(int(number))
        return found

    return find


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if "RIG_DIR" in os.environ:
        monkeypatch.setenv("OMPI_MCA_mca_base_env_list", "LSAN_OPTIONS")
