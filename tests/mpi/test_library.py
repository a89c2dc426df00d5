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


def test_freed_requests_are_complete_after_finalize(mpirun, compile_c):
    program = compile_c("""
        static char out[9000000], in[sizeof out];
        int main(void) {
          int rank;
          MPI_Request request;
          MPI_Init(0, 0);
          MPI_Comm_rank(MPI_COMM_WORLD, &rank);
          out[sizeof out - 1] = 7;
          MPI_Irecv(in, sizeof in, MPI_BYTE, (rank + 2) % 3, 0, MPI_COMM_WORLD, &request);
          MPI_Request_free(&request);
          MPI_Isend(out, sizeof out, MPI_BYTE, (rank + 1) % 3, 0, MPI_COMM_WORLD, &request);
          MPI_Request_free(&request);
          MPI_Finalize();
          printf("%d", in[sizeof in - 1]);
        }""")
    assert mpirun("-n", 3, program).stdout.replace("\n", "") == "777"


def test_abort_is_not_held_up_by_a_thread_that_holds_a_stream(mpirun, compile_c):
    program = compile_c("""
        #include <pthread.h>
        #include <unistd.h>
        static _Atomic int held;
        static void* hold(void* stream) { flockfile(stream); for (held = 1;;) pause(); }
        int main(void) {
          pthread_t thread;
          MPI_Init(0, 0);
          pthread_create(&thread, 0, hold, stdin);
          while (!held) {}
          printf("unfinished");
          MPI_Abort(MPI_COMM_WORLD, 3);
        }""")
    result = mpirun("-n", 1, program)
    assert (result.returncode, result.stdout.strip()) == (3, "unfinished")
