"""Groups, communicators, topologies, attributes, info and errors."""

import pytest


@pytest.mark.parametrize("ranks", [1, 2, 3, 5, 8])
def test_communicators(mpi_suite, ranks):
    mpi_suite("comm", ranks)


@pytest.mark.parametrize("mistake, error_class, texts", [
    ("root", 8, ["MPI_Bcast: invalid root (MPI_ERR_ROOT): root is 7", "errors on solver are fatal"]),
    ("sizes", 15, ["MPI_Allreduce: message truncated (MPI_ERR_TRUNCATE)"]),
    ("no_communicator", 9, ["group is MPI_GROUP_NULL", "errors on MPI_COMM_SELF are fatal"]),
    ("before_init", 13, ["MPI_Info_get_nthkey: invalid argument (MPI_ERR_ARG): n is -11"]),
    ("after_finalize", 16, ["MPI_Barrier", "MPI_Finalize"]),
])
def test_fatal_errors(mpirun, build, mistake, error_class, texts):
    result = mpirun("-n", 2, build / "tests/mpi/comm/failing", mistake)
    assert result.returncode == error_class, result.stderr
    assert all(text in result.stderr for text in texts), result.stderr
