"""The MPI suites under mpirun, over ssh and TCP, with shared memory on the hosts that have two ranks."""


def test_suites(mpi_suite, suite):
    mpi_suite(suite.name, 5, only=suite.only, hosts=3)


def test_threads(mpi_suite, monkeypatch):
    monkeypatch.setenv("HALYARD_TEST_THREADS", "1")
    mpi_suite("p2p", 4, only="Threads.*:Send*:Completion.*", hosts=3)


def test_extremes(mpi_suite):
    mpi_suite("p2p", 2, only="Special.BothSides*:Special.AMessageOverTwo*:Special.AWaitingRank*", hosts=2)


def test_tool_interface(mpi_suite):
    # The one left out counts bytes in shared memory.
    mpi_suite("tool", 4, only="-Measures.CountTrafficWhileStarted", hosts=3)
