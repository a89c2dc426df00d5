"""How jobs end: statuses, messages, signals, and what is left afterwards."""

import os
import signal
import socket
from pathlib import Path

import pytest

# Prints the rank's process id and its child's, and waits.
FAMILY = "sleep 1000 & echo $$ $!; wait"


def read_process_ids(job, ranks):
    return [int(word) for _ in range(ranks) for word in job.stdout.readline().split()]


@pytest.mark.parametrize("mistake, code, status, cause", [
    ("signal", int(signal.SIGKILL), 137, "was killed by signal 9 (SIGKILL"),
    ("signal-before-exchange", int(signal.SIGUSR1), 138, "was killed by signal 10 (SIGUSR1"),
    ("exit", 3, 3, "exited with status 3"),
    ("exit", 0, 1, "exited without calling MPI_Finalize"),
    ("exit-before-connecting", 0, 1, "exited without calling MPI_Init"),
    ("exit-before-connecting", 4, 4, "exited with status 4"),
    ("finish", 5, 5, "exited with status 5"),
    ("abort", 6, 6, "aborted the job with status 6\n  the probe gives up"),
    ("abort", 256, 1, "aborted the job with status 1"),
])
def test_one_failing_rank_ends_the_job(mpirun, probe, mistake, code, status, cause):
    result = mpirun("-n", 4, probe, mistake, 2, code)
    assert result.returncode == status
    assert result.stderr.startswith(f"mpirun: rank 2 on {socket.gethostname()} ")
    assert cause in result.stderr and result.stderr.count("rank 2") == 1 and "PMIX" not in result.stderr


def test_a_rank_cannot_start_more_mpi_programs_than_the_others(mpirun, probe):
    result = mpirun("-n", 2, "sh", "-c", '"$0"; if [ $PMIX_RANK = 0 ]; then "$0"; fi', probe)
    assert result.returncode == 1 and "rank 1" in result.stderr and "MPI_Init again" in result.stderr
    assert mpirun("-n", 2, "sh", "-c", '"$0" && "$0"', probe).returncode == 0


def test_a_job_may_be_told_to_outlast_a_failure(mpirun, probe):
    patience = {"OMPI_MCA_orte_abort_on_non_zero_status": "0"}
    result = mpirun("-n", 1, "sh", "-c", "exit 3", ":", "-n", 1, "sh", "-c", "sleep 0.3; echo alive", env=patience)
    assert (result.returncode, result.stdout) == (3, "alive\n") and "rank 0" in result.stderr
    assert mpirun("-n", 2, probe, "exit", 1, 3, env=patience).returncode == 3


def test_the_time_before_sigkill_can_be_set_for_a_failure_too(start):
    job = start("-n", 2, "--mca", "odls_base_sigkill_timeout", 60, "sh", "-c",
                "trap 'sleep 0.3; echo saved; exit' TERM; sh -c 'echo $PPID; exec sleep 1000' & wait")
    os.kill(read_process_ids(job, 2)[0], signal.SIGKILL)
    assert (job.stdout.read(), job.wait(60)) == ("saved\n", 137)


def test_many_aborts_give_one_message(mpirun, probe):
    result = mpirun("-n", 8, probe, "all-abort", 0, 9)
    assert result.returncode == 9 and result.stderr.count("gives up") == 1 and "unflushed" in result.stdout


def test_the_message_comes_after_the_ranks_last_words(mpirun):
    result = mpirun("-n", 1, "sh", "-c", "printf unfinished >&2; kill -KILL $$")
    assert result.stderr.startswith("unfinished\nmpirun: rank 0")


def test_quiet_keeps_the_status(mpirun):
    result = mpirun("-q", "-n", 2, "sh", "-c", "exit 7")
    assert (result.returncode, result.stderr) == (7, "")


def test_statuses_survive_an_ignored_sigchld(mpirun):
    result = mpirun("-n", 2, "sh", "-c", "exit 7", preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert result.returncode == 7


def test_a_failure_kills_ranks_that_ignore_sigterm(start, eventually, state_of):
    job = start("-n", 2, "sh", "-c", "trap '' TERM; " + FAMILY)
    processes = read_process_ids(job, 2)
    os.kill(processes[0], signal.SIGKILL)
    assert job.wait(60) == 137
    eventually(lambda: {state_of(process) for process in processes} == {"Z"})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_lets_handlers_run(start, eventually, state_of, number):
    job = start("-n", 2, "--mca", "odls_base_sigkill_timeout", 60, "sh", "-c",
                "trap 'sleep 0.1; echo saved; exit' TERM; sh -c 'echo $PPID $$; exec sleep 1000' & wait",
                preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    processes = read_process_ids(job, 2)
    job.send_signal(number)
    assert (job.stdout.read(), job.wait(60)) == ("saved\nsaved\n", 128 + number)
    assert number.name in job.stderr.read()
    eventually(lambda: {state_of(process) for process in processes} == {"Z"})


def test_a_second_signal_does_not_wait(start):
    job = start("-n", 1, "--mca", "odls_base_sigkill_timeout", 3600, "sh", "-c",
                "trap 'echo no' TERM; echo ready; while :; do sleep 0.05; done")
    for line in ("ready\n", "no\n"):
        assert job.stdout.readline() == line
        job.send_signal(signal.SIGINT)
    assert job.wait(60) == 130


def test_nohup_is_respected(start):
    job = start("-n", 1, "sh", "-c", FAMILY, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    job.stdout.readline()
    job.send_signal(signal.SIGHUP)
    job.send_signal(signal.SIGTERM)
    assert job.wait(60) == 128 + signal.SIGTERM


def test_sigkill_leaves_no_process_and_no_file(start, probe, eventually, state_of, tmp_path):
    job = start("-n", 3, "sh", "-c", f'"{probe}" finish 0 & echo $$ $!; wait; sleep 1000',
                env={**os.environ, "TMPDIR": str(tmp_path)})
    lines = [job.stdout.readline() for _ in range(4)]
    processes = [int(word) for line in lines if not line.startswith("rank") for word in line.split()]
    assert len(processes) == 6
    job.kill()
    eventually(lambda: {state_of(process) for process in processes} == {"Z"})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("redirection", ["", ">/dev/null 2>&1"])
def test_a_ranks_background_child_neither_holds_up_nor_outlives_the_job(mpirun, eventually, state_of, redirection):
    result = mpirun("-n", 1, "sh", "-c", f"sleep 1000 {redirection} & echo $!")
    assert result.returncode == 0
    eventually(lambda: state_of(int(result.stdout)) == "Z")


def test_a_background_child_with_its_own_output_gets_time_to_finish(mpirun):
    mpirun("-n", 1, "sh", "-c", "(sleep 0.1; echo late) >log 2>&1 &")
    assert Path("log").read_text() == "late\n"


@pytest.mark.parametrize("options, name", [((), "USR1"), ((), "USR2"), (("--forward-signals", "sigterm,14"), "TERM")])
def test_forwarded_signals(start, options, name):
    job = start(*options, "-n", 1, "sh", "-c", f"trap 'echo got; exit 0' {name}; sh -c 'echo; exec sleep 1000' & wait")
    job.stdout.readline()
    job.send_signal(signal.Signals["SIG" + name])
    assert (job.stdout.read(), job.wait(60)) == ("got\n", 0)


def test_suspend_and_resume(start, eventually, state_of):
    job = start("-n", 2, "sh", "-c", FAMILY)
    processes = [job.pid, *read_process_ids(job, 2)]
    job.send_signal(signal.SIGTSTP)
    eventually(lambda: {state_of(process) for process in processes} == {"T"})
    job.send_signal(signal.SIGCONT)
    eventually(lambda: {state_of(process) for process in processes} == {"S"})


def test_timeout_says_where_the_ranks_were(mpirun):
    result = mpirun("--timeout", 1, "--report-state-on-timeout", "-n", 3, "sleep", 1000)
    assert result.returncode == 110
    assert result.stderr == "mpirun: ended the job at its time limit of 1 s\n  ranks 0-2: running, before MPI_Init\n"


def test_timeout_from_the_environment_holds_while_nobody_reads(start):
    job = start("-n", 2, "yes", env={**os.environ, "MPIEXEC_TIMEOUT": "1"})
    assert job.wait(60) == 110


def test_report_pid(start):
    job = start("--report-pid", "pid", "-n", 1, "true")
    assert job.wait(60) == 0 and Path("pid").read_text() == f"{job.pid}\n"
