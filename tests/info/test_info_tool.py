"""halyard_info, and parameters on their way through mpirun."""

import json
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs/parameters.md"


@pytest.fixture
def info(run, prefix):
    def output(*arguments, **options):
        result = run(prefix / "bin/halyard_info", *arguments, **options)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    return output


@pytest.fixture
def parameters(info):
    return lambda *arguments, **options: {entry["name"]: entry for entry in
                                          json.loads(info("--json", *arguments, **options))["parameters"]}


def test_the_manual_lists_todays_parameters(info):
    reference = MANUAL.read_text().split("<!-- generated")[1].split("\n", 1)[1]
    assert reference == info("--markdown"), "run `make parameter-reference`"


def test_the_summary_describes_the_installation(info, run, prefix):
    assert f"Prefix: {prefix.resolve()}\n" in info()
    assert run(prefix / "bin/ompi_info").stdout == info()
    assert info("--path", "libdir", "--parsable") == f"path:libdir:{prefix.resolve()}/lib\n"


def test_open_mpis_other_queries(info, parameters):
    assert info("--parsable", "--version") == f"halyard:version:full:{info('--version').split()[1]}\n"
    assert "Configure host: " in info("--hostname")
    assert info("--all", "--internal", "--show-failed") == info("--all")
    assert parameters("--param", "pml", "ob1") == parameters("--param", "pml", "all") != {}


def test_a_readable_entry_has_open_mpis_form(info):
    assert ('MCA rmaps dist: parameter "rmaps_dist_device" (current value: "ib0", data source: command line, '
            'level: 2 user/detail, type: string') in info("--param", "rmaps", "dist",
                                                          "--mca", "rmaps_base_dist_hca", "ib0")


def test_parsable_fields_come_in_open_mpis_order(info):
    start = "mca:rmaps:base:param:rmaps_base_oversubscribe:"
    text = info("--all", "--parsable", env={"OMPI_MCA_rmaps_base_oversubscribe": "yes"})
    fields = [line[len(start):] for line in text.splitlines() if line.startswith(start)]
    assert fields.pop(4).startswith("help:Allow")
    assert fields == ["value:true", "source:environment", "status:read-only", "level:1", "enumerator:value:0:false",
                      "enumerator:value:1:true", "deprecated:no", "type:bool", "disabled:false"]


def test_filters_choose_from_all_parameters(parameters):
    everything = parameters("--all")
    assert parameters("--param", "all", "all") == everything
    assert all(entry["help"] and 1 <= entry["level"] <= 9 for entry in everything.values())
    for arguments, key, value in [(["--level=1"], "level", 1), (["--type", "bool"], "type", "bool"),
                                  (["--param", "hwloc", "all"], "framework", "hwloc")]:
        chosen = parameters(*arguments)
        assert chosen and chosen == {name: entry for name, entry in everything.items() if entry[key] == value}
    assert parameters("--param", "rmaps", "absent") == {}


def test_a_selection_hides_the_other_components(info, parameters):
    def components(*arguments):
        chosen = parameters("--param", "btl", "all", *arguments).values()
        return {entry["component"]: entry["selected"] for entry in chosen}

    assert components()["sm"] and "sm" not in components("--mca", "btl", "self")
    marked = components("--mca", "btl", "^vader", "--show-unselected")
    assert marked["self"] and not marked["sm"]
    assert "MCA (-) btl sm: parameter" in info("--param", "btl", "vader", "--mca", "btl", "self", "--show-unselected")


def test_mpirun_checks_the_librarys_parameters_before_any_rank_starts(mpirun):
    result = mpirun("-n", 1, "--mca", "btl_vader_eager_limit", "lots", "echo", "started")
    assert (result.returncode, result.stdout) == (1, "") and "parameter btl_sm_eager_limit" in result.stderr
    result = mpirun("-n", 1, "--mca", "btl_sm_eagre_limit", "1k", "--mca", "pml", "ob1", "echo", "started")
    assert result.stdout == "started\n"
    assert result.stderr.count("warning") == 1 and "nearest known one is btl_sm_eager_limit" in result.stderr
    result = mpirun("-n", 1, "--mca", "pml", "ucx", "echo", "started")
    assert result.stdout == "started\n" and "Halyard does not have" in result.stderr


def test_no_two_parameters_share_a_name(info):
    entries = json.loads(info("--all", "--json"))["parameters"]
    names = [name for entry in entries for name in [entry["name"], *entry["synonyms"]]]
    assert len(names) == len(set(names))


def test_a_value_from_a_file_shows_its_line(parameters, tmp_path):
    (tmp_path / ".openmpi").mkdir()
    (tmp_path / ".openmpi/mca-params.conf").write_bytes(b"\xef\xbb\xbf# mine\r\nRMAPS_DIST_DEVICE\t= a\"b\\")
    entry = parameters("--all", env={"HOME": str(tmp_path)})["rmaps_dist_device"]
    assert (entry["value"], entry["source"]) == ('a"b\\', f"file ({tmp_path}/.openmpi/mca-params.conf:2)")


def test_a_rank_sees_what_mpirun_was_given(mpirun, prefix, tmp_path):
    (tmp_path / "tune").write_text("--mca rmaps_dist_device ib0\n")
    result = mpirun("-n", 1, "--tune", "tune", "--mca", "rmaps_base_oversubscribe", 1, prefix / "bin/halyard_info",
                    "--all", "--json", cwd=tmp_path)
    sources = {entry["name"]: entry["source"] for entry in json.loads(result.stdout)["parameters"]}
    assert (sources["rmaps_dist_device"], sources["rmaps_base_oversubscribe"]) == ("file (tune:1)", "command line")


def test_mpirun_knows_every_parameter(mpirun, parameters):
    settings = [word for name, entry in parameters("--all").items() for word in ("--mca", name, entry["default"])]
    result = mpirun("-n", 1, *settings, "true")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("arguments, phrase", [
    (["--param", "nothing", "all"], "frameworks: "),
    (["--param", "rmaps"], "needs a component"),
    (["--level", "10"], "from 1 to 9"),
    (["--path", "attic"], "attic"),
    (["--json=yes"], "takes no value"),
    (["--frobnicate"], "unknown option"),
    (["--mca", "rmaps_base_oversubscribe", "perhaps"], "true (1) or false (0)"),
])
def test_mistakes_are_explained(run, prefix, arguments, phrase):
    result = run(prefix / "bin/halyard_info", *arguments)
    assert (result.returncode, result.stdout) == (1, "") and phrase in result.stderr
