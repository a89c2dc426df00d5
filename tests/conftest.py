"""Fixtures shared by all tests. `make check` says where the build and its staged installation are."""

import os
import subprocess
from pathlib import Path

import pytest

os.environ["LSAN_OPTIONS"] = f"suppressions='{Path(__file__).parent}/launcher/pmix.lsan':print_suppressions=0"


@pytest.fixture(scope="session")
def build():
    return Path(os.environ["HALYARD_BUILD"])


@pytest.fixture(scope="session")
def prefix():
    return Path(os.environ["HALYARD_PREFIX"])


@pytest.fixture(scope="session", autouse=True)
def no_personal_settings(tmp_path_factory):
    """Keeps the developer's own parameters out of the tests."""
    for name in [name for name in os.environ if name.startswith(("OMPI_", "PMIX_", "OMP_"))]:
        del os.environ[name]
    os.environ["HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def run():
    """Runs a command to its end and returns the CompletedProcess. `env` adds to the environment."""

    def run_command(*command, env=None, timeout=120, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("text", True)
        return subprocess.run([str(word) for word in command], env={**os.environ, **(env or {})}, timeout=timeout,
                              capture_output=True, **options)

    return run_command


@pytest.fixture(scope="session")
def mpirun(run, prefix):
    return lambda *arguments, **options: run(prefix / "bin/mpirun", *arguments, **options)


@pytest.fixture(scope="session")
def mpi_suite(mpirun, build):
    """Runs the GoogleTest program tests/mpi/NAME_tests on some ranks, with parameters, and expects it to pass."""

    def run_suite(name, ranks, parameters=None, only="*"):
        settings = [word for item in (parameters or {}).items() for word in ("--mca", *item)]
        result = mpirun("-n", ranks, *settings, build / f"tests/mpi/{name}_tests", f"--gtest_filter={only}",
                        timeout=600)
        assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-6000:]
        assert "[  PASSED  ]" in result.stdout and "[  PASSED  ] 0 tests" not in result.stdout

    return run_suite


def pytest_unconfigure(config):
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, failed, broken, skipped = (len(stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped"))
    print(f"{passed} passed, {failed + broken} failed, {skipped} skipped")
