"""One guest with Soft-RoCE devices, for all the tests of this folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

SECONDS_PER_SCRIPT = 600
SECONDS_IN_ALL = 7200


@pytest.fixture(scope="module")
def guest(rig, build):
    """Runs a bash script in the guest, and returns a CompletedProcess."""
    if os.geteuid() != 0:
        pytest.skip("the verbs-vm rig needs root")
    if not (build / "transport/btl/openib/verbs.lo").exists():
        pytest.skip("Halyard was built without rdma-core")

    with tempfile.TemporaryDirectory(dir=build, prefix="guest-") as name, ThreadPoolExecutor(1) as pool:
        folder = Path(name)
        server = shutil.copy(Path(__file__).parent / "serve", folder)
        machine = pool.submit(rig, "verbs-vm", "bash", server, folder, SECONDS_PER_SCRIPT, timeout=None,
                              env={"VERBS_VM_TIMEOUT": str(SECONDS_IN_ALL)})
        numbers = itertools.count()

        def run_script(script):
            files = folder / str(next(numbers))
            files.write_text(script)
            files.rename(files.with_suffix(".sh"))
            status = files.with_suffix(".status")
            while not (status.exists() and status.read_text()):
                assert not machine.done(), f"the guest has stopped:\n{machine.result().stderr}"
                time.sleep(0.05)
            return subprocess.CompletedProcess(script, int(status.read_text()), files.with_suffix(".out").read_text(),
                                               files.with_suffix(".err").read_text())

        yield run_script
        (folder / "stop").touch()
