"""What a rank finds when it starts: its peers, environment, folder, CPUs and descriptors."""

import json
import os
import re
import resource
import shutil
import sys
from pathlib import Path

import pytest


def script(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)
    Path(path).chmod(0o755)


def sorted_lines(result):
    assert (result.returncode, result.stderr) == (0, "")
    return sorted(result.stdout.splitlines())


@pytest.mark.parametrize("size", [1, 2, 24])
def test_ranks_exchange_data(mpirun, probe, size):
    lines = sorted_lines(mpirun("-n", size, probe))
    assert [line.split(", universe")[0] for line in lines] == sorted(
        f"rank {rank} of {size}, program 0, {size} local" for rank in range(size))
    assert len({line.split()[-1] for line in lines}) == 1


def test_programs_are_numbered_and_slots_are_the_universe(mpirun, probe):
    lines = sorted_lines(mpirun("-H", "localhost:5", "--bind-to", "none", "-n", 1, probe, ":", "-n", 2, probe))
    assert [re.findall(r"\d+", line)[:5] for line in lines] == [list("03035"), list("13135"), list("23135")]


def test_a_program_alone_is_a_job_of_one(run, probe):
    assert run(probe).stdout.startswith("rank 0 of 1, program 0, 1 local, universe 1")
    result = run(probe, "abort", 0, 256)
    assert (result.returncode, result.stdout, result.stderr) == (1, "unflushed", "the probe gives up\n")


def test_a_launcher_that_is_not_there_is_an_error(run, probe):
    result = run(probe, env={"PMIX_NAMESPACE": "gone"})
    assert result.returncode != 0 and "cannot reach the launcher" in result.stderr


def test_a_moved_installation_needs_no_environment(run, prefix, probe, tmp_path):
    shutil.copytree(prefix / "bin", "moved/bin", symlinks=True)
    result = run("env", "-i", "LSAN_OPTIONS=" + os.environ["LSAN_OPTIONS"], "moved/bin/mpiexec", "-n", 2, probe,
                 ":", "-n", 1, "/bin/sh", "-c", f'echo "$LD_LIBRARY_PATH"; exec "{probe}"')
    assert sorted_lines(result)[0] == str(tmp_path / "moved/lib")


def test_the_system_parameters_move_with_the_installation(run, prefix):
    shutil.copytree(prefix / "bin", "moved/bin", symlinks=True)
    folder = Path(run("moved/bin/halyard_info", "--path", "sysconfdir", "--parsable").stdout.split(":")[2].strip())
    if not folder.is_relative_to(Path.cwd()):
        pytest.skip("sysconfdir was configured outside the prefix")
    folder.mkdir(parents=True)
    (folder / "openmpi-mca-params.conf").write_text("orte_tag_output = 1\n")
    assert run("moved/bin/mpirun", "-n", 1, "printenv", "HALYARD_SYSCONFDIR").stdout == f"[1,0]<stdout>:{folder}\n"


def test_noprefix_leaves_the_library_path_alone(mpirun):
    result = mpirun("-n", 1, "-x", "LD_LIBRARY_PATH=/other", "--noprefix", "printenv", "LD_LIBRARY_PATH")
    assert result.stdout == "/other\n"


def test_one_programs_parameter_beats_a_tune_file_for_that_program(mpirun):
    variable = "OMPI_MCA_btl_sm_eager_limit"
    Path("tune").write_text("btl_sm_eager_limit = 1k\n")
    result = mpirun("--tune", "tune", "--tag-output", "-n", 1, "-x", f"{variable}=2k", "printenv", variable,
                    ":", "-n", 1, "printenv", variable)
    assert sorted_lines(result) == ["[1,0]<stdout>:2k", "[1,1]<stdout>:1k"]


def test_its_own_libraries_come_first(mpirun, prefix):
    result = mpirun("-n", 1, "-x", "LD_LIBRARY_PATH=/other", "--prefix", "/extra",
                    "printenv", "LD_LIBRARY_PATH", "PATH")
    assert result.stdout.splitlines() == [f"{prefix}/lib:/extra/lib:/other", "/extra/bin:" + os.environ["PATH"]]


def test_open_mpis_variables(mpirun):
    names = ("COMM_WORLD_RANK COMM_WORLD_SIZE COMM_WORLD_LOCAL_RANK COMM_WORLD_LOCAL_SIZE COMM_WORLD_NODE_RANK "
             "WORLD_SIZE NUM_APP_CTX APP_CTX_NUM_PROCS FIRST_RANKS COMMAND").split()
    echo = ("/bin/sh", "-c", "echo $PMIX_RANK," + ",".join(f"$OMPI_{name}" for name in names))
    assert sorted_lines(mpirun("-n", 2, *echo, ":", "-n", 1, *echo)) == [
        f"{rank},{rank},3,{rank},3,{rank},3,2,2 1,0 2,sh" for rank in range(3)]


def test_the_launchers_own_settings_stay_out_of_the_ranks(mpirun):
    assert not re.search("^(PMIX_MCA_|HWLOC_)", mpirun("-n", 1, "--bind-to", "core", "env").stdout, re.MULTILINE)


def test_exported_variables(mpirun):
    echo = ("sh", "-c", 'echo "$A|$B|$C|$D|$PMIX_MCA_max_events"')
    result = mpirun("-genv", "A", "all", "--mca", "mca_base_env_list", "D=listed;B=weak", "--pmixmca", "max_events", 64,
                    "-x", "B=one two=$HOME", "-x", "C", "-n", 1, *echo, ":", "-env", "A", "own", "-n", 1, *echo,
                    env={"C": "inherited"})
    assert sorted_lines(result) == ["all|one two=$HOME|inherited|listed|64", "own|weak|inherited|listed|64"]


def test_exporting_an_unset_variable_warns(mpirun):
    result = mpirun("-n", 1, "-x", "NEVER_SET", "true")
    assert result.returncode == 0 and "warning: -x NEVER_SET" in result.stderr


def test_parameters_reach_the_ranks_in_order_of_precedence(mpirun):
    name = "odls_base_sigkill_timeout"
    variable = f"OMPI_MCA_{name}"
    Path("tune").write_text(f"--mca {name} 2\n-x TUNED=yes\n")
    steps = [(("--tune", "tune"), {}), ((), {variable: "3"}), (("-x", f"{variable}=4"), {}), (("--mca", name, 5), {})]
    options, environment = (), {}
    for expected, (more_options, more_environment) in enumerate(steps, 2):
        options += more_options
        environment.update(more_environment)
        result = mpirun(*options, "-n", 1, "printenv", variable, "TUNED", env=environment)
        assert result.stdout == f"{expected}\nyes\n"


def test_working_directory(mpirun, tmp_path):
    script("here", "#!/bin/sh\npwd -P\n")
    Path("sub").mkdir()
    result = mpirun("-n", 1, "here", ":", "-n", 1, "--wdir", "sub", "./here",
                    ":", "-n", 1, "-wd", "sub", "printenv", "PWD")
    assert sorted_lines(result) == [str(tmp_path), str(tmp_path / "sub"), str(tmp_path / "sub")]


def test_a_current_folder_out_of_reach_is_not_replaced(run, prefix):
    Path("locked/inner").mkdir(parents=True)
    as_a_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    result = run("sh", "-c", 'cd locked/inner && chmod 0 .. && exec "$@"', "sh", *as_a_user, prefix / "bin/mpirun",
                 "-n", 1, "pwd")
    Path("locked").chmod(0o700)
    assert result.returncode == 1 and "cannot use the working directory" in result.stderr


def test_path_option_comes_before_the_path_variable(mpirun):
    script("tools/true", "#!/bin/sh\necho mine\n")
    assert mpirun("-n", 1, "--path", "none:tools", "true").stdout == "mine\n"


@pytest.mark.parametrize("arguments, status, cause", [
    (["no-such-program"], 127, "cannot find the program 'no-such-program'"),
    (["./plain"], 126, "lacks execute permission"),
    (["/tmp"], 126, "is a folder"),
    (["--wdir", "nowhere", "true"], 1, "nowhere: No such file or directory"),
])
def test_nothing_starts_if_a_program_cannot(mpirun, arguments, status, cause):
    Path("plain").touch()
    result = mpirun("-n", 1, "touch", "started", ":", "-n", 2, *arguments)
    assert (result.returncode, result.stderr.count("mpirun:")) == (status, 1)
    assert cause in result.stderr and not Path("started").exists()


@pytest.mark.parametrize("text, cause", [("#!/no/such/shell\n", "interpreter"), ("echo\n", "#! line")])
def test_a_failed_exec_ends_the_ranks_before_it(mpirun, text, cause):
    script("broken", text)
    result = mpirun("-n", 1, "sleep", 1000, ":", "-n", 2, "./broken")
    assert result.returncode == 126 and result.stderr.count(cause) == 1


def test_ranks_are_bound_as_the_map_says(mpirun):
    show = "import os; print(os.environ['PMIX_RANK'], sorted(os.sched_getaffinity(0)))"
    count = min(2, len(os.sched_getaffinity(0)))
    lines = sorted_lines(mpirun("-n", count, "--map-by", "hwthread", "--bind-to", "hwthread", "--display", "map:json",
                                sys.executable, "-c", show))
    assert lines[:count] == [f"{entry['rank']} {entry['pus']}" for entry in map(json.loads, lines[count:])]
    unbound = mpirun("-n", 1, "--bind-to", "none", sys.executable, "-c", show)
    assert unbound.stdout == f"0 {sorted(os.sched_getaffinity(0))}\n"


def test_ranks_inherit_no_socket_and_no_blocked_signal(mpirun, probe):
    result = mpirun("-n", 16, "sh", "-c", f'ls -l /proc/self/fd; exec "{probe}"')
    assert result.returncode == 0 and "pipe:" in result.stdout and "socket:" not in result.stdout
    assert int(mpirun("-n", 1, "grep", "SigBlk", "/proc/self/status").stdout.split()[1], 16) == 0


def test_a_low_soft_limit_on_open_files_is_raised_for_the_launcher_only(mpirun):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    result = mpirun("-n", 40, "sh", "-c", "ulimit -n",
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, hard)))
    assert sorted_lines(result) == ["64"] * 40


def test_a_low_hard_limit_on_open_files_is_named(mpirun, probe):
    result = mpirun("-n", 40, probe, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    assert result.returncode == 1 and "the limit is 64" in result.stderr and "ulimit" in result.stderr


def test_needs_no_temporary_folder(mpirun, probe):
    assert len(sorted_lines(mpirun("-n", 2, probe, env={"TMPDIR": "/nowhere/" + "x" * 200}))) == 2


def test_a_rank_may_run_a_job_of_its_own(mpirun, prefix, probe):
    assert len(sorted_lines(mpirun("-n", 2, prefix / "bin/mpirun", "-n", 3, probe))) == 6
