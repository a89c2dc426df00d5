"""Graph topologies and neighbourhood collectives."""

import pytest


@pytest.mark.parametrize("ranks", [1, 2, 4, 6])
def test_topologies(mpi_suite, ranks):
    mpi_suite("topo", ranks)


def test_many_neighbours_when_every_send_waits_for_its_receive(mpi_suite):
    mpi_suite("topo", 5, {"btl_sm_eager_limit": 0}, only="Neighbours.*")


def test_topologies_over_tcp(mpi_suite):
    mpi_suite("topo", 3, {"btl": "self,tcp"})


def test_topologies_on_three_hosts(mpi_suite):
    mpi_suite("topo", 4, hosts=3)
