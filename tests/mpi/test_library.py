"""The installed header and library, as programs and tools see them."""

import os
import re
import shlex
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "contrib/examples"


@pytest.fixture
def compile_c(run, prefix, tmp_path):
    def compile_source(text, *flags):
        source = tmp_path / "program.c"
        source.write_text("#include <mpi.h>\n#include <stdio.h>\n" + text)
        result = run(prefix / "bin/mpicc", *shlex.split(os.environ["HALYARD_CFLAGS"]), *flags, source, "-o",
                     tmp_path / "program")
        assert result.returncode == 0, result.stderr
        return tmp_path / "program"

    return compile_source


def test_exports_are_exactly_what_the_header_declares(run, prefix):
    declared = set(re.findall(r"^\w+ (P?MPI_\w+)\(", (prefix / "include/mpi.h").read_text(), re.MULTILINE))
    symbols = run("nm", "--dynamic", "--defined-only", prefix / "lib/libmpi_abi.so.1").stdout
    assert {line.split()[-1] for line in symbols.splitlines()} == declared
    assert {"P" + name for name in declared if name.startswith("MPI_")} == {name for name in declared if name[0] == "P"}


def test_example_is_strict_c99_and_runs_with_no_environment(run, prefix, compile_c):
    program = compile_c((EXAMPLES / "hello.c").read_text(), "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror")
    assert "rank 0 of 1" in run("env", "-i", program).stdout
    result = run("env", "-i", prefix / "bin/mpirun", "-n", 5, program)
    assert sorted(re.findall(r"rank (\d) of 5 .* add up to 10", result.stdout)) == list("01234")


def test_a_profiler_sees_only_the_applications_calls(mpirun, compile_c):
    program = compile_c("""
        static int barriers;
        int MPI_Barrier(MPI_Comm comm) { return ++barriers, PMPI_Barrier(comm); }
        int main(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); MPI_Finalize(); printf("%d\\n", barriers); }""")
    assert mpirun("-n", 2, program).stdout == "1\n1\n"


@pytest.mark.parametrize("body, status, message", [
    ("MPI_Init(0, 0); MPI_Send(&x, 1, MPI_INT, 7, 0, MPI_COMM_WORLD);", 6, "dest is 7"),
    ("MPI_Init(0, 0); MPI_Abort(MPI_COMM_WORLD, 42);", 42, "code 42"),
    ("MPI_Init(0, 0); MPI_Abort(MPI_COMM_WORLD, 256);", 1, "code 256"),
    ("MPI_Init(0, 0); MPI_Init(0, 0);", 16, "initialised already"),
])
def test_a_fatal_error_is_told_once(mpirun, run, compile_c, body, status, message):
    program = compile_c(f"int main(void) {{ int x = 0; {body} return x; }}")
    for result in mpirun("-n", 3, program), run(program):
        assert (result.returncode, result.stderr.count(message)) == (status, 1), result.stderr


@pytest.mark.parametrize("before, message", [("", "before MPI_Init"),
                                             ("MPI_Init(0, 0); MPI_Finalize();", "after MPI_Finalize")])
def test_a_call_outside_mpis_lifetime_is_named(run, compile_c, before, message):
    result = run(compile_c(f"int main(void) {{ {before} MPI_Barrier(MPI_COMM_WORLD); }}"))
    assert result.returncode != 0 and "MPI_Barrier" in result.stderr and message in result.stderr


def test_lines_printed_before_a_crash_arrive(mpirun, compile_c):
    program = compile_c("""
        #include <signal.h>
        int main(void) { puts("early"); MPI_Init(0, 0); puts("late"); raise(SIGKILL); }""")
    result = mpirun("-n", 1, program)
    assert (result.returncode, result.stdout) == (137, "early\nlate\n")


def test_mpi_works_in_an_exit_handler(mpirun, compile_c):
    program = compile_c("""
        #include <stdlib.h>
        static void end(void) { MPI_Barrier(MPI_COMM_WORLD); MPI_Finalize(); puts("done"); }
        int main(void) { atexit(end); MPI_Init(0, 0); }""")
    result = mpirun("-n", 2, program)
    assert (result.returncode, result.stdout, result.stderr) == (0, "done\ndone\n", "")
