"""mpicc and its kin."""

import os
import shlex
import shutil
from pathlib import Path

import pytest

PROGRAM = """#include <mpi.h>
#include <stdio.h>
int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  printf("%d/%d\\n", rank, size);
  return MPI_Finalize();
}
"""


@pytest.fixture
def show(run, prefix):
    def words_shown(*arguments, wrapper="mpicc", **variables):
        result = run(prefix / "bin" / wrapper, *arguments, env=variables)
        assert result.returncode == 0, result.stderr
        return shlex.split(result.stdout)

    return words_shown


@pytest.mark.parametrize("wrapper, source", [("mpicc", "hello.c"), ("mpicxx", "hello.cc")])
def test_builds_a_program_that_runs_alone_and_as_a_job(run, mpirun, prefix, wrapper, source):
    Path(source).write_text(PROGRAM)
    Path("other").mkdir()
    Path("other/mpi.h").write_text("#error another MPI's header")
    flags = shlex.split(os.environ["HALYARD_CFLAGS"])
    for step in (["-Iother", "-c", source], ["hello.o", "-o", "hello"]):
        result = run(prefix / "bin" / wrapper, *flags, *step)
        assert (result.returncode, result.stderr) == (0, "")
    assert run("env", "-i", "./hello").stdout == "0/1\n"
    assert sorted(mpirun("-n", 2, "hello").stdout.split()) == ["0/2", "1/2"]


def test_queries(show, prefix):
    link = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lmpi_abi"]
    assert show("--showme:compile") == [f"-I{prefix}/include"]
    assert show("-showme:link") == link
    assert show("-showme:incdirs") == [f"{prefix}/include"]
    assert show("-showme:libdirs") == [f"{prefix}/lib"]
    assert show("-showme:libs") == ["mpi_abi"]
    assert show("-show") == show("--showme") == [*show("-showme:command"), f"-I{prefix}/include", *link]
    assert len(show("-showme:command")) == 1 and "ccache" not in show("-showme:command")


@pytest.mark.parametrize("wrapper, language", [("mpicc", "C"), ("mpicxx", "C++"), ("mpic++", "C++"), ("mpiCC", "C++")])
def test_the_name_chooses_the_language(show, wrapper, language):
    words = show("--showme:version", wrapper=wrapper)
    assert words[:2] == [f"{wrapper}:", "Halyard"] and words[-1] == f"{language})"
    assert show("--showme:command", wrapper=wrapper, OMPI_CC="C", OMPI_CXX="C++") == [language]


@pytest.mark.parametrize("query", ["--showme:colour", "-compile-info"])
def test_an_unsupported_query_fails(run, prefix, query):
    assert run(prefix / "bin/mpicc", query).returncode != 0


@pytest.mark.parametrize("arguments, links", [("a.c", True), ("-c a.c", False), ("-E a.c", False), ("-v", False),
                                              ("-MMD a.c -o a", True), ("-xc -", True)])
def test_links_only_when_the_compiler_will(show, arguments, links):
    assert ("-lmpi_abi" in show("-show", *arguments.split())) == links


def test_variables_replace_the_parts(show):
    assert show("-show", "a b.c", OMPI_CC="cache cc", OMPI_CPPFLAGS="'-DA=b c'", OMPI_CFLAGS="-O1", OMPI_LDFLAGS="-L/x",
                OMPI_LIBS="-ly") == ["cache", "cc", "-DA=b c", "-O1", "-L/x", "a b.c", "-ly"]


def test_a_missing_compiler_is_named(run, prefix):
    result = run(prefix / "bin/mpicc", "a.c", env={"OMPI_CC": "no-such-cc"})
    assert result.returncode == 1 and "no-such-cc" in result.stderr and "OMPI_CC" in result.stderr


@pytest.mark.parametrize("route", ["", "env "])
def test_a_wrapper_that_is_its_own_compiler_is_refused(run, prefix, route):
    result = run(prefix / "bin/mpicc", "a.c", env={"OMPI_CC": route + shlex.quote(str(prefix / "bin/mpicc"))})
    assert result.returncode == 1 and "runs this wrapper again" in result.stderr


def test_finds_its_prefix_when_moved_and_linked_to(run, prefix, tmp_path):
    shutil.copytree(prefix / "bin", "new place/bin", symlinks=True)
    Path("mpicc").symlink_to("new place/bin/mpicc")
    assert shlex.split(run("./mpicc", "-showme:incdirs").stdout) == [f"{tmp_path}/new place/include"]
