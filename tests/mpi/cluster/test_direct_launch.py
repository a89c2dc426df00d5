"""Ranks that srun or Open MPI's mpirun has started."""

import os
import shlex
from pathlib import Path

import pytest

both_modes = pytest.mark.parametrize("mode", ["pmix", "pmi2"])
# Debian's is version 4. Version 5 is tested as well once contrib/bench/install-peers has run.
PEERS = Path(os.environ.get("HALYARD_PEERS", Path.home() / ".cache/halyard-peers"))
OPEN_MPIRUNS = [Path("/usr/bin/mpirun.openmpi"), *PEERS.glob("openmpi/bin/mpirun")]


@pytest.fixture
def srun(rig):
    return lambda *arguments, **options: rig("slurm", "srun", *arguments, **options)


@pytest.fixture
def sbatch(rig):
    """Runs a command as a batch job of 2 tasks on each of 2 nodes. sbatch --wait would look only now and then."""
    script = """sbatch --quiet -N2 --ntasks-per-node=2 -o $RIG_DIR/out --wrap "$0" || exit
        while [ -n "$(squeue --noheader)" ]; do sleep 0.1; done
        cat $RIG_DIR/out
        scontrol show job | grep -q ExitCode=0:0"""
    return lambda *command: rig("slurm", "sh", "-c", script, shlex.join(map(str, command)))


@both_modes
def test_suites(srun, build, suite, mode):
    suite.expect_passed(srun(f"--mpi={mode}", "-K", "-N2", "-n3", *suite.command(build), timeout=600))


@both_modes
def test_threads(srun, build, mode):
    result = srun(f"--mpi={mode}", "-K", "-N2", "-n3", "env", "HALYARD_TEST_THREADS=1", build / "tests/mpi/p2p_tests",
                  "--gtest_filter=Threads.*")
    assert result.returncode == 0 and "[  PASSED  ]" in result.stdout, result.stdout + result.stderr


@both_modes
def test_tool_interface(srun, build, mode):
    # The one left out counts bytes in shared memory.
    result = srun(f"--mpi={mode}", "-K", "-N2", "-n3", build / "tests/mpi/tool_tests",
                  "--gtest_filter=-Measures.CountTrafficWhileStarted")
    assert result.returncode == 0 and "[  PASSED  ]" in result.stdout, result.stdout + result.stderr


@both_modes
@pytest.mark.parametrize("distribution, sharing", [("block", [4, 4, 4, 4, 1]), ("plane=1", [3, 2, 3, 2, 3])])
def test_a_nodes_ranks_know_each_other(srun, member, expect_members, mode, distribution, sharing):
    expect_members(srun(f"--mpi={mode}", "-N2", "-n5", "-m", distribution, member), *sharing)


@both_modes
def test_a_nodes_ranks_share_memory(srun, member, expect_members, mode):
    expect_members(srun(f"--mpi={mode}", "-N1", "-n3", member, env={"OMPI_MCA_btl": "self,sm"}), 3, 3, 3)


@both_modes
@pytest.mark.parametrize("code, status", [(7, 7), (256, 1)])
def test_abort_ends_the_step(srun, member, mode, code, status):
    result = srun(f"--mpi={mode}", "-N2", "-n4", member, "abort", 3, code)
    assert result.returncode in (status, 137), result.stderr
    assert f"3 on n2 aborted the job with status {status}\n  MPI_Abort was called with code {code}" in result.stderr


def test_a_node_reports_one_abort_over_pmi2(srun, member):
    result = srun("--mpi=pmi2", "-N1", "-n4", member, "abort", "all", 7)
    assert result.returncode != 0
    assert result.stderr.count("MPI_Abort was called") == 1, result.stderr


def test_leaving_without_finalize_ends_the_step_over_pmi2(srun, member):
    result = srun("--mpi=pmi2", "-N2", "-n4", member, "exit", 3, 0)
    assert result.returncode not in (0, 124)
    assert "rank 3 on n2" in result.stderr and "without calling MPI_Finalize" in result.stderr


@both_modes
def test_a_status_after_finalize_is_sruns(srun, member, mode):
    assert srun(f"--mpi={mode}", "-N2", "-n2", member, "return", 1, 5).returncode == 5


def test_several_tasks_need_a_pmi(srun, member):
    result = srun("-N2", "-n4", member)
    assert result.returncode != 0 and result.stdout == ""
    assert result.stderr.count("use srun --mpi=pmix or srun --mpi=pmi2") == 1, result.stderr


@pytest.mark.parametrize("command", [
    "srun -n1 {0}",
    "srun --mpi=pmix -n1 {0}",
    "srun --mpi=pmi2 -n1 sh -c '\"$0\" >/dev/null && \"$0\"' {0}",
    "salloc -N2 -n4 {0}",
])
def test_a_job_of_one_needs_none(rig, member, expect_members, command):
    expect_members(rig("slurm", "sh", "-c", command.format(shlex.quote(str(member)))), 1)


def test_a_batch_script_is_a_job_of_one(sbatch, member, expect_members):
    expect_members(sbatch(member), 1)


@pytest.mark.parametrize("default", ["none", "pmi2", "pmix"])
def test_mpirun_in_an_allocation(rig, prefix, member, expect_members, default):
    result = rig("slurm", "salloc", "-N2", "--ntasks-per-node=2", prefix / "bin/mpirun", "--bind-to", "none", member,
                 env={"SLURM_MPI_TYPE": default})
    expect_members(result, 2, 2, 2, 2)


def test_mpirun_in_a_batch_job(sbatch, prefix, member, expect_members):
    expect_members(sbatch(prefix / "bin/mpirun", "--bind-to", "none", member), 2, 2, 2, 2)


@pytest.mark.parametrize("launcher", OPEN_MPIRUNS, ids=lambda path: path.name)
def test_under_open_mpi(rig, member, expect_members, launcher):
    command = ["cluster", 2, launcher, "--allow-run-as-root", "--bind-to", "none", "-x", "LSAN_OPTIONS",
               "--host", "n1:2,n2:1", "-n", 3, member]
    expect_members(rig(*command), 2, 2, 1)
    result = rig(*command, "abort", 2, 7)
    assert "MPI_Abort was called with code 7" in result.stderr, result.stderr
    # Version 5's launcher, having reported the abort, now and then crashes in its own PMIx_server_finalize.
    crashed_afterwards = result.returncode == 139 and "prterun has exited due to process rank 2" in result.stderr
    assert result.returncode == 7 or crashed_afterwards, result.stderr
