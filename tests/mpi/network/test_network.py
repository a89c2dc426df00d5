"""The tcp BTL and the PML's rails, on loopback and between the hosts of a cluster."""

import re
import shlex

import pytest

TCP = {"btl": "self,tcp"}
STREAM = "Stream.SurvivesAFault"
MB = 1_000_000


def words(parameters):
    return [word for item in parameters.items() for word in ("--mca", *item)]


@pytest.fixture
def local(mpirun, build):
    """Runs some tests over loopback."""
    return lambda only, ranks=2, parameters={}, env={}: mpirun(
        "-n", ranks, *words({**TCP, **parameters}), build / "tests/mpi/network_tests", f"--gtest_filter={only}",
        env={f"HALYARD_TEST_{name}": str(value) for name, value in env.items()})


@pytest.fixture
def cluster(rig, prefix, build):
    """Runs some tests with a rank on each host, after the shell commands in `setup`, in which `on HOST` is known. The
    result's `sent` has the bytes that left n1 by each interface."""

    def run_tests(only, setup="", parameters={}, env={}, hosts=2, launch=()):
        settings = {f"HALYARD_TEST_{name}": str(value) for name, value in env.items()}
        exports = [word for name in [*settings, "LSAN_OPTIONS"] for word in ("-x", name)]
        command = [prefix / "bin/mpirun", "--host", ",".join(f"n{host + 1}" for host in range(hosts)), "--bind-to",
                   "none", *launch, *words(parameters), *exports,
                   build / "tests/mpi/network_tests", f"--gtest_filter={only}"]
        script = f"""set -e; PATH=$RIG_DIR:$PATH
                     {setup}
                     {shlex.join(map(str, command))}
                     grep -H . /sys/class/net/*/statistics/tx_bytes"""
        result = rig("cluster", hosts, "bash", "-c", script, env=settings)
        counts = re.findall(r"net/(\w+)/statistics/tx_bytes:(\d+)", result.stdout)
        result.sent = {name: int(count) for name, count in counts}
        return result

    return run_tests


def assert_passed(result, warnings=0):
    assert result.returncode == 0 and "[  PASSED  ]" in result.stdout, result.stdout + result.stderr
    assert "[  PASSED  ] 0 tests" not in result.stdout
    assert result.stderr.count("lost a rail") == warnings, result.stderr


def assert_failed_once(result, pattern):
    assert result.returncode != 0 and len(re.findall(pattern, result.stderr)) == 1, result.stderr


def each(hosts, command):
    """`command` on each host, with its number in place of {0}."""
    return "\n".join(f"on n{host} sh -ec {shlex.quote(command.format(host))}" for host in hosts)


def test_nothing_is_stranded(local, tmp_path):
    assert_passed(local("Sockets.NothingIsStranded*", env={"FOLDER": tmp_path}))


def test_nothing_is_stranded_between_hosts(cluster):
    assert_passed(cluster("Sockets.NothingIsStranded*", env={"FOLDER": "/run/rig"}))


def test_strangers(local):
    assert_passed(local("Sockets.Strangers*", ranks=8))


def test_all_pairs_connect_at_once(local):
    assert_passed(local("Sockets.AllPairs*", ranks=16))


def test_port_range(cluster):
    assert_passed(cluster("Sockets.Ports*", parameters={"btl_tcp_port_min_v4": 7000, "btl_tcp_port_range_v4": 2},
                          env={"FIRST_PORT": 7000, "LAST_PORT": 7001}))


def test_port_range_too_small(rig, prefix, build):
    result = rig("cluster", 1, prefix / "bin/mpirun", "-n", 3,
                 *words({**TCP, "btl_tcp_port_min_v4": 7000, "btl_tcp_port_range_v4": 2}),
                 build / "tests/mpi/network_tests")
    assert result.returncode != 0 and "no TCP port from 7000 to 7001 is free" in result.stderr


@pytest.mark.parametrize("subnet", ["10.0.0.0/33", "10.0.0/8", "fd00::/x"])
def test_bad_subnet(local, subnet):
    result = local("Sockets.AllPairs*", parameters={"btl_tcp_if_include": f"eth0,{subnet}"})
    assert result.returncode != 0 and f'"{subnet}" is neither an interface nor a subnet' in result.stderr


def test_long_messages_take_both_rails(cluster):
    result = cluster(STREAM)
    assert_passed(result)
    assert min(result.sent["eth0"], result.sent["eth1"]) > 5 * MB


def test_a_faster_rail_takes_more(cluster):
    limit = "tc qdisc add dev {} root tbf rate {} burst 100kb latency 20ms"
    result = cluster(STREAM, each([1, 2], limit.format("eth0", "100mbit") + ";" + limit.format("eth1", "800mbit")))
    assert_passed(result)
    assert result.sent["eth1"] > 2 * result.sent["eth0"]


@pytest.mark.parametrize("name, value", [("include", "eth1"), ("include", " 10.77.2.0/24 ,ib0"), ("exclude", "lo,eth0"),
                                         ("exclude", "10.77.0.0/23")])
def test_interface_lists(cluster, name, value):
    result = cluster(STREAM, parameters={f"btl_tcp_if_{name}": value})
    assert_passed(result)
    assert result.sent["eth0"] < MB < result.sent["eth1"]


def test_no_interface_left(cluster):
    result = cluster(STREAM, parameters={"btl_tcp_if_include": "ib0"})
    assert result.returncode != 0 and 'btl_tcp_if_include is "ib0"' in result.stderr and "eth0, eth1" in result.stderr


@pytest.mark.parametrize("near, far", [("eth0", "eth1"), ("eth1", "eth0")])
def test_short_messages_take_the_near_device(cluster, near, far):
    result = cluster("Sockets.ShortMessagesOnly", launch=["-x", f"HALYARD_NEAR_DEVICE={near}"])
    assert_passed(result)
    assert result.sent[far] < MB < result.sent[near]


def test_ipv6_only(cluster):
    setup = each([1, 2], "ip address flush dev eth1 scope global; ip address add fd77::{0}/64 dev eth1 nodad")
    result = cluster(STREAM, setup, {"btl_tcp_disable_family": 4})
    assert_passed(result)
    assert result.sent["eth0"] < MB < result.sent["eth1"]


ROUTED = "ip address flush dev eth1; ip address add 10.9.{0}.1/24 dev eth1; ip route add 10.9.0.0/16 dev eth1"


def test_hosts_in_different_subnets(cluster):
    result = cluster(STREAM, each([1, 2], ROUTED), {"btl_tcp_if_exclude": "eth0"})
    assert_passed(result)
    assert result.sent["eth0"] < MB < result.sent["eth1"]


def dead_end(name, address):
    return (f"ip link add {name} up type veth peer name {name}-end; ip link set {name}-end up; "
            f"ip address add {address} dev {name}")


@pytest.mark.parametrize("address", ["172.17.0.1/16", "172.17.0.{0}/16", "172.17.{0}.1/24"])
def test_an_interface_that_leads_nowhere(cluster, address):
    assert_passed(cluster(STREAM, each([1, 2, 3], dead_end("docker0", address)), hosts=3))


def test_only_a_routed_path_works(cluster):
    setup = each([1, 2], dead_end("ib0", "172.17.0.{0}/16") + ";" + ROUTED)
    assert_passed(cluster(STREAM, setup, {"btl_tcp_if_exclude": "eth0"}))


def test_nothing_connects(cluster):
    result = cluster(STREAM, each([1, 2], dead_end("ib0", "172.17.0.{0}/16")),
                     {"btl_tcp_if_include": "ib0", "btl_tcp_connect_timeout": 1})
    assert_failed_once(result, r"cannot connect to rank \d\n *tcp ib0 to ib0: 172.17.0.\d to 172.17.0.\d port")


def test_a_busy_peer_is_not_a_lost_one(cluster):
    quick = {"pml_failover_after_ms": 1000, "pml_give_up_after_ms": 1500, "pml_credit_window": "100m"}
    assert_passed(cluster("Sockets.ABusyPeer*", parameters=quick, env={"BUSY_MS": 4000}))


# The last drops every packet that is longer than its bucket, without a word to the sender.
FAULTS = {"near end down": "ip link set {0} down", "far end down": "$RIG_DIR/on n2 ip link set {0} down",
          "silent loss": "$RIG_DIR/on n2 tc qdisc add dev {0} root tbf rate 8bit burst 1 limit 1"}
ETH1_DOWN = {"FAULT": FAULTS["far end down"].format("eth1")}
QUICK = {"pml_failover_after_ms": 1000}


@pytest.mark.parametrize("seed, interface, fault", [(seed, interface, fault) for seed, (interface, fault) in enumerate(
    (interface, fault) for interface in ("eth0", "eth1") for fault in FAULTS)])
def test_failover(cluster, seed, interface, fault):
    result = cluster(STREAM, parameters=QUICK, hosts=2 + seed % 2,
                     env={"SEED": seed, "FAULT": FAULTS[fault].format(interface)})
    assert_passed(result, warnings=1)
    assert f"tcp {interface} to {interface}" in result.stderr


@pytest.mark.parametrize("parameters", [{"pml_checksum": 1}, {"pml_rendezvous_method": "pipeline"}], ids=str)
def test_failover_of_copied_messages(cluster, parameters):
    assert_passed(cluster(STREAM, parameters={**QUICK, **parameters}, env=ETH1_DOWN), warnings=1)


def test_a_passing_outage_does_not_trade_a_live_rail_for_a_dead_one(cluster):
    switch = "nsenter --target 1 --net ip link set"
    outage = f"{switch} n2-1 nomaster; {switch} n2-0 nomaster; sleep 3; {switch} n2-0 master br0"
    result = cluster(STREAM, parameters=QUICK, env={"FAULT": outage, "SIZE": 30_000})
    assert result.returncode == 0 and "eth0" not in result.stderr, result.stderr


def test_bursts_beside_a_long_message(cluster):
    assert_passed(cluster("Sockets.BurstsBeside*"))


def test_a_cancelled_first_send_leaves_nothing_behind(local):
    for _ in range(10):
        result = local("Sockets.CancelledFirstSends", ranks=11)
        assert (result.returncode, result.stderr) == (0, "")


def test_the_last_rail_dies(cluster):
    result = cluster(STREAM, parameters={**QUICK, "btl_tcp_if_include": "eth1", "pml_give_up_after_ms": 1000},
                     env={"FAULT": FAULTS["silent loss"].format("eth1")})
    assert_failed_once(result, r"rank \d on n\d has lost its connection to rank \d\n *tcp eth1 to eth1: ")


def test_failover_turned_off(cluster):
    result = cluster(STREAM, parameters={**QUICK, "pml_failover": 0}, env=ETH1_DOWN)
    assert result.returncode != 0 and "pml_failover is off" in result.stderr


@pytest.mark.parametrize("size, gap", [(3_000_000, 500_000), (200, 2000)])
def test_bit_flips_are_mended(local, size, gap):
    assert_passed(local("Stream.SurvivesBitFlips", 3, {"pml_checksum": 1}, {"SIZE": size, "GAP": gap}))


def test_bit_flips_are_mended_on_two_rails(cluster):
    assert_passed(cluster("Stream.SurvivesBitFlips", parameters={"pml_checksum": 1}))


def test_bit_flips_matter_without_checksums(local):
    assert "wrong data in round" in local("Stream.SurvivesBitFlips").stderr


def test_lasting_damage_is_an_error(local):
    result = local("Stream.SurvivesBitFlips", 2, {"pml_checksum": 1}, {"GAP": 3000})
    assert "wrong data" not in result.stderr
    assert_failed_once(result, r"data from rank \d to rank \d keeps arriving damaged")


def test_ranks_must_agree_on_checksums(mpirun, build):
    program = [build / "tests/mpi/network_tests", "--gtest_filter=Sockets.AllPairs*"]
    result = mpirun(*words(TCP), "-n", 1, *program, ":", "-n", 1, "env", "OMPI_MCA_pml_checksum=1", *program)
    assert result.returncode != 0 and "differ in pml_checksum" in result.stderr
