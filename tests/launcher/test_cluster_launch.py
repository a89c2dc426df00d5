"""Starting jobs over ssh, and what travels along the daemons' tree."""

import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest

pytestmark = [pytest.mark.usefixtures("rig"), pytest.mark.inside("cluster", 3)]

CHAIN = ["--mca", "routed_radix", 1, "--bind-to", "none", "-H", "n1,n2,n3"]
WHERE = ["sh", "-c", "echo $PMIX_RANK $(hostname)"]


def lines_of(result):
    assert (result.returncode, result.stderr) == (0, "")
    return sorted(result.stdout.splitlines())


def with_cores(prefix, cores):
    return f"daemon=\"env 'HWLOC_SYNTHETIC=core:{cores} pu:1' {prefix}/bin/halyardd\""


def script(name, text):
    Path(name).write_text("#!/bin/sh\n" + text)
    Path(name).chmod(0o755)
    return Path(name).absolute()


@pytest.mark.inside("cluster", 6)
@pytest.mark.parametrize("tree_spawn", [True, False])
def test_the_modex_crosses_a_tree_and_mpirun_has_only_its_children(start, probe, processes, eventually, run,
                                                                   tree_spawn):
    job = start("--mca", "routed_radix", 2, "--mca", "plm_rsh_no_tree_spawn", int(not tree_spawn), "-H",
                "n2:2,n3,n4:3,n5,n6:2", "--map-by", "node", "--bind-to", "none", "sh", "-c", '"$0" && exec cat', probe,
                stdin=subprocess.PIPE)
    assert sorted(job.stdout.readline().split(",")[0] for _ in range(9)) == [f"rank {rank} of 9" for rank in range(9)]
    assert len(processes("ssh", host="n1")) == (2 if tree_spawn else 5)
    assert run("ss", "-Htnp", "state", "established").stdout.count('"mpirun"') == 2
    assert job.communicate() == ("", "") and job.returncode == 0
    eventually(lambda: not processes("halyardd"))


def test_data_can_be_fetched_after_its_owner_and_a_neighbour_have_gone(start, probe, processes, eventually):
    job = start("--mca", "routed_radix", 1, "--bind-to", "none", "-H", "n1:2,n2:2,n3:2", "--stdin", 5, probe, "outlast",
                5, stdin=subprocess.PIPE)
    assert len({job.stdout.readline() for _ in range(5)}) == 5
    eventually(lambda: len(processes("modex_probe")) == 1)
    output, errors = job.communicate()
    assert (job.returncode, errors) == (0, "") and output.startswith("rank 5 of 6")


@pytest.mark.parametrize("hosts", ["n1:5", "n1:2,n2:2,n3"])
def test_programs_in_turn_each_get_their_own_data(mpirun, probe, hosts):
    # Rank 0 stays in each program for a while, so that the others are already in the next one's fence.
    runs = 'for run in 1 2 3; do sleep $((PMIX_RANK == 0))e-1 | PROBE_RUN=$run "$0" outlast 0 || exit; done'
    assert len(lines_of(mpirun("--bind-to", "none", "-H", hosts, "sh", "-c", runs, probe))) == 15


def test_only_the_first_warning_on_a_topic_is_shown(mpirun, probe):
    result = mpirun(*CHAIN, "sh", "-c", 'PROBE_WARNING=topic$((PMIX_RANK % 2)) exec "$0"', probe)
    assert sorted(result.stderr.splitlines()) == [f"halyard: warning: beware of topic{topic}" for topic in (0, 1)]


def test_each_host_is_mapped_by_its_own_topology(mpirun, prefix):
    Path("hosts").write_text(f"n2 {with_cores(prefix, 1)}\nn3 {with_cores(prefix, 3)}\n")
    assert lines_of(mpirun("--hostfile", "hosts", "--bind-to", "none", *WHERE)) == ["0 n2", "1 n3", "2 n3", "3 n3"]


def test_hosts_are_added_when_the_first_turn_out_too_small(mpirun, prefix):
    Path("hosts").write_text(f"n2 {with_cores(prefix, 1)}\nn3 slots=8\n")
    result = mpirun("--hostfile", "hosts", "-n", 3, "--bind-to", "none", *WHERE, env={"HWLOC_SYNTHETIC": "core:8 pu:1"})
    assert lines_of(result) == ["0 n2", "1 n3", "2 n3"]


def test_unused_hosts_and_this_one_need_no_login(mpirun):
    Path("hosts").write_text("10.77.1.1 slots=1 port=9\nn2 slots=1 username=root port=22\nn3 slots=1 port=9\n")
    assert lines_of(mpirun("--hostfile", "hosts", "-n", 2, *WHERE)) == ["0 n1", "1 n2"]


def test_words_stay_words(mpirun, prefix):
    folder = Path("it's $(touch made); here").absolute()
    (folder / "bin").mkdir(parents=True)
    script(folder / "bin/halyardd", f'FROM=prefix exec "{prefix}/bin/halyardd"')
    Path("hosts").write_text(f'n2 prefix="{folder}"\n')
    word = "a 'b' \"c\" `touch made` $HOME\n;*"
    for place in (["--hostfile", "hosts"], ["-H", "n2", "--prefix", folder]):
        result = mpirun(*place, "-n", 1, "-x", f"WORD={word}", "sh", "-c", 'printf "%s|" "$FROM" "$WORD" "$0"', word)
        assert result.stdout == f"prefix|{word}|{word}|"
    assert not list(Path("/run/rig").rglob("made"))
    assert lines_of(mpirun("-H", "n2", "--prefix", "/opt/openmpi", *WHERE)) == ["0 n2"]


def test_what_a_remote_rank_inherits(mpirun):
    names = ["PRIVATE", "SHARED", "OMP_NUM_THREADS", "OMPI_MCA_btl", "HALYARD_HOSTS_ARE_ALIKE", "PWD"]
    result = mpirun("-H", "n2", "-x", "SHARED", "--mca", "btl", "self", "printenv", *names,
                    env={"PRIVATE": "no", "SHARED": "yes", "OMP_NUM_THREADS": "1"})
    assert result.stdout.split() == ["yes", "1", "self", "1", os.getcwd()]


def test_a_host_without_the_current_folder_uses_the_home_folder(mpirun):
    os.mkdir("/dev/shm/only-here")
    assert lines_of(mpirun("-H", "n2", "pwd", cwd="/dev/shm/only-here")) == ["/run/rig/home"]
    result = mpirun("-H", "n2", "--wdir", "/dev/shm/only-here", "pwd")
    assert result.returncode == 1 and result.stderr.startswith("mpirun: on n2: cannot use the working directory")


def test_every_host_looks_for_programs_from_mpiruns_folder(mpirun):
    os.mkdir("tools")
    script("tools/app", "echo meant $PWD")
    os.mkdir("/run/rig/home/tools")
    script("/run/rig/home/tools/app", "echo other")
    for words in (["tools/app"], ["--path", "tools", "app"]):
        assert lines_of(mpirun("-H", "n1,n2", "--wdir", "/usr", *words)) == ["meant /usr"] * 2


def test_the_remote_shell_and_its_options_can_be_chosen(mpirun):
    agent = script("agent", 'echo "$1 $2 $3" >log; shift 2; exec ssh "$@"')
    result = mpirun("-H", "n2", "--mca", "plm_rsh_agent", f"no-such-shell : {agent} first", "--mca", "plm_ssh_args",
                    "second", *WHERE)
    assert lines_of(result) == ["0 n2"] and Path("log").read_text() == "first second n2\n"


def test_mpirun_logs_in_itself_where_hosts_may_not(mpirun):
    agent = script("agent", '[ "$(hostname)" = n1 ] || exit 255; exec ssh "$@"')
    assert lines_of(mpirun(*CHAIN, "--mca", "plm_rsh_agent", agent, *WHERE)) == ["0 n1", "1 n2", "2 n3"]


def test_mpirun_logs_in_itself_where_hosts_lack_the_remote_shell(mpirun):
    agent = script("/dev/shm/only-here", 'exec ssh "$@"')
    assert lines_of(mpirun(*CHAIN, "--mca", "plm_rsh_agent", agent, *WHERE)) == ["0 n1", "1 n2", "2 n3"]


def test_the_secret_comes_on_standard_input_only(start, processes):
    agent = script("agent", 'tee ticket | ssh "$@"')
    job = start("-H", "n2", "--mca", "plm_rsh_agent", agent, "sh", "-c", "echo; exec sleep 1000")
    job.stdout.readline()
    secret = Path("ticket").read_text().split()[2][:32]
    found = processes("mpirun", "ssh", "halyardd", "sleep")
    assert len(found) == 4
    for file in (Path(f"/proc/{number}/{name}").read_bytes() for number in found for name in ("cmdline", "environ")):
        assert secret.encode() not in file and bytes.fromhex(secret) not in file


def test_strangers_are_dropped_and_delay_nothing(start, eventually):
    agent = script("agent", 'touch waiting; until [ -e go ]; do sleep 0.01; done; exec ssh "$@"')
    job = start("-H", "n2", "--mca", "plm_rsh_agent", agent, "--mca", "oob_tcp_dynamic_ipv4_ports", "5000-5001", *WHERE)
    eventually(Path("waiting").exists)
    silent = [socket.create_connection(("n1", 5000)) for _ in range(200)]
    knock = b"halyardd" + (1).to_bytes(4, "little") + bytes(4) + b"\xff" * 4 + bytes(16)
    for text, answer_size in [(b"GET / HTTP/1.0\r\n".ljust(len(knock)), 0), (knock + bytes(8), 24)]:
        with socket.create_connection(("n1", 5000), timeout=60) as stranger:
            stranger.sendall(text)
            assert len(stranger.makefile("rb").read()) == answer_size
    Path("go").touch()
    assert job.communicate() == ("0 n2\n", "") and job.returncode == 0
    for connection in silent:
        connection.close()


@pytest.mark.parametrize("network", ["eth1", "fd77::/64", "all"])
def test_daemons_find_a_way_past_addresses_that_lead_nowhere(start, run, network):
    for host in (1, 2, 3):
        setup = f"""ip link add docker0 up type bridge; ip address add 172.17.0.1/16 dev docker0
                    ip address add fd77::{host}/64 dev eth1 nodad"""
        assert run("/run/rig/on", f"n{host}", "sh", "-ec", setup).returncode == 0
    choice = ["oob_tcp_if_exclude", "10.77.0.0/16"] if network == "all" else ["oob_tcp_if_include", network]
    job = start(*CHAIN, "--mca", *choice, "--mca", "oob_tcp_dynamic_ipv4_ports", 5000, "sh", "-c", "echo; exec cat",
                stdin=subprocess.PIPE)
    assert [job.stdout.readline() for _ in range(3)] == ["\n"] * 3
    connection = run("ss", "-Htn", "state", "established", "sport", "5000").stdout
    assert ("10.77.2.2" if network == "eth1" else "fd77::2") in connection
    assert job.communicate() == ("", "") and job.returncode == 0


def test_input_reaches_remote_ranks(mpirun):
    text = "x" * 3_000_000
    assert lines_of(mpirun(*CHAIN, "--stdin", 2, "wc", "-c", input=text)) == ["0", "0", "3000000"]
    result = mpirun(*CHAIN, "--stdin", "all", "sh", "-c", "[ $PMIX_RANK = 1 ] || wc -c", input=text)
    assert lines_of(result) == ["3000000"] * 2


def test_a_slow_reader_holds_up_remote_ranks(start, processes, eventually):
    job = start(*CHAIN, "yes", "x" * 1000)
    eventually(lambda: len(processes("yes")) == 3)
    history = []

    def has_stalled():
        history.append(sum(int(Path(f"/proc/{rank}/io").read_text().split()[3]) for rank in processes("yes")))
        return len(history) > 20 and history[-1] == history[-20]

    eventually(has_stalled)
    assert history[-1] < 100e6
    assert set(job.stdout.read(1001 * 120_000).splitlines()) == {"x" * 1000}


def test_signals_reach_every_host(start):
    job = start(*CHAIN, "sh", "-c", "trap 'echo usr1' USR1; trap 'echo term; exit' TERM; echo up; "
                "while :; do sleep 0.05 & wait; done 2>/dev/null")
    for word, following in [("up", signal.SIGUSR1), ("usr1", signal.SIGINT), ("term", 0)]:
        assert [job.stdout.readline() for _ in range(3)] == [word + "\n"] * 3
        job.send_signal(following)
    assert job.wait(60) == 130
