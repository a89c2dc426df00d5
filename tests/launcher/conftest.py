import subprocess
import time

import pytest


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


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
