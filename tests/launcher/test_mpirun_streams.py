"""Standard input, output and error."""

import os
import pty
import random
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

BOTH_STREAMS = ("sh", "-c", "echo out $PMIX_RANK; echo err $PMIX_RANK >&2")


@pytest.mark.parametrize("stderr", [subprocess.PIPE, subprocess.STDOUT])
def test_long_lines_arrive_whole_and_in_order(start, stderr):
    writer = """if True:
        import os, sys
        for index, size in enumerate([10, 5000, 70000, 1000000] * 2):
            for stream, name in (sys.stdout, 'o'), (sys.stderr, 'e'):
                rank = os.environ['PMIX_RANK']
                stream.write(f'{name}{rank} {index} {rank * size}\\n')
                stream.flush()"""
    out, err = start("-n", 4, sys.executable, "-c", writer, stderr=stderr).communicate(timeout=120)
    seen = {}
    for source, index, body in map(str.split, (out + (err or "")).splitlines()):
        assert set(body) == {source[1]}
        seen.setdefault(source, []).append((int(index), len(body)))
    assert list(seen.values()) == [list(enumerate([10, 5000, 70000, 1000000] * 2))] * 8


def test_large_binary_input_comes_back_intact(mpirun):
    data = random.Random(1).randbytes(8_000_000)
    assert mpirun("-n", 2, "cat", input=data, text=False).stdout == data


@pytest.mark.parametrize("options, readers", [((), "0"), (("--stdin", 2), "2"), (("--stdin", "all"), "012"),
                                              (("--stdin", "none"), "")])
def test_who_gets_the_input(mpirun, options, readers):
    Path("input").write_text("x" * 300_000)
    with open("input") as file:
        result = mpirun("-n", 3, *options, "sh", "-c", "echo $PMIX_RANK $(wc -c)", stdin=file)
    assert sorted(result.stdout.splitlines()) == [f"{rank} {300_000 if rank in readers else 0}" for rank in "012"]


def test_input_that_is_never_read_does_not_matter(mpirun):
    with open("/dev/zero") as endless:
        assert mpirun("-n", 2, "head", "-c", 1, stdin=endless).returncode == 0


def test_closed_standard_streams(run, prefix, probe):
    assert run("sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", prefix / "bin/mpirun", "-n", 2, probe).returncode == 0


@pytest.mark.parametrize("options", [(), ("--output", ":raw")])
def test_a_prompt_appears_before_its_answer(start, options):
    job = start(*options, "-n", 1, "sh", "-c", "printf 'name? '; read name; echo hello $name", stdin=subprocess.PIPE)
    assert job.stdout.read(6) == "name? "
    assert job.communicate("you\n", timeout=60)[0] == "hello you\n"


def test_a_terminal_feeds_a_job_only_in_the_foreground(prefix, eventually):
    shell = """set -m
        "$0" -n 1 sh -c 'touch started; read line; echo "rank got $line" >answer' &
        until [ -e typed ]; do sleep 0.01; done
        sleep 0.3
        jobs >state
        read line; echo "shell got $line" >>state
        fg"""
    master, terminal = pty.openpty()
    with subprocess.Popen(["setsid", "--ctty", "--wait", "bash", "-c", shell, prefix / "bin/mpirun"], stdin=terminal,
                          stdout=terminal, stderr=terminal) as session:
        try:
            eventually(Path("started").exists)
            os.write(master, b"first\nsecond\n")
            Path("typed").touch()
            assert session.wait(60) == 0
        finally:
            os.close(master)
            os.close(terminal)
    assert re.fullmatch(r"\S+ +Running .*shell got first\n", Path("state").read_text(), re.DOTALL)
    assert Path("answer").read_text() == "rank got second\n"


def test_a_slow_reader_holds_up_the_ranks(start, eventually):
    job = start("-n", 1, "sh", "-c", "echo $$ >&2; exec head -c 100000000 /dev/zero", text=False)
    rank = int(job.stderr.readline())
    written = [0]

    def has_stalled():
        written.append(int(re.search(r"wchar: (\d+)", Path(f"/proc/{rank}/io").read_text())[1]))
        return written[-1] > 1_000_000 and written[-20:] == written[-1:] * 20

    eventually(has_stalled)
    assert written[-1] < 8_000_000
    assert sum(map(len, iter(lambda: job.stdout.read(1 << 20), b""))) == 100_000_000
    assert job.wait(60) == 0


def test_a_failure_is_reported_while_nobody_reads_stdout(start):
    job = start("-n", 1, "sh", "-c", "yes & sleep 0.2; exit 3")
    assert "exited with status 3" in job.stderr.readline()


def test_a_reader_that_leaves_ends_the_job(start):
    job = start("-n", 2, "yes")
    job.stdout.readline()
    job.stdout.close()
    assert (job.wait(60), job.stderr.read()) == (141, "")


def test_a_full_disk_is_an_error(start, mpirun):
    with open("/dev/full", "w") as full:
        job = start("-n", 1, "echo", "lost", stdout=full)
    assert (job.wait(60), job.stderr.read()) == (1, "mpirun: cannot write to stdout: No space left on device\n")
    Path("log.0.out").symlink_to("/dev/full")
    result = mpirun("-n", 1, "--output", "file=log", "echo", "lost")
    assert result.returncode == 1 and "log.0.out: No space left" in result.stderr


DATE = r"\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}"


@pytest.mark.parametrize("options, start_of_line", [
    (["--tag-output"], r"\[1,0\]"),
    (["--output", "tag-detailed"], r"\[1,0\]\[[^:]+:\d+\]"),
    (["--timestamp-output"], DATE),
    (["--output", "TAG,timestamp"], DATE + r"\[1,0\]"),
])
def test_marked_lines(mpirun, options, start_of_line):
    result = mpirun("-n", 1, *options, *BOTH_STREAMS)
    assert re.fullmatch(start_of_line + "<stdout>:out 0\n", result.stdout)
    assert re.fullmatch(start_of_line + "<stderr>:err 0\n", result.stderr)


def test_merged_streams_keep_their_order(mpirun):
    result = mpirun("-n", 1, "--merge-stderr-to-stdout", "sh", "-c", "echo 1; echo 2 >&2; echo 3")
    assert (result.stdout, result.stderr) == ("1\n2\n3\n", "")


def test_xml_is_well_formed_whatever_the_ranks_print(mpirun):
    result = mpirun("-n", 1, "--xml", "sh", "-c", r"printf '</mpirun> & \033\377\n'; echo bad >&2; exit 2")
    elements = sorted((item.tag, item.get("rank"), item.text) for item in ElementTree.fromstring(result.stdout))
    assert elements == [("stderr", "0", "bad\n"), ("stdout", "0", "</mpirun> & \ufffd\ufffd\n")]


@pytest.mark.parametrize("options, out, err, echoed", [
    (["--output-filename", "logs"], "logs/1/rank.1/stdout", "logs/1/rank.1/stderr", 2),
    (["--output", "dir=a/b:nocopy"], "a/b/1/rank.1/stdout", "a/b/1/rank.1/stderr", 0),
    (["--output", "file=logs/run"], "logs/run.1.out", "logs/run.1.err", 2),
])
def test_files_for_each_rank(mpirun, options, out, err, echoed):
    result = mpirun("-n", 2, *options, *BOTH_STREAMS)
    assert (Path(out).read_text(), Path(err).read_text()) == ("out 1\n", "err 1\n")
    assert result.stdout.count("out") == result.stderr.count("err") == echoed


def test_a_bad_output_folder_stops_the_job_from_starting(mpirun):
    result = mpirun("-n", 1, "--output-filename", "/dev/null/logs", "touch", "started")
    assert result.returncode == 1 and "/dev/null/logs" in result.stderr and not Path("started").exists()
