"""The command line."""

import argparse
import signal
import sys
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

from . import BenchError
from .distance import Survey
from .machine import isolate_network, take_two_cores
from .mpis import HALYARD, Mpi, known_mpis
from .program import ROOT, Case, build, list_cases
from .report import Report
from .runner import Runner
from .samples import Results

T = TypeVar("T")


def _positive(limit: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < float(text) <= limit:
            raise argparse.ArgumentTypeError(f"{text} is not above 0 and at most {limit:g}")
        return float(text)
    return number


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Times Halyard against other MPIs. See contrib/bench/README.md.")
    add = parser.add_argument
    add("--halyard", type=Path, default=ROOT / "build/install", metavar="PREFIX",
        help="where Halyard is installed (default: build/install)")
    add("--mpi", nargs="+", action="extend", metavar="GLOB",
        help=f"run only these: peers, {', '.join(mpi.name for mpi in known_mpis(ROOT))} (default: all installed)")
    add("--cases", nargs="+", action="extend", metavar="GLOB",
        help="run and report only these: globs on names, families, p2p, collectives, or pair for the plain 2-rank "
             "launch (default: all but cluster)")
    add("--rounds", type=int, default=3, metavar="N", help="samples to take of each case (default: 3)")
    add("--fresh", action="store_true", help="first drop the stored samples of the chosen MPIs, cases and scale")
    add("--fill", type=_positive(1e6), metavar="SECONDS",
        help="for about this long at most, run only what has fewer than --rounds samples at the current distance")
    add("--scale", type=_positive(100), default=1.0, metavar="FACTOR", help="multiply all message sizes")
    add("--report", action="store_true", help="print the report on the stored samples, and run nothing")
    add("--markdown", action="store_true", help="print the report as Markdown")
    add("--every-mpi", action="store_true", help="give each MPI a column, in place of the best peer and the ratio")
    add("--folder", type=Path, default=ROOT / "build/bench", help="where programs are built (default: build/bench)")
    add("--results", type=Path, metavar="FILE", help="the samples (default: samples.jsonl in that folder)")
    add("--cpus", type=int, nargs=2, metavar="CPU", help="the CPUs to use (default: the first two cores allowed)")
    add("--far-above", type=_positive(1e6), default=150.0, metavar="NS",
        help="the probe's time that divides near from far (default: 150)")
    add("--sample-ms", type=_positive(1e4), default=30.0, metavar="MS", help="length of a sample (default: 30)")
    add("--timeout", type=_positive(1e6), default=15.0, metavar="SECONDS",
        help="end a launch that has finished no case for this long (default: 15)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.report and (options.fresh or options.fill):
        parser.error("--report runs nothing, so it cannot go with --fresh or --fill")
    return options


def _select(items: dict[str, T], patterns: list[str] | None, matches: Callable[[T, str], bool], kind: str) -> list[T]:
    for pattern in patterns or []:
        if not any(matches(item, pattern) for item in items.values()):
            raise BenchError(f"no {kind} matches '{pattern}'; there are: {', '.join(items)}")
    return [item for item in items.values() if any(matches(item, pattern) for pattern in patterns or ["*"])]


def _mpi_matches(mpi: Mpi, pattern: str) -> bool:
    return mpi.name != HALYARD if pattern == "peers" else fnmatchcase(mpi.name, pattern)


def _choose_mpis(known: list[Mpi], options: argparse.Namespace) -> list[Mpi]:
    installed = {mpi.name: mpi for mpi in known if mpi.installed()}
    if not installed:
        raise BenchError("no MPI is installed; give --halyard PREFIX, or run contrib/bench/install-peers")
    for mpi in known:
        if mpi.name not in installed:
            print(f"{mpi.title} is not installed at {mpi.launcher[0]}", file=sys.stderr)
    return _select(installed, options.mpi, _mpi_matches, "installed MPI")


def _measure(mpis: list[Mpi], cases: list[Case], results: Results, options: argparse.Namespace) -> bool:
    """Returns whether Halyard was free of failures."""
    programs = {mpi.name: build(mpi, options.folder.absolute()) for mpi in mpis}
    runner = Runner(mpis, programs, cases, results, take_two_cores(options.cpus), options.scale, options.far_above,
                    options.sample_ms / 1e3, options.timeout)
    if options.fresh:
        names = {case.name for case in cases}
        results.drop(lambda sample: sample.mpi in programs and sample.case in names and sample.scale == options.scale)
    if options.fill:
        runner.fill(options.rounds, options.fill)
    else:
        runner.run_rounds(options.rounds)
    for (mpi, case), reason in runner.failures.items():
        print(f"FAILED: {mpi}, {case}: {reason}", file=sys.stderr)
    return all(mpi != HALYARD for mpi, _ in runner.failures)


def _run(options: argparse.Namespace) -> bool:
    if not options.report:
        isolate_network()
    known = known_mpis(options.halyard.absolute())
    mpis = _choose_mpis(known, options)
    catalogue = {case.name: case for case in list_cases(build(mpis[0], options.folder.absolute()))}
    cases = _select(catalogue, options.cases, Case.matches, "case")
    if not options.cases:
        cases = [case for case in cases if case.hosts == 1]
    results = Results(options.results or options.folder / "samples.jsonl")
    succeeded = options.report or _measure(mpis, cases, results, options)
    survey = Survey(results.samples, options.scale, options.far_above)
    print(Report(survey, cases, known, options.scale).text(options.markdown, options.every_mpi))
    return succeeded


def main() -> int:
    # As an exception, so that the launch under way is ended too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return 0 if _run(_parse_arguments()) else 1
    except (BenchError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("bench: interrupted; the samples of finished launches are stored", file=sys.stderr)
        return 130
