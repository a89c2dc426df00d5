"""Builds the benchmark against each MPI, runs it, keeps the samples and reports on them."""


class BenchError(Exception):
    """A failure that is explained to the user without a traceback."""
