"""What the tests on many hosts share."""

import pytest

# The suites that any launcher can run as they are, and which of their tests.
SUITES = {"p2p": "-Special.*:Threads.*", "datatype": "*", "comm": "*", "coll": "*", "topo": "*", "values": "*"}


class Suite:
    def __init__(self, name):
        self.name = name
        self.only = SUITES[name]

    def command(self, build):
        return [build / f"tests/mpi/{self.name}_tests", f"--gtest_filter={self.only}"]

    @staticmethod
    def expect_passed(result):
        assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-6000:]
        assert "[  PASSED  ]" in result.stdout and "[  PASSED  ] 0 tests" not in result.stdout


@pytest.fixture(params=SUITES)
def suite(request):
    return Suite(request.param)


@pytest.fixture(scope="session")
def member(build):
    return build / "tests/mpi/cluster/member"


@pytest.fixture(scope="session")
def expect_members():
    """Checks the output of `member`, given with how many ranks each shares memory."""

    def expect(result, *sharing):
        size = len(sharing)
        assert result.returncode == 0, result.stdout + result.stderr
        assert sorted(result.stdout.splitlines()) == [
            f"rank {rank} of {size}, {count} sharing memory, sum {sum(range(size))}"
            for rank, count in enumerate(sharing)]

    return expect
