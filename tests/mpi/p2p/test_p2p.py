"""Point-to-point communication, under the default settings and with each protocol and copy method forced."""

import pytest

ORDINARY = "-Special.*:Threads.*"
TINY = {"btl_sm_eager_limit": 100, "btl_sm_rndv_eager_limit": 50, "btl_sm_max_send_size": 333, "btl_sm_ring_size": "4k",
        "btl_self_eager_limit": 100, "btl_self_rndv_eager_limit": 1000, "btl_self_max_send_size": 77}
SETTINGS = {
    "tiny limits": TINY,
    "tiny limits, pipeline": {**TINY, "pml_rendezvous_method": "pipeline"},
    "tiny limits, split": {**TINY, "pml_rendezvous_method": "split"},
    "long heads in a small ring": {"btl_sm_eager_limit": "200k", "btl_sm_rndv_eager_limit": "150k",
                                   "btl_sm_ring_size": "4k"},
    "little credit": {"pml_credit_window": 2000, "pml_unexpected_limit": 5000},
    "pipeline, block stores": {"pml_rendezvous_method": "pipeline", "btl_sm_stores": "block"},
    "pipeline, cached stores": {"pml_rendezvous_method": "pipeline", "btl_sm_stores": "cached"},
    "pipeline, streaming stores": {"pml_rendezvous_method": "pipeline", "btl_sm_stores": "streaming"},
    "split": {"pml_rendezvous_method": "split"},
    "get": {"pml_rendezvous_method": "get"},
    "split, mapped only": {"pml_rendezvous_method": "split", "btl_sm_single_copy_mechanism": "none"},
    "put": {"pml_rendezvous_method": "put"},
    "tcp": {"btl": "self,tcp"},
    "tcp, tiny limits": {"btl": "self,tcp", "btl_tcp_eager_limit": 100, "btl_tcp_rndv_eager_limit": 50,
                         "btl_tcp_max_send_size": 3333, "pml_credit_window": 2000, "pml_unexpected_limit": 5000},
    "tcp, checksums": {"btl": "self,tcp", "pml_checksum": 1},
    "tcp, asleep": {"btl": "self,tcp", "mpi_sleep_after_us": 0},
    "sm to itself": {"btl": "sm"},
    "sleep at once": {"mpi_sleep_after_us": 0, "mpi_yield_when_idle": 1},
}


@pytest.mark.parametrize("ranks", [1, 2, 3, 7])
def test_defaults(mpi_suite, monkeypatch, ranks):
    monkeypatch.setenv("HALYARD_TEST_SEED", str(ranks))
    mpi_suite("p2p", ranks, only=ORDINARY)


@pytest.mark.parametrize("seed, name", list(enumerate(SETTINGS, start=100)))
def test_settings(mpi_suite, monkeypatch, seed, name):
    monkeypatch.setenv("HALYARD_TEST_SEED", str(seed))
    mpi_suite("p2p", 2 + seed % 2, SETTINGS[name], only=ORDINARY)


def test_nothing_eager(mpi_suite):
    mpi_suite("p2p", 3, {"btl_sm_eager_limit": 0, "btl_self_eager_limit": 0}, only="Random.*:Send.Every*:Cancel.*")


def test_without_mpirun(run, build):
    result = run(build / "tests/mpi/p2p_tests", f"--gtest_filter={ORDINARY}")
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("ranks, btl", [(1, "self"), (2, "sm"), (2, "vader")])
@pytest.mark.parametrize("limit", [30, 1024, 100_000])
def test_eager_limit(mpi_suite, monkeypatch, ranks, btl, limit):
    monkeypatch.setenv("HALYARD_TEST_EAGER_LIMIT", str(limit))
    mpi_suite("p2p", ranks, {f"btl_{btl}_eager_limit": limit}, only="Special.EagerLimit*")


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("size", [8, 1000])
def test_bounded_buffering(mpi_suite, monkeypatch, ranks, size):
    monkeypatch.setenv("HALYARD_TEST_SIZE", str(size))
    mpi_suite("p2p", ranks, {"pml_credit_window": 100_000, "pml_unexpected_limit": 200_000}, only="Special.Buffering*")


@pytest.mark.parametrize("case", ["BothSides*", "AMessageOverTwo*", "AWaitingRank*"])
def test_two_ranks(mpi_suite, case):
    mpi_suite("p2p", 2, only=f"Special.{case}")


@pytest.mark.parametrize("when", ["FromTheStart", "Later"])
@pytest.mark.parametrize("method", ["auto", "split", "get"])
def test_cross_memory_attach_forbidden(mpirun, build, when, method):
    result = mpirun("-n", 2, "--mca", "pml_rendezvous_method", method, build / "tests/mpi/p2p_tests",
                    f"--gtest_filter=Special.CrossMemoryAttachForbidden{when}")
    assert (result.returncode, result.stderr) == (0, "")
    assert "[  PASSED  ] 1 test" in result.stdout


@pytest.mark.parametrize("ranks", [1, 2, 3])
@pytest.mark.parametrize("sleep_after", [0, 4000])
def test_threads(mpi_suite, monkeypatch, ranks, sleep_after):
    monkeypatch.setenv("HALYARD_TEST_THREADS", "1")
    mpi_suite("p2p", ranks, {"mpi_sleep_after_us": sleep_after}, only="Threads.*:Send*:Completion.*")


def test_no_transport_is_explained(mpirun, build):
    result = mpirun("-n", 2, "--mca", "btl", "self", build / "tests/mpi/p2p_tests")
    assert result.returncode != 0
    assert result.stderr.count("no transport leads from rank") == 1
    assert "the btl parameter is 'self'" in result.stderr
