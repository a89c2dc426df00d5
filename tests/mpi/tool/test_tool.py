"""MPI_T."""

import re

import pytest


@pytest.fixture
def lifetime(build):
    return build / "tests/mpi/tool/lifetime"


@pytest.mark.parametrize("ranks", [1, 3])
def test_tool_interface(mpi_suite, ranks):
    mpi_suite("tool", ranks)


def test_tool_interface_with_threads(mpi_suite, monkeypatch):
    monkeypatch.setenv("HALYARD_TEST_THREADS", "1")
    mpi_suite("tool", 2)


def test_every_parameter_of_the_library_is_a_variable(mpirun, run, prefix, lifetime):
    result = mpirun("-n", 2, lifetime, "self,sm")
    assert result.returncode == 0, result.stderr
    listing = run(prefix / "bin/halyard_info", "--parsable", "--param", "btl,coll,mpi,pml", "all").stdout
    parameters = set(re.findall(r":param:(\w+):value:", listing))
    assert len(parameters) > 30 and parameters <= set(result.stdout.split())


def test_a_write_before_init_beats_the_command_line(mpirun, lifetime):
    result = mpirun("-n", 2, "--mca", "btl", "self,sm", lifetime, "self")
    assert result.returncode != 0 and "the btl parameter is 'self'" in result.stderr


def test_a_bad_setting_keeps_the_interface_from_starting(run, lifetime):
    assert "gave 1001" in run(lifetime, "self", env={"OMPI_MCA_pml_credit_window": "wide"}).stderr
