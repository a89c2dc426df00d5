"""Hosts that do not start, and daemons, launchers and networks that fail."""

import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

pytestmark = [pytest.mark.usefixtures("rig"), pytest.mark.inside("cluster", 3)]

CHAIN = ["--mca", "routed_radix", 1, "--bind-to", "none", "-H", "n1,n2,n3"]
IMPATIENT = ["--mca", "oob_tcp_reconnect_timeout", 1]
OURS = ["mpirun", "halyardd", "sleep", "ssh"]
ON_SWITCH = ["nsenter", "-t", "1", "-n", "ip", "link", "set"]


def cut(host, rail, silently=True):
    """Unplugs a host from the switch, which leaves its link up and tells nobody, or takes the link down."""
    command = [*ON_SWITCH, f"{host}-{rail}", "nomaster"] if silently else [
        "/run/rig/on", host, "ip", "link", "set", f"eth{rail}", "down"]
    subprocess.run(command, check=True)


@pytest.fixture
def sleepers(start):
    """Starts a job whose ranks each wait for a child."""

    def start_job(*options):
        job = start(*CHAIN, *options, "sh", "-c", "sleep 1000 & echo; wait")
        assert [job.stdout.readline() for _ in range(3)] == ["\n"] * 3
        return job

    return start_job


@pytest.mark.parametrize("entry, phrases", [
    ("port=9", ["command: ssh -x -p 9 n3 /", "status: 255", "stderr: ssh: connect to host n3 port 9: Connection ref"]),
    ("prefix=/nowhere", ["command on n2: ssh -x n3 /nowhere/bin/halyardd", "status: 127", "No such file", "prefix="]),
    ("daemon=\"sh -c 'exec BIN/halyardd </dev/null'\"", ["status: 1\n", "holds no ticket"]),
    ("daemon=\"sh -c 'sed s,/.,/0, | BIN/halyardd'\"", ["status: 1\n", "install the same version"]),
], ids=["no-login", "no-daemon", "no-input", "other-version"])
def test_a_host_that_does_not_start_is_reported(mpirun, prefix, processes, eventually, entry, phrases):
    Path("hosts").write_text(f"n1\nn2\nn3 {entry}\n".replace("BIN", f"{prefix}/bin"))
    result = mpirun("--hostfile", "hosts", "--mca", "routed_radix", 1, "touch", "started")
    assert result.returncode == 1 and result.stderr.startswith("mpirun: cannot start the daemon on n3\n")
    assert all(phrase in result.stderr for phrase in phrases), result.stderr
    assert not Path("started").exists()
    eventually(lambda: not processes(*OURS))


def test_a_daemon_that_cannot_call_back_lists_what_it_tried(mpirun):
    cut("n2", 1)
    result = mpirun("-H", "n2", "--mca", "oob_tcp_if_include", "eth1", *IMPATIENT, "true")
    assert result.returncode == 1 and "cannot reach mpirun" in result.stderr and "10.77.2.1 port" in result.stderr


def test_a_login_that_hangs_runs_out_of_time(mpirun, processes, eventually):
    cut("n2", 0)
    result = mpirun("-H", "n2", "--mca", "orte_startup_timeout", 1, "true")
    assert result.returncode == 1 and "still missing: n2\n  command: ssh -x n2 " in result.stderr
    assert mpirun("-H", "n2", "--timeout", 1, "true").returncode == 110
    eventually(lambda: not processes(*OURS))


@pytest.mark.parametrize("radix", [1, 2])
def test_a_login_that_hangs_is_reported_with_what_it_said(mpirun, radix):
    Path("agent").write_text('[ "$1" = n3 ] || exec /run/rig/on "$@"; echo Your password has expired; exec sleep 1000')
    result = mpirun("-H", "n2,n3", "--mca", "plm_rsh_agent", "sh agent", "--mca", "routed_radix", radix, "--mca",
                    "orte_startup_timeout", 2, "true")
    assert result.returncode == 1 and "still missing: n3\n" in result.stderr
    assert "\n  stderr: Your password has expired\n" in result.stderr and "status" not in result.stderr


def test_ctrl_c_during_a_login_is_not_blamed_on_the_host(start, processes, eventually, state_of):
    for _ in range(10):  # mpirun wakes to both events, and takes them in either order.
        job = start("-H", "n2", "--mca", "plm_rsh_agent", "sh -c 'exec sleep 1000'", "true", start_new_session=True)
        eventually(lambda: processes("sleep"))
        job.send_signal(signal.SIGSTOP)
        eventually(lambda: state_of(job.pid) == "T")
        os.killpg(job.pid, signal.SIGINT)
        eventually(lambda: not processes("sleep"))
        job.send_signal(signal.SIGCONT)
        assert job.wait(60) == 130


@pytest.mark.parametrize("setting, phrase", [
    (["plm_rsh_agent", "no-such-shell"], "cannot find a remote shell"),
    (["plm", "slurm"], "leaves no way to start daemons"),
    (["oob_tcp_if_include", "eth7"], "no such interface is up"),
    (["oob_tcp_dynamic_ipv4_ports", "22"], "Address already in use"),
], ids=["agent", "plm", "interface", "port"])
def test_a_setting_that_cannot_work_is_named(mpirun, setting, phrase):
    result = mpirun("-H", "n2,n3", "--mca", *setting, "true")
    assert result.returncode == 1 and result.stderr.count(phrase) == 1 and setting[0] in result.stderr


def test_nothing_starts_if_one_host_lacks_its_program(mpirun):
    result = mpirun("-n", 2, "-H", "n1,n2", "touch", "started", ":", "-n", 1, "-H", "n3", "no-such-program")
    assert result.returncode == 127 and result.stderr.startswith("mpirun: on n3: cannot find the program")
    assert not Path("started").exists()


def test_an_abort_travels_up_the_tree(mpirun, probe, processes):
    result = mpirun(*CHAIN, probe, "abort", 2, 6)
    assert result.returncode == 6 and result.stderr.startswith("mpirun: rank 2 on n3 ") and "gives up" in result.stderr
    assert not processes("modex_probe")


def test_a_crash_is_named_and_not_the_peers_that_notice_it(run, prefix, start):
    built = run(prefix / "bin/mpicc", *os.environ["HALYARD_CFLAGS"].split(), Path(__file__).parent / "relay.c")
    assert built.returncode == 0, built.stderr
    job = start(*CHAIN, "./a.out")
    ranks = dict(job.stdout.readline().split() for _ in range(3))
    os.kill(int(ranks["2"]), signal.SIGKILL)
    last_words = job.communicate()[1].partition("mpirun: ")[2]
    assert job.returncode == 137 and last_words.startswith(f"rank 2 on n3 (pid {ranks['2']}) was killed by signal 9")


@pytest.mark.parametrize("host", ["n2", "n3"])
def test_a_killed_daemon_ends_the_job(sleepers, processes, eventually, host):
    job = sleepers()
    os.kill(*processes("halyardd", host=host), signal.SIGKILL)
    assert job.communicate()[1].startswith(f"mpirun: lost host {host}: its daemon has died") and job.returncode == 1
    eventually(lambda: not processes(*OURS))


def test_a_daemon_that_is_asked_to_end_ends_the_job_in_good_order(sleepers, processes, eventually):
    job = sleepers()
    os.kill(*processes("halyardd", host="n3"), signal.SIGTERM)
    assert "the daemon on n3 got signal 15" in job.communicate()[1] and job.returncode == 143
    eventually(lambda: not processes(*OURS))


def test_a_killed_launcher_leaves_no_process(sleepers, processes, eventually):
    sleepers().kill()
    eventually(lambda: not processes(*OURS))


def test_a_host_that_falls_silent_ends_the_job_on_both_sides(sleepers, processes, eventually):
    job = sleepers(*IMPATIENT)
    cut("n2", 0)
    cut("n2", 1)
    assert job.communicate()[1].startswith("mpirun: lost host n2: its connection broke") and job.returncode == 1
    eventually(lambda: not processes(*OURS))


def test_a_stuck_daemon_cannot_hold_the_launcher(sleepers, processes, eventually):
    job = sleepers()
    [daemon] = processes("halyardd", host="n3")
    os.kill(daemon, signal.SIGSTOP)
    job.send_signal(signal.SIGINT)
    job.send_signal(signal.SIGTERM)
    assert "no answer from n3" in job.communicate()[1]
    os.kill(daemon, signal.SIGCONT)
    eventually(lambda: not processes(*OURS))


def test_a_suspended_launcher_is_not_taken_for_lost(start, processes, eventually, state_of):
    os.mkfifo("go")
    job = start(*CHAIN, *IMPATIENT, "sh", "-c", "exec 3<>go; echo; read line <&3; seq 500000")
    assert [job.stdout.readline() for _ in range(3)] == ["\n"] * 3
    job.send_signal(signal.SIGTSTP)
    eventually(lambda: [state_of(number) for number in processes("mpirun", "sh")] == ["T"] * 4)
    job.send_signal(signal.SIGCONT)
    eventually(lambda: "T" not in map(state_of, processes("mpirun", "sh")))
    # STOP cannot be passed on, so the ranks write until the connection is full, and it is then given up.
    job.send_signal(signal.SIGSTOP)
    Path("go").write_text("\n" * 3)
    time.sleep(5.5)
    job.send_signal(signal.SIGCONT)
    output, errors = job.communicate()
    assert (job.returncode, errors, output.count("\n")) == (0, "", 1500000)


@pytest.mark.parametrize("silently", [False, True], ids=["link-down", "silent"])
def test_daemons_move_to_another_rail_and_lose_nothing(start, processes, silently):
    """The rail carries both links of the middle daemon, and both ssh sessions. A stream runs down them and up again."""
    job = start(*CHAIN, "--stdin", 2, "cat", stdin=subprocess.PIPE)
    lines = [f"{number}\n" for number in range(1_000_000)]

    def feed():
        with job.stdin:
            job.stdin.writelines(lines)

    feeder = threading.Thread(target=feed)
    feeder.start()
    assert [job.stdout.readline() for _ in range(1000)] == lines[:1000]
    cut("n2", 0, silently)
    assert job.stdout.read() == "".join(lines[1000:])
    feeder.join()
    assert (job.wait(60), job.stderr.read()) == (0, "")
    assert not processes("cat")


def test_a_host_that_was_given_up_cannot_come_back(start, processes, eventually):
    """Its daemon calls again while mpirun is still there, held by output that nobody reads."""
    job = start("--bind-to", "none", *IMPATIENT, "-n", 1, "-H", "n1", "yes", ":", "-n", 1, "-H", "n2", "sleep", 1000)
    eventually(lambda: processes("yes") and processes("sleep"))
    [daemon] = processes("halyardd")
    os.kill(daemon, signal.SIGSTOP)
    for rail in (0, 1):
        cut("n2", rail)
    eventually(lambda: not processes("yes"))
    for rail in (0, 1):
        subprocess.run([*ON_SWITCH, f"n2-{rail}", "master", f"br{rail}"], check=True)
    subprocess.run(["ssh", "n2", "true"], check=True)
    os.kill(daemon, signal.SIGCONT)
    eventually(lambda: not processes("halyardd", "sleep"))
    assert job.poll() is None and job.communicate()[1].startswith("mpirun: lost host n2")


def test_a_daemon_does_not_wait_out_a_dead_rail_for_a_killed_launcher(start, run, processes, eventually):
    job = start("-H", "n2", "--mca", "oob_tcp_reconnect_timeout", 1000, "--mca", "oob_tcp_dynamic_ipv4_ports", 5000,
                "sh", "-c", "trap 'echo more' USR1; echo; while :; do sleep 1000 & wait; done")
    job.stdout.readline()
    cut("n1", 1)
    # With bytes unread, the connection is reset and not closed.
    job.send_signal(signal.SIGSTOP)
    eventually(lambda: processes("sleep"))
    os.kill(*processes("sh", host="n2"), signal.SIGUSR1)
    eventually(lambda: run("ss", "-Htn", "state", "established", "sport", "5000").stdout.split()[0] != "0")
    job.kill()
    eventually(lambda: not processes(*OURS))
