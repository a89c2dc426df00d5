"""The command line and appfiles, mostly on a made-up machine where nothing is started."""

import json
import re
from pathlib import Path

import pytest

MACHINE = {"HWLOC_SYNTHETIC": "package:2 numa:1 core:4 pu:2"}


@pytest.fixture
def place(mpirun):
    def placement_of(*arguments):
        result = mpirun("--do-not-launch", "--display", "map:json", *arguments, env=MACHINE)
        assert (result.returncode, result.stderr) == (0, "")
        return [json.loads(line) for line in result.stdout.splitlines()]

    return placement_of


@pytest.mark.parametrize("given, meaning", [
    ("-np 3 -host a:2,b:2", "-n 3 -H a:2,b:2"),
    ("-c 3 -hosts a:2,b:2", "-n 3 -H a:2,b:2"),
    ("-f hosts", "-H a:4,b:4"),
    ("-machinefile hosts", "-H a:4,b:4"),
    ("--default-hostfile hosts", "-H a:4,b:4"),
    ("-f hosts -ppn 2", "-f hosts -N 2"),
    ("-f hosts --npernode 2", "-f hosts -N 2"),
    ("-f hosts --pernode", "-f hosts -N 1"),
    ("-f hosts --npersocket 1", "-f hosts --map-by ppr:1:package"),
    ("-f hosts --bynode", "-f hosts --map-by node"),
    ("-f hosts --byslot", "-f hosts --map-by slot"),
    ("-f hosts --bycore --rank-by node", "-f hosts --map-by core --rank-by node"),
    ("-f hosts --map-by package --bind-to-core", "-f hosts --map-by package --bind-to core"),
    ("-f hosts --map-by package --bind-to-socket", "-f hosts --map-by package --bind-to package"),
    ("-f hosts --map-by slot --cpus-per-proc 2", "-f hosts --map-by slot:PE=2"),
    ("-f hosts --map-by core --use-hwthread-cpus", "-f hosts --map-by core:HWTCPUS"),
    ("-H a -n 3 --map-by slot --oversubscribe", "-H a -n 3 --map-by slot:OVERSUBSCRIBE"),
    ("-H localhost,a --nolocal", "-H a"),
    ("-f hosts --bysocket --bind-to-none", "-f hosts --map-by package --bind-to none"),
    ("-f hosts --bind-to socket --bind-to package", "-f hosts --bind-to package"),
    ("-hosts a,b -ppn 2 -n 4", "-H a:2,b:2 -N 2"),
    ("-hosts a,b -n 4", "-H a:2,b:2"),
    ("-f hosts -x OMPI_MCA_rmaps_base_mapping_policy=node", "-f hosts --map-by node"),
    ("-f hosts -genv OMPI_MCA_rmaps_base_mapping_policy node", "-f hosts --map-by node"),
    ("-rf ranks", "--map-by rankfile:file=ranks"),
    ("-f hosts --mca rmaps_base_mapping_policy node", "-f hosts --map-by node"),
])
def test_spellings_of_a_placement(place, given, meaning):
    Path("hosts").write_text("a:4\nb slots=4\n")
    Path("ranks").write_text("rank 0=a slot=3\n")
    assert place(*given.split(), "program") == place(*meaning.split(), "program") != []


def test_cpu_set_and_thread_count_reach_the_mapper(place):
    assert place("-n", 1, "--cpu-set", 3, "--bind-to", "core", "program")[0]["pus"] == [6, 7]
    assert place("-n", 4, "-x", "OMP_NUM_THREADS=2", "program")[1]["pus"] == [4, 5, 6, 7]
    assert place("-n", 1, "a", ":", "-n", 2, "-x", "OMP_NUM_THREADS=3", "b")[1]["pus"] == [2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("option, stream, expected", [
    ("--report-bindings", "stderr", "rank 1"),
    ("--display=bind", "stderr", "rank 1"),
    ("--display-map", "stdout", "rank 1"),
    ("--oversubscribe", "stdout", "rank 1"),
    ("--display-allocation", "stdout", "far-away"),
    ("--display=topo", "stdout", "package 1: hardware threads 8,9,10,11,12,13,14,15"),
])
def test_displays_without_launching(mpirun, option, stream, expected):
    result = mpirun("--runtime-options", "donotlaunch", option, "-H", "far-away:2", "touch", "started", env=MACHINE)
    assert result.returncode == 0 and expected in getattr(result, stream) and not Path("started").exists()


APPFILE = "-n 1 -x A=1 sh -c 'echo $PMIX_RANK $A $B #'\n--np=2 --wdir / sh -c \"echo $PMIX_RANK $PWD $B\"\n"


@pytest.mark.parametrize("text", [
    APPFILE,
    APPFILE.replace("\n", "\r\n"),
    "\ufeff" + APPFILE,
    APPFILE.replace(" -", "\t-"),
    "# two programs\n\n" + APPFILE.replace("\n", "  # note\n \n"),
    APPFILE.replace("=", " = "),
    APPFILE.replace("--np", "--NP").replace("--wdir", "--WDir"),
    APPFILE.rstrip(),
], ids=["plain", "crlf", "bom", "tabs", "comments", "spaces", "case", "no-newline"])
def test_appfile_as_people_write_it(mpirun, text):
    Path("apps").write_bytes(text.encode())
    result = mpirun("-x", "B=all", "--app", "apps")
    assert sorted(result.stdout.splitlines()) == ["0 1 all", "1 / all", "2 / all"], result.stderr


@pytest.mark.parametrize("line, cause", [
    ("-n many true", "many"),
    ("-n 99999999999 true", "99999999999"),
    ("--frobnicate true", "unknown option"),
    ("-n 2", "no program"),
    ("-n 2 echo 'open", "quot"),
    ("--app apps", "cannot name another"),
])
def test_a_bad_appfile_line_is_named(mpirun, line, cause):
    Path("apps").write_text(f"-n 1 touch started\n\n{line}\n")
    result = mpirun("--app", "apps")
    assert result.returncode == 1 and "apps:3" in result.stderr and cause in result.stderr
    assert not Path("started").exists()


@pytest.mark.parametrize("arguments, cause", [
    ("-n 99999999999 true", "16777216"),
    ("-n 16000000 true", "at most 65535"),
    ("--app missing", "missing"),
    ("--app /dev/null", "names no program"),
    ("--app huge", "64"),
    ("--app long", "at most 10000 programs"),
    ("-n 2 --stdin 2 true", "from 0 to 1"),
    ("-n 2 -H localhost true", "slot"),
    ("-H localhost -npernode 2 true", "slot"),
    ("-npernode 2 -rf ranks true", '-rf "ranks" and -npernode "2"'),
    ("-ppn many true", '-ppn "many"'),
    ("-n 1 true : -n 1 -x OMPI_MCA_btl_sm_eager_limit=lots true", "btl_sm_eager_limit"),
    ("-n 9 --nooversubscribe true", "slot"),
    ("--mca odls_base_sigkill_timeout soon true", "odls_base_sigkill_timeout"),
])
def test_refusals(mpirun, arguments, cause):
    with open("huge", "wb") as file:
        file.truncate(1 << 30)
    Path("long").write_text("true\n" * 10001)
    result = mpirun(*arguments.split(), env=MACHINE)
    assert (result.returncode, result.stdout) == (1, "") and cause in result.stderr


def test_an_unknown_parameter_warns_and_the_job_runs(mpirun):
    result = mpirun("--mca", "mca_base_env_lst", "A", "--allow-run-as-root", "-n", 1, "echo", "ran")
    assert result.stdout == "ran\n" and "mca_base_env_list" in result.stderr


@pytest.mark.parametrize("options, phrase", [
    ("--mca btl slef,sm", "the nearest is self"),
    ("--mca rmaps_dist_device eth0", "without --map-by dist"),
    ("--mca orte_tag_ouput 1", "nearest known one is orte_tag_output"),
    ("-x OMPI_MCA_btl_sm_eager=1k", "nearest known one is btl_sm_"),
])
def test_a_setting_without_effect_is_warned_of_once(mpirun, options, phrase):
    result = mpirun(*options.split(), "-n", 1, "echo", "ran")
    assert result.stdout == "ran\n" and phrase in result.stderr and result.stderr.count("warning") == 1


@pytest.mark.parametrize("name, option", [
    ("hwloc_base_report_bindings", "--report-bindings"),
    ("rmaps_base_display_map", "--display-map"),
    ("orte_display_alloc", "--display-allocation"),
    ("orte_do_not_launch", "--do-not-launch"),
    ("orte_tag_output", "--tag-output"),
    ("orte_xml_output", "--xml"),
])
def test_parameters_that_stand_for_options(mpirun, name, option):
    def printed(*options, **variables):
        result = mpirun(*options, "-n", 1, "echo", "ran", env=variables)
        return result.stdout, result.stderr

    assert printed(**{f"OMPI_MCA_{name}": "1"}) == printed(option) != printed()


def test_output_directory(mpirun):
    mpirun("--output-directory", "logs", "-n", 1, "echo", "ran")
    assert Path("logs/1/rank.0/stdout").read_text() == "ran\n"


def test_options_that_help_lists_as_refused_are(mpirun):
    refused = re.findall(r"^  (-[\w-]+)", mpirun("--help").stdout.split("that are refused")[1], re.MULTILINE)
    assert "--xterm" in refused
    for option in refused:
        result = mpirun(option, "true")
        assert result.returncode == 1 and re.fullmatch(f"mpirun: {option} is not supported\n  .+\n", result.stderr)


def test_version(run, prefix):
    assert re.fullmatch(r"mpiexec \(Halyard\) \d+\.\d+\.\d+\n", run(prefix / "bin/mpiexec", "--version").stdout)
