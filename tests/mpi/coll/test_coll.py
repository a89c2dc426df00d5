"""Collectives: the built-in choice, every algorithm forced, and what steers the choice."""

from pathlib import Path

import pytest

RULES = Path(__file__).parent / "rules"
RULES_FILE = "coll_tuned_dynamic_rules_filename"


@pytest.mark.parametrize("ranks", [1, 2, 3, 5, 8, 37])
def test_collectives(mpi_suite, ranks):
    """37 ranks reach the algorithms for large communicators, and more than one window of transfers."""
    mpi_suite("coll", ranks)


@pytest.mark.parametrize("hosts", [None, 3])
@pytest.mark.parametrize("ranks", [1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 16])
def test_every_algorithm(mpi_suite, ranks, hosts):
    only = "Algorithms.*" + (":Patterns.*" if ranks in (2, 6) else "")
    # Each of the rig's hosts believes that it has the cores to itself.
    parameters = {"mpi_yield_when_idle": 1} if hosts else {}
    mpi_suite("tuned", ranks, parameters, only if ranks in (2, 6) else only + "-*EagerLimit", hosts)


def test_parameters_and_hints(mpi_suite):
    mpi_suite("tuned", 5, only="Steering.*")


@pytest.mark.parametrize("name", ["blocks.txt", "blocks.json"])
def test_rule_blocks(mpi_suite, name):
    mpi_suite("tuned", 60, {RULES_FILE: RULES / name}, only="Blocks.*")


def test_rules_by_distribution(mpi_suite):
    mpi_suite("tuned", 9, {RULES_FILE: RULES / "hosts.json"}, only="Hosts.*", hosts=3)


@pytest.mark.parametrize("hosts", [None, 3])
def test_disagreements(mpi_suite, hosts):
    mpi_suite("tuned", 9, only="Disagreement.*", hosts=hosts)


def test_sizes_on_either_side_of_a_limit(mpirun, build):
    result = mpirun("-n", 3, "--mca", RULES_FILE, RULES / "crossed.txt", build / "tests/mpi/tuned_tests",
                    "--gtest_filter=Fatal.*")
    assert result.returncode != 0
    assert "MPI_Gather" in result.stderr and "so their sizes or settings differ" in result.stderr


def test_a_bad_rules_file_stops_the_job_unless_rules_are_off(mpirun, build, tmp_path):
    path = tmp_path / "rules"
    path.write_text("1\n7\n1\n0 1\n0 12 0 0\n")
    job = ["--mca", RULES_FILE, path, "-n", 3, build / "tests/mpi/coll_tests", "--gtest_filter=*.PaddedPairs"]
    result = mpirun(*job)
    assert result.returncode != 0
    assert result.stderr.count(f"{path}:5: bcast has no algorithm") == 1
    assert mpirun("--mca", "coll_tuned_use_dynamic_rules", 0, *job).returncode == 0
