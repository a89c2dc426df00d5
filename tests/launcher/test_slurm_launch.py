"""mpirun inside a Slurm allocation."""

import os
import signal
from pathlib import Path

import pytest

pytestmark = [pytest.mark.usefixtures("rig"), pytest.mark.inside("slurm", RIG_NODES="4", RIG_CPUS="2")]

NO_SSH = "--mca plm_rsh_agent false --bind-to none"
WHERE = "sh -c 'echo $PMIX_RANK $(hostname) ${SLURM_STEP_ID-none}'"


@pytest.fixture
def salloc(run, prefix):
    return lambda options, commands: run("salloc", "--quiet", *options.split(), "sh", "-ec", commands,
                                         env={"PATH": f"{prefix}/bin:{os.environ['PATH']}"})


def test_one_srun_starts_a_tree_on_the_allocation(salloc, probe):
    result = salloc("-N4 -n6", f"mpirun {NO_SSH} --mca routed_radix 1 {WHERE} | sort; mpirun {NO_SSH} {probe} | wc -l")
    assert result.stdout.splitlines() == ["0 n1 none", "1 n1 none", "2 n2 0", "3 n2 0", "4 n3 0", "5 n4 0", "6"]
    assert (result.returncode, result.stderr) == (0, "")


def test_a_batch_job_runs_an_mpi_program(run, prefix, eventually):
    hello = Path(__file__).parents[2] / "contrib/examples/hello.c"
    assert run(prefix / "bin/mpicc", *os.environ["HALYARD_CFLAGS"].split(), hello).returncode == 0
    command = f"{prefix}/bin/mpirun {NO_SSH} ./a.out; echo status $?"
    assert run("sbatch", "-w", "n[2-4]", "-n6", "-o", "log", "--wrap", command).returncode == 0
    eventually(lambda: Path("log").exists() and "status" in Path("log").read_text())
    assert sorted(Path("log").read_text().splitlines()) == [
        f"Hello from rank {rank} of 6 on n{rank // 2 + 2}; the ranks add up to 15" for rank in range(6)] + ["status 0"]


def test_host_lists_choose_from_the_allocation(salloc, prefix):
    Path("hosts").write_text(f'n4 slots=1 daemon="env MARK=own {prefix}/bin/halyardd"\nn2 slots=1\n')
    result = salloc("-w n[2,4] -n4", f"mpirun {NO_SSH} --hostfile hosts sh -c 'echo $PMIX_RANK $(hostname) $MARK'")
    assert sorted(result.stdout.splitlines()) == ["0 n4 own", "1 n2"]
    assert "n3, which is not in the resource manager's allocation" in salloc("-w n[2,4]", "mpirun -H n3 true").stderr
    assert "cannot place 5 ranks on 4 slots" in salloc("-w n[2,4] -n4", "mpirun -n 5 true").stderr


def test_slurm_can_be_left_out(salloc):
    assert salloc("-w n2", f"mpirun --mca plm ssh {WHERE}").stdout == "0 n2 none\n"
    assert salloc("-w n2", f"mpirun --mca ras ^slurm -n 1 {WHERE}").stdout == "0 n1 none\n"


def test_jobs_may_share_an_allocation(salloc):
    meet = "mpirun --bind-to none sh -c 'touch {}; until [ -e {} ]; do sleep 0.05; done'"
    assert salloc("-w n2", f"{meet.format('a', 'b')} & {meet.format('b', 'a')}; wait $!").returncode == 0


def test_a_failed_srun_is_reported(salloc):
    result = salloc("-w n[2-3]", "mpirun --mca plm_slurm_args --no-such-option true")
    assert result.returncode == 1 and "cannot start the daemon on n2, n3\n  command: srun --nodes=2" in result.stderr
    assert "stderr: srun: unrecognized option" in result.stderr


@pytest.mark.parametrize("victim, host", [("mpirun", "n1"), ("halyardd", "n3")])
def test_a_killed_launcher_or_daemon_leaves_no_process(run, prefix, processes, eventually, victim, host):
    command = f"{prefix}/bin/mpirun {NO_SSH} sleep 1000; echo status $?"
    assert run("sbatch", "-N4", "-o", "log", "--wrap", command).returncode == 0
    eventually(lambda: len(processes("sleep")) == 4)
    os.kill(*processes(victim, host=host), signal.SIGKILL)
    eventually(lambda: not processes("mpirun", "halyardd", "sleep", "srun") and "status" in Path("log").read_text())
    assert ("lost host n3" if victim == "halyardd" else "status 137") in Path("log").read_text()
