"""The mapper through mpirun: Open MPI's recorded answers, and topologies with devices. No host is contacted."""

import json
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"
CASES = [json.loads(line) for line in (DATA / "cases.jsonl").read_text().splitlines()]


def threads(first, last):
    return list(range(first, last + 1))


# Halyard's answers where Open MPI's is a defect or a 4.x default, as each rank's host and hardware threads.
DIFFERENT = {
    "node-uneven": [(f"n{host}", threads(2 * core, 2 * core + 1))
                    for host, core in [(0, 0), (1, 0), (2, 0), (1, 1), (2, 1), (1, 2), (2, 2)]],
    "npernode": [(host, pus) for host in ("n0", "n1", "n2") for pus in (threads(0, 7), threads(8, 15))],
    "oversubscribe": [("n0", None)] * 4 + [("n1", None)] * 3,
    "v4-socket-bind-core": [("n0", [core]) for core in (0, 1, 2, 6, 7, 8)] + [("n1", [0]), ("n1", [6])],
    "dist-auto-two-devices": [("n0", [12, 13]), ("n0", [14, 15]), ("n0", [0, 1])],
}


@pytest.fixture
def dry_run(mpirun, tmp_path):
    def run_on(topology, *arguments):
        result = mpirun("--do-not-launch", "--display", "map:json", *arguments, cwd=tmp_path,
                        env={"HWLOC_XMLFILE": str(DATA / "topologies" / topology)})
        return result, [json.loads(line) for line in result.stdout.splitlines()]

    return run_on


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reference_case(dry_run, tmp_path, case):
    for name, text in case["files"].items():
        (tmp_path / name).write_text(text)
    result, ranks = dry_run(case["topology"], *case["args"])
    fields = ("rank", "app", "host", "pus")
    if not case["match"]:
        assert [(rank["host"], rank["pus"]) for rank in ranks] == DIFFERENT[case["id"]], result.stderr
    elif case["outcome"] == "refused":
        assert result.returncode != 0 and not ranks and "cannot" in result.stderr
    else:
        assert result.returncode == 0, result.stderr
        assert [[rank[key] for key in fields] for rank in ranks] == [[rank[key] for key in fields]
                                                                     for rank in case["ranks"]]


@pytest.mark.parametrize("topology, device, expected", [
    ("hca-and-ethernet.xml", "eth0", [("eth0", 4), ("eth0", 6), ("eth0", 0), ("eth0", 2)]),
    ("hca-and-ethernet.xml", "auto", [("mlx5_0", 8), ("mlx5_0", 10), ("mlx5_0", 12), ("mlx5_0", 14)]),
    ("two-hcas.xml", "mlx5_1,mlx5_0", [("mlx5_1", 0), ("mlx5_1", 2), ("mlx5_0", 12), ("mlx5_0", 14)]),
    ("two-numa-nics.xml", "nic1", [("nic1", 2), ("nic1", 3), ("nic1", 0), ("nic1", 1)]),
    ("two-numa-nics.xml", "auto", [("nic0", 0), ("nic0", 1), ("nic1", 2), ("nic1", 3)]),
])
def test_devices_are_found_in_the_topology(dry_run, topology, device, expected):
    result, ranks = dry_run(topology, "-n", 4, "--map-by", "dist", "--mca", "rmaps_base_dist_hca", device,
                            "--bind-to", "core", "true")
    assert [(rank["device"], rank["pus"][0]) for rank in ranks] == expected, result.stderr


def test_a_missing_topology_file_is_an_error(dry_run):
    result, ranks = dry_run("absent.xml", "true")
    assert result.returncode != 0 and not ranks and "HWLOC_XMLFILE" in result.stderr
