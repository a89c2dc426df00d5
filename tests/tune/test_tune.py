"""halyard_tune. Which algorithm wins is the machine's affair, so the tests rig the contest where that matters."""

import json
import os
import re

import pytest

# Makes the broadcasts of halyard_tune slow, unless they use the algorithm that suits their size.
RIGGED = """
#include <mpi.h>
#include <unistd.h>
int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  int index, forced;
  MPI_T_cvar_handle handle;
  MPI_T_cvar_get_index("coll_tuned_bcast_algorithm", &index);
  MPI_T_cvar_handle_alloc(index, 0, &handle, 0);
  MPI_T_cvar_read(handle, &forced);
  MPI_T_cvar_handle_free(&handle);
  if (forced != (count == 4 || count == 16 ? 3 : 0)) usleep(20000);
  return PMPI_Bcast(buffer, count, type, root, comm);
}
"""


@pytest.fixture
def tune(mpirun, prefix, tmp_path):
    def run_tune(*arguments, ranks=2, launch=()):
        return mpirun("-n", ranks, *launch, prefix / "bin/halyard_tune", *arguments, cwd=tmp_path)

    return run_tune


@pytest.fixture(scope="module")
def rigged(run, prefix, tmp_path_factory):
    """Options of mpirun."""
    folder = tmp_path_factory.mktemp("rigged")
    (folder / "rigged.c").write_text(RIGGED)
    result = run(prefix / "bin/mpicc", "-shared", "-fPIC", folder / "rigged.c", "-o", folder / "rigged.so")
    assert result.returncode == 0, result.stderr
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return ["-x", f"LD_PRELOAD={folder}/rigged.so", "-x", f"ASAN_OPTIONS={sanitizer}"]


def blocks_in(path):
    return json.loads(path.read_text())["collectives"]


def test_every_collective_is_timed_and_the_file_is_read_back(tune, run, prefix, tmp_path):
    result = tune("--max-size", 8, "--seconds", 100, ranks=3)
    assert result.returncode == 0, result.stderr
    timed = re.findall(r"^ *(\d+)/14 +(\w+)", result.stdout, re.MULTILINE)
    assert [int(number) for number, _ in timed] == list(range(1, 15)) and len({name for _, name in timed}) == 14
    assert run(prefix / "bin/halyard_info", "--check-rules", tmp_path / "halyard-rules.json").returncode == 0
    assert os.listdir(tmp_path) == ["halyard-rules.json"]


def test_only_a_winner_gets_a_rule(tune, rigged, tmp_path):
    steered = ["--mca", "coll_tuned_bcast_algorithm", 1, "--mca", "coll_tuned_dynamic_rules_filename", "absent"]
    result = tune("-c", "bcast", "-m", 512, "-o", "rules", launch=rigged + steered)
    assert result.returncode == 0, result.stderr
    assert blocks_in(tmp_path / "rules") == {"bcast": [{
        "comm_size_min": 2, "comm_size_max": 2, "comm_rank_distribution": "single-node",
        "rules": [{"msg_size_min": 17, "msg_size_max": 256, "alg": "pipeline"}]}]}


def test_an_update_keeps_other_rules_and_puts_the_default_ahead_of_them(tune, rigged, tmp_path):
    (tmp_path / "classic").write_text("1  7 1  2 1  0 6 0 0\n")
    (tmp_path / "classic").chmod(0o640)
    (tmp_path / "link").symlink_to("classic")
    result = tune("-c", "bcast", "-m", 8, "-o", "link", "--update", launch=rigged)
    assert result.returncode == 0, result.stderr
    assert [(block["comm_size_max"], block["rules"][0]["alg"]) for block in blocks_in(tmp_path / "classic")["bcast"]] \
        == [(2, "ignore"), ("inf", "binomial")]
    assert (tmp_path / "link").is_symlink() and (tmp_path / "classic").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("hosts, ranks, expected", [
    ("n1:1,n2:1", 2, [("one-per-node", "pipeline")]),
    ("n1:2,n2:1", 3, [("single-node", "ignore"), ("one-per-node", "ignore"), ("any", "pipeline")]),
])
def test_rules_are_for_ranks_that_lie_alike(rig, prefix, rigged, tmp_path, hosts, ranks, expected):
    # The hosts share the part of /tmp that holds the working directory, and so the rigged library too.
    result = rig("cluster", 2, prefix / "bin/mpirun", "--host", hosts, "-n", ranks, "--bind-to", "none", "-x",
                 "LSAN_OPTIONS", *rigged, prefix / "bin/halyard_tune", "-c", "bcast", "-m", 32, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    blocks = blocks_in(tmp_path / "halyard-rules.json")["bcast"]
    assert [(block["comm_rank_distribution"], block["rules"][0]["alg"]) for block in blocks] == expected


def test_the_budget_ends_the_trials(tune, rigged):
    # Each of the ten rigged cases takes 0.6 s or more.
    result = tune("-c", "bcast", "--seconds", 2, launch=rigged)
    assert "The time is up" in result.stdout and " 10/10 " not in result.stdout


def test_an_interrupted_run_leaves_the_file_alone(tune, rigged, tmp_path):
    (tmp_path / "rules").write_text("precious")
    assert tune("-c", "bcast", "-o", "rules", launch=[*rigged, "--timeout", 1]).returncode != 0
    assert os.listdir(tmp_path) == ["rules"] and (tmp_path / "rules").read_text() == "precious"


@pytest.mark.parametrize("ranks, arguments, message", [
    (1, [], "one rank has nothing to tune"),
    (2, ["--seconds", "soon"], '"soon"'),
    (2, ["--seconds"], "--seconds needs a value"),
    (2, ["-c", "bcast,gatherv"], '"gatherv" is no collective with a choice'),
    (2, ["rules"], 'unknown option "rules"'),
    (2, ["-o", "absent/rules"], "absent/rules: No such file"),
    (2, ["-o", "."], "not a regular file"),
    (2, ["-o", "rules", "--update"], "rules:1"),
])
def test_mistakes_are_told_once_and_before_any_timing(tune, tmp_path, ranks, arguments, message):
    (tmp_path / "rules").write_text("precious")
    result = tune(*arguments, ranks=ranks)
    assert (result.returncode, result.stdout, result.stderr.count(message)) == (1, "", 1), result.stderr
    assert (tmp_path / "rules").read_text() == "precious"


def test_help_needs_no_launcher(run, prefix):
    result = run(prefix / "bin/halyard_tune", "--help")
    assert result.returncode == 0 and "--seconds" in result.stdout
