"""Runs the GoogleTest programs that need no launcher, one suite at a time."""

import os
import subprocess
from pathlib import Path

import pytest


def suites():
    for program in sorted(Path(os.environ["HALYARD_BUILD"]).glob("tests/unit/*_tests")):
        listing = subprocess.run([program, "--gtest_list_tests"], capture_output=True, text=True, check=True).stdout
        for name in [line.split()[0] for line in listing.splitlines() if line.split("  #")[0].endswith(".")]:
            yield pytest.param(program, name, id=f"{program.name}:{name.rstrip('.')}")


@pytest.mark.parametrize("program, suite", suites())
def test_unit(run, program, suite):
    result = run(program, f"--gtest_filter={suite}*", timeout=600)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-6000:]
