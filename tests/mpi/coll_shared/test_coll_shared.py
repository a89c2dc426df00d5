"""Collectives on shared memory, and through one leader for each host."""

import resource

import pytest

ON_ONE_HOST = "Results.*:OneHost.*"


@pytest.mark.parametrize("ranks", [2, 3, 7])
def test_one_host(mpi_suite, ranks):
    mpi_suite("coll_shared", ranks, only=ON_ONE_HOST)


@pytest.mark.parametrize("ranks, per_cache", [(5, 2), (17, 4), (18, 18)])
def test_ranks_with_cores_and_caches_of_their_own(mpi_suite, ranks, per_cache):
    """Above 16 ranks there is a tree. Its groups are interleaved in the shuffled communicator."""
    mpi_suite("coll_shared", ranks, {"coll_shared_ranks_per_cache": per_cache}, only=ON_ONE_HOST)


def test_more_sleepers_than_bits_in_a_word(mpi_suite, monkeypatch):
    monkeypatch.setenv("HALYARD_TEST_ROUNDS", "20")
    mpi_suite("coll_shared", 67, {"mpi_sleep_after_us": 0}, only="Results.Random*")


@pytest.mark.parametrize("stores", ["cached", "streaming"])
def test_each_kind_of_stores(mpi_suite, stores):
    mpi_suite("coll_shared", 3, {"btl_sm_stores": stores}, only="Results.Random*")


@pytest.mark.parametrize("sleep_after", [0, 4000])
def test_threads(mpi_suite, monkeypatch, sleep_after):
    monkeypatch.setenv("HALYARD_TEST_THREADS", "1")
    mpi_suite("coll_shared", 3, {"mpi_sleep_after_us": sleep_after}, only="Threads.*")


@pytest.mark.parametrize("parameter", ["coll_shared_enable", "btl_sm_max_areas"])
def test_turned_off(mpi_suite, parameter):
    mpi_suite("coll_shared", 3, {parameter: 0}, only="WithoutAreas.*")


def test_a_forced_algorithm_overrides(mpi_suite):
    mpi_suite("coll_shared", 3, {"coll_tuned_barrier_algorithm": "bruck"}, only="WithoutAreas.*")


def test_no_memory_for_an_area(mpirun, build):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    result = mpirun("-n", 3, "--mca", "btl_sm_ring_size", 4096, "-x", "PMIX_MCA_gds=hash",
                    build / "tests/mpi/coll_shared_tests", "--gtest_filter=WithoutAreas.*",
                    env={"PMIX_MCA_gds": "hash"}, preexec_fn=limit_files)
    assert result.returncode == 0 and "[  PASSED  ] 1 test" in result.stdout, result.stdout + result.stderr


@pytest.mark.parametrize("parameters, only", [({}, "Results.*:ManyHosts.*"),
                                              ({"coll_shared_enable": 0}, "Results.Random*")])
def test_interleaved_hosts(mpi_suite, parameters, only):
    mpi_suite("coll_shared", 8, parameters, only=only, hosts=3)


def test_uneven_hosts_with_consecutive_ranks(rig, prefix, build):
    result = rig("cluster", 3, prefix / "bin/mpirun", "--host", "n1:4,n2:1,n3:2", "--bind-to", "none", "-x",
                 "LSAN_OPTIONS", build / "tests/mpi/coll_shared_tests", "--gtest_filter=Results.*:ManyHosts.*",
                 timeout=600)
    assert result.returncode == 0 and "[  PASSED  ]" in result.stdout, result.stdout[-6000:] + result.stderr[-6000:]


def test_hosts_that_disagree_about_a_size_end_the_job(rig, prefix, build):
    result = rig("cluster", 2, prefix / "bin/mpirun", "--host", "n1:2,n2:2", "--bind-to", "none",
                 build / "tests/mpi/coll_shared_tests", "--gtest_filter=Fatal.*")
    assert result.returncode != 0 and "MPI_ERR_TRUNCATE" in result.stderr, result.stdout + result.stderr
