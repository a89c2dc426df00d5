"""Datatypes, packing and reduction operations."""

import pytest


def test_datatypes(mpi_suite):
    mpi_suite("datatype", 1)


@pytest.mark.parametrize("simd", ["baseline", "avx2"])
def test_narrower_vectors(mpi_suite, simd):
    mpi_suite("datatype", 1, {"mpi_simd": simd}, only="Operations.*:RandomTypes.Pack*")
