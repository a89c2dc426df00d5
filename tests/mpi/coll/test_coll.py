"""Collectives. 37 ranks reach the algorithms for large communicators, and more than one window of transfers."""

import pytest


@pytest.mark.parametrize("ranks", [1, 2, 3, 5, 8, 37])
def test_collectives(mpi_suite, ranks):
    mpi_suite("coll", ranks)
