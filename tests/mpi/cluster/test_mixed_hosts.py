"""Jobs of this machine's ranks and s390x ranks, which are big-endian and run under qemu."""

import os
from pathlib import Path

import pytest

pytestmark = pytest.mark.cross
SOURCE = Path(__file__).resolve().parents[3]
EMULATOR = [SOURCE / "tests/rigs/big-endian", "run"]
PROGRAMS = ["p2p_tests", "datatype_tests", "comm_tests", "coll_tests", "topo_tests", "tuned_tests", "values_tests",
            "cluster/member"]
SETTINGS = {"HALYARD_TEST_BYTE_ORDERS": "2", "HALYARD_TEST_ROUNDS": "24"}
# With these, many messages take the rendezvous, and fragments end inside numbers.
SMALL_LIMITS = {"OMPI_MCA_btl_tcp_eager_limit": "20k", "OMPI_MCA_btl_tcp_max_send_size": "9001"}


@pytest.fixture(scope="session")
def cross(run, build):
    """The folder of the cross-build."""
    if os.geteuid() != 0:
        pytest.skip("the big-endian rig needs root")
    folder = build / "s390x"
    targets = " ".join(f"tests/mpi/{program}" for program in PROGRAMS)
    result = run(SOURCE / "contrib/cross-build", "CFLAGS=-O1", "CXXFLAGS=-O1", timeout=3600,
                 env={"BUILD": str(folder), "TARGETS": targets, "MAKEFLAGS": ""})
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-6000:]
    return folder


@pytest.fixture
def multi_prog(rig, tmp_path):
    """Runs each command on its ranks, with ranks 0 to 2 on one node and 3 on the other."""

    def run_programs(commands, **options):
        programs = tmp_path / "programs"
        programs.write_text("".join(ranks + "".join(f" '{word}'" for word in words) + "\n"
                                    for ranks, words in commands.items()))
        return rig("slurm", "srun", "--mpi=pmi2", "-K", "-N2", "-n4", "-m", "plane=3", "--multi-prog", programs,
                   **options)

    return run_programs


def test_under_srun(multi_prog, build, cross, suite):
    commands = {"0,3": suite.command(build), "1,2": [*EMULATOR, *suite.command(cross)]}
    suite.expect_passed(multi_prog(commands, env={**SETTINGS, **SMALL_LIMITS}, timeout=600))


def test_every_collective_algorithm(multi_prog, build, cross):
    program = "tests/mpi/tuned_tests"
    only = "--gtest_filter=Algorithms.*-*EagerLimit"
    result = multi_prog({"0,3": [build / program, only], "1,2": [*EMULATOR, cross / program, only]}, env=SETTINGS,
                        timeout=600)
    assert result.returncode == 0 and "[  PASSED  ] 3 tests" in result.stdout, result.stdout + result.stderr


def test_only_like_ranks_share_memory(multi_prog, cross, member, expect_members):
    expect_members(multi_prog({"0,2": [member], "1,3": [*EMULATOR, cross / "tests/mpi/cluster/member"]}), 2, 1, 2, 1)


def test_under_mpirun(rig, prefix, build, cross, suite, tmp_path):
    hosts = tmp_path / "hosts"
    daemon = " ".join(f"'{word}'" for word in [*EMULATOR, cross / "install/bin/halyardd"])
    hosts.write_text(f'n1 slots=2\nn2 slots=2 daemon="{daemon}"\n')
    exported = [word for name in [*SETTINGS, "LSAN_OPTIONS"] for word in ("-x", name)]
    result = rig("cluster", 2, prefix / "bin/mpirun", "--hostfile", hosts, "--bind-to", "none", *exported,
                 "--host", "n2:2", "-n", 2, *EMULATOR, *suite.command(cross), ":",
                 "--host", "n1", "-n", 1, "env", "HALYARD_TEST_SECOND_PROGRAM=1", *suite.command(build),
                 env=SETTINGS, timeout=600)
    suite.expect_passed(result)
