"""The openib BTL on real libibverbs, over the Soft-RoCE devices of an emulated guest.

rxe0 and rxe1 share one network, and rxe2 and rxe3 another. Two ranks on one device bypass its interface, so faults are
tried with a different device at each end.
"""

import re
import shlex

import pytest

pytestmark = pytest.mark.guest

ONE_DEVICE = ["rxe0"]
TWO_DEVICES = ["rxe0,rxe2"]
ONE_RAIL = ["rxe0", "rxe1"]
TWO_RAILS = ["rxe0,rxe2", "rxe1,rxe3"]

TINY = {"btl_openib_eager_limit": 100, "btl_openib_rndv_eager_limit": 50, "btl_openib_max_send_size": 3333,
        "btl_openib_receive_buffers": 4, "btl_openib_send_buffers": 1, "btl_openib_queue_depth": 1,
        "btl_openib_max_inline_data": 0, "pml_credit_window": 2000, "pml_unexpected_limit": 5000}
# About 2 seconds to give a rail up.
QUICK = {"btl_openib_ib_timeout": 16}
STREAM = "Stream.SurvivesAFault"
SMALL_STREAM = {"SIZE": 400_000, "ROUNDS": 2}

MEND = """for n in 0 1 2 3; do ip link set nic$n up; tc qdisc del dev nic$n root 2>/dev/null || :; done
          while grep -qv ACTIVE /sys/class/infiniband/*/ports/1/state; do sleep 0.1; done"""
COUNT_PACKETS = "grep -H . /sys/class/infiniband/*/ports/1/hw_counters/sent_pkts"


def line(*words):
    return shlex.join(str(word) for word in words)


@pytest.fixture
def job(guest, prefix, build):
    """Runs some tests of tests/mpi/SUITE_tests. The ranks take turns at the lists in `devices`. `before` is a script
    that may break things. The result's `sent` has the packets that each device sent."""

    def run_job(suite, only, devices, parameters={}, env={}, ranks=2, before="", launch=(), wrapper=()):
        command = [prefix / "bin/mpirun", *launch]
        for item in {"btl": "self,openib", **parameters}.items():
            command += ["--mca", *item]
        program = [*wrapper, build / f"tests/mpi/{suite}_tests", f"--gtest_filter={only}"]
        if len(devices) == 1:
            command += ["-n", ranks, "--mca", "btl_openib_if_include", devices[0], *program]
        elif devices:
            for rank in range(ranks):
                setting = f"OMPI_MCA_btl_openib_if_include={devices[rank % len(devices)]}"
                command += ["-n", 1, "env", setting, *program, ":"]
            command.pop()
        else:
            command += ["-n", ranks, *program]
        settings = [f"HALYARD_TEST_{name}={value}" for name, value in env.items()]
        cleanup = f"trap {line(MEND)} EXIT" if "nic" in before + env.get("FAULT", "") else ""
        result = guest("\n".join([cleanup, before, COUNT_PACKETS, line("env", *settings, *command), COUNT_PACKETS]))
        result.sent = {}
        for device, count in re.findall(r"infiniband/(\w+)/.*sent_pkts:(\d+)", result.stdout):
            result.sent[device] = int(count) - result.sent.get(device, 0)
        return result

    return run_job


def assert_passed(result, warnings=0):
    assert result.returncode == 0 and "[  PASSED  ]" in result.stdout, result.stdout[-5000:] + result.stderr[-5000:]
    assert "[  PASSED  ] 0 tests" not in result.stdout
    assert result.stderr.count("lost a rail") == warnings, result.stderr


def used(result):
    return {device for device, packets in result.sent.items() if packets}


# The contract, and the MPI suite

def test_threads(job):
    assert_passed(job("p2p", "Threads.*", ONE_DEVICE, env={"THREADS": 1}))


def test_conformance(guest, build):
    assert_passed(guest(line("env", "HALYARD_TEST_BTLS=openib", build / "tests/unit/transport_tests",
                             "--gtest_filter=Btl/*")))


SETUPS = {"one rail": (ONE_DEVICE, {}), "two rails": (TWO_DEVICES, {}), "tiny limits": (ONE_DEVICE, TINY)}
SUITES = {"p2p": ("-Special.*:Threads.*", 2), "datatype": ("*", 2), "values": ("*", 2), "coll": ("*", 3),
          "comm": ("*", 3), "topo": ("*", 3)}


@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize("suite", SUITES)
def test_mpi_suite(job, suite, setup):
    only, ranks = SUITES[suite]
    devices, parameters = SETUPS[setup]
    result = job(suite, only, devices, parameters, ranks=ranks)
    assert_passed(result)
    assert used(result) == set(devices[0].split(","))


def test_threads_and_sleep(job):
    assert_passed(job("p2p", "Threads.*:Special.AWaitingRank*", ONE_DEVICE, {"mpi_sleep_after_us": 0}, {"THREADS": 1}))


def test_all_pairs_connect_at_once(job):
    assert_passed(job("network", "Sockets.AllPairs*", ["rxe0", "rxe1"], ranks=6))


def test_busy_peers(job):
    parameters = {**QUICK, "btl_openib_connect_timeout": 3, "btl_openib_receive_buffers": 4,
                  "btl_openib_send_buffers": 2}
    assert_passed(job("verbs", "BusyPeers.*", ONE_DEVICE, parameters, {"FOLDER": "/run", "BUSY_MS": 4000}, ranks=4))


def test_connecting_through_a_short_outage(job):
    assert_passed(job("verbs", "Connecting.*", ONE_RAIL, ranks=6, before="ip link set nic0 up"))


# Rails and their loss

def test_long_messages_take_both_rails(job):
    # The first connection over a link can take longer than this job. So one that waits for both rails goes first.
    both_in_use = once_in_use(": nic1") + "; " + once_in_use(": nic3")
    assert_passed(job("network", STREAM, TWO_RAILS, QUICK, {**SMALL_STREAM, "FAULT": both_in_use}))
    result = job("verbs", "Sizes.*", TWO_RAILS, QUICK)
    assert_passed(result)
    assert min(result.sent.values()) > 1000


def test_checksums(job):
    assert_passed(job("network", STREAM, TWO_RAILS, {**QUICK, "pml_checksum": 1}, SMALL_STREAM))


def test_some_loss_loses_no_rail(job):
    assert_passed(job("network", STREAM, ONE_RAIL, QUICK, {"SIZE": 50_000, "ROUNDS": 1},
                      before="tc qdisc add dev nic0 root netem loss 2%"))


DOWN = "ip link set nic{} down"
SILENCE = "tc qdisc add dev nic{} root netem loss 100%"


def once_in_use(fault):
    """A link that was down just before can take a second to connect, and a rail that never came up is not missed."""
    count = f"$(cat /sys/class/infiniband/rxe{re.search('nic(.)', fault)[1]}/ports/1/hw_counters/rcvd_pkts)"
    return f"end=$(({count} + 100)); until [ {count} -gt $end ]; do sleep 0.02; done; {fault}"


@pytest.mark.parametrize("seed, fault", enumerate(fault.format(n) for fault in (DOWN, SILENCE) for n in range(4)))
def test_failover_to_the_other_rail(job, seed, fault):
    result = job("network", STREAM, TWO_RAILS, QUICK, {**SMALL_STREAM, "SEED": seed, "FAULT": once_in_use(fault)})
    assert_passed(result, warnings=1)
    assert ("openib rxe0:1 to rxe1:1" if re.search("nic[01]", fault) else "openib rxe2:1 to rxe3:1") in result.stderr


@pytest.mark.parametrize("seed, fault", enumerate([DOWN.format(0), DOWN.format(1), SILENCE.format(1)], start=10))
def test_failover_to_tcp(job, seed, fault):
    result = job("network", STREAM, ONE_RAIL, {**QUICK, "btl": "self,openib,tcp"},
                 {**SMALL_STREAM, "SEED": seed, "FAULT": once_in_use(fault)})
    assert_passed(result, warnings=1)
    assert "openib rxe0:1 to rxe1:1" in result.stderr


@pytest.mark.parametrize("fault", [DOWN.format(1), SILENCE.format(0)])
def test_the_last_rail_dies(job, fault):
    result = job("network", STREAM, ONE_RAIL, QUICK, {**SMALL_STREAM, "FAULT": once_in_use(fault)})
    assert result.returncode not in (0, 124)
    assert len(re.findall(r"rank \d on node0 has lost its connection to rank \d\n *openib rxe\d:1 to rxe\d:1: ",
                          result.stderr)) == 1, result.stderr


def test_nothing_connects(job):
    result = job("verbs", "ShortMessages.*", ONE_RAIL, {"btl_openib_connect_timeout": 1}, before=SILENCE.format(0))
    assert result.returncode not in (0, 124)
    assert re.search(r"cannot connect to rank \d\n *openib rxe\d:1 to rxe\d:1: no answer in 1 s", result.stderr)


def test_one_rail_of_two_does_not_connect(job):
    assert_passed(job("verbs", "ShortMessages.*:Sizes.ReadOnly*", TWO_RAILS, before=SILENCE.format(0)))


# Memory

@pytest.mark.parametrize("method", ["auto", "put"])
def test_remapped_buffers_and_fork(job, method):
    assert_passed(job("verbs", "Remapped.*:Watched.*:Allocated.*:Sizes.*:Fork.*", ONE_DEVICE,
                      {"pml_rendezvous_method": method}))


def test_only_allocated_memory_is_cached_without_leave_pinned(job):
    assert_passed(job("verbs", "Allocated.*:Uncached.*:Sizes.*", ONE_DEVICE, {"mpi_leave_pinned": 0}))


def test_a_peer_on_an_old_kernel_makes_both_ends_copy(job):
    assert_passed(job("verbs", "Uncached.*:Sizes.ReadOnly*", ONE_DEVICE, env={"OLD_KERNEL_RANK": 1}))


def test_children_keep_their_memory_under_fork_safe(job):
    assert_passed(job("verbs", "Fork.ParentAndChild*", ONE_DEVICE, wrapper=["env", "RDMAV_FORK_SAFE=1"]))


def limited_to(kibibytes):
    """Root is bound by the limit only without this capability."""
    return ["prlimit", f"--memlock={kibibytes * 1024}", "setpriv", "--bounding-set=-ipc_lock"]


@pytest.mark.parametrize("kibibytes", [64, 3000])
def test_little_locked_memory(job, kibibytes):
    result = job("verbs", "Sizes.*", ONE_DEVICE, wrapper=limited_to(kibibytes))
    assert_passed(result)
    assert result.stderr == ""


def test_too_little_locked_memory(job):
    result = job("verbs", "ShortMessages.*", ONE_DEVICE, wrapper=limited_to(4))
    assert result.returncode not in (0, 124) and result.stderr.count("ulimit -l allows 4 KiB") == 1, result.stderr


# Choosing devices

def test_it_outranks_tcp_and_excluded_ports_stay_idle(job):
    result = job("verbs", "ShortMessages.*", [], {"btl": "^sm", "btl_openib_if_exclude": "rxe0,rxe1:1,rxe3"})
    assert_passed(result)
    assert used(result) == {"rxe2"} and result.sent["rxe2"] > 2000 and result.stderr == ""


def test_ipv6_addresses(job):
    assert_passed(job("verbs", "ShortMessages.*", ONE_DEVICE, {"btl_openib_gid_index": 0}))


@pytest.mark.parametrize("parameters, warning", [
    ({"btl_openib_if_include": "mlx5_0"}, 'names "mlx5_0", but the active RDMA ports of node0 are: rxe'),
    ({"btl_openib_gid_index": 9}, "has no GID at index 9"),
], ids=["device", "gid"])
def test_tcp_serves_after_a_warning(job, parameters, warning):
    result = job("verbs", "ShortMessages.*", [], {"btl": "^sm", **parameters})
    assert_passed(result)
    assert not used(result) and result.stderr.count(warning) == 1, result.stderr


def test_no_active_port_is_no_news(job):
    result = job("verbs", "ShortMessages.*", [], {"btl": "^sm"}, before="\n".join(DOWN.format(n) for n in range(4)))
    assert_passed(result)
    assert result.stderr == ""


def test_a_local_job_does_not_load_the_library(job):
    result = job("verbs", "ShortMessages.*", [], {"btl": "^tcp"}, wrapper=["env", "LD_DEBUG=files"])
    assert_passed(result)
    assert "libmpi_abi" in result.stderr and "libibverbs" not in result.stderr


@pytest.mark.parametrize("launch, device, cpus", [
    (["--map-by", "dist", "--mca", "rmaps_dist_device", "nic1", "--bind-to", "core"], "rxe1", ["2", "3"]),
    (["--map-by", "core", "--bind-to", "core"], "rxe0", ["0", "1"]),
    (["--cpu-set", "2,3", "--bind-to", "core"], "rxe1", ["2", "3"]),
], ids=["placed near nic1", "first cores", "last cores"])
def test_short_messages_take_the_nearest_device(job, launch, device, cpus):
    result = job("verbs", "ShortMessages.*", ["rxe0,rxe1"], launch=launch,
                 wrapper=["sh", "-c", 'grep Cpus_allowed_list /proc/self/status; exec "$@"', "sh"])
    assert_passed(result)
    assert sorted(re.findall(r"Cpus_allowed_list:\s*(\S+)", result.stdout)) == cpus
    assert result.sent.pop(device) > 2000 > 10 * max(result.sent.values())


def test_include_and_exclude_together(mpirun, build):
    result = mpirun("-n", 2, "--mca", "btl", "^sm", "--mca", "btl_openib_if_include", "a",
                    "--mca", "btl_openib_if_exclude", "b", build / "tests/mpi/verbs_tests")
    assert result.returncode != 0 and "are both set" in result.stderr
