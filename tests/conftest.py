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
    os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))  # The rigs keep their downloads there.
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
def rig(run, build):
    """Runs a script of tests/rigs, as in rig("cluster", 3, "ssh", "n2", "hostname")."""

    def run_rig(name, *arguments, **options):
        if os.geteuid() != 0:
            pytest.skip(f"the {name} rig needs root")
        # A rig's hosts have a /tmp each, and share only the part that it is started from.
        options.setdefault("cwd", build)
        return run(Path(__file__).parent / "rigs" / name, *arguments, **options)

    return run_rig


@pytest.fixture(scope="session")
def mpi_suite(mpirun, rig, build, prefix):
    """Runs the GoogleTest program tests/mpi/NAME_tests on some ranks, with parameters, and expects it to pass. With
    `hosts`, the ranks are dealt out to that many hosts of a cluster."""

    def run_suite(name, ranks, parameters=None, only="*", hosts=None):
        settings = [word for item in (parameters or {}).items() for word in ("--mca", *item)]
        arguments = ["-n", ranks, *settings, build / f"tests/mpi/{name}_tests", f"--gtest_filter={only}"]
        if hosts is None:
            result = mpirun(*arguments, timeout=600)
        else:
            slots = ",".join(f"n{host + 1}:{ranks}" for host in range(hosts))
            exported = [key for key in os.environ if key.startswith(("HALYARD_TEST_", "LSAN_"))]
            result = rig("cluster", hosts, prefix / "bin/mpirun", "--host", slots, "--map-by", "node", "--bind-to",
                         "none", *(word for key in exported for word in ("-x", key)), *arguments, timeout=600)
        assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-6000:]
        assert "[  PASSED  ]" in result.stdout and "[  PASSED  ] 0 tests" not in result.stdout

    return run_suite


def pytest_unconfigure(config):
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, failed, broken, skipped = (len(stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped"))
    print(f"{passed} passed, {failed + broken} failed, {skipped} skipped")
