"""Decides what to launch, and turns launches into samples."""

import json
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from .distance import ANY, FAR, NEAR, Survey
from .machine import Outcome, run_watched
from .mpis import Mpi
from .program import Case, probe
from .samples import Results, Sample

PROBE_INTERVAL_SECONDS = 0.25
# This many launches in a row without a sample mean that an MPI cannot run the job at all.
MAX_BARREN_LAUNCHES = 2


@dataclass
class Runner:
    mpis: list[Mpi]
    programs: dict[str, Path]
    cases: list[Case]
    results: Results
    cpus: tuple[int, int]
    scale: float
    far_above: float
    sample_seconds: float
    patience: float
    # Why an MPI failed a case, by their names. Such a case is not tried again.
    failures: dict[tuple[str, str], str] = field(default_factory=dict)
    _abandoned: set[tuple[str, str]] = field(default_factory=set)

    def run_rounds(self, rounds: int) -> None:
        for _ in range(rounds):
            for mpi in self.mpis:
                for job in _by_job(self._runnable(mpi)):
                    self._run_job(mpi, job)

    def fill(self, wanted: int, seconds: float) -> None:
        """Runs what has under `wanted` samples at the distance of the moment, until nothing has or time is up."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            survey = self._survey()
            needs = {distance: self._neediest(survey, distance, wanted) for distance in (NEAR, FAR, ANY)}
            if not any(needs.values()):
                return
            now = survey.classify([probe(self.programs[self.mpis[0].name], self.cpus)])
            if need := needs[now or ANY] or needs[ANY]:
                self._run_job(*need)
            else:
                time.sleep(PROBE_INTERVAL_SECONDS)

    def _survey(self) -> Survey:
        return Survey(self.results.samples, self.scale, self.far_above)

    def _runnable(self, mpi: Mpi) -> list[Case]:
        excluded = self.failures.keys() | self._abandoned
        return [case for case in self.cases
                if (mpi.name, case.name) not in excluded and (case.hosts == 1 or mpi.cluster_options is not None)]

    def _neediest(self, survey: Survey, distance: str, wanted: int) -> tuple[Mpi, list[Case]] | None:
        """The launch with the fewest samples so far, so that the MPIs share a distance that does not last."""
        for have in range(wanted):
            for mpi in self.mpis:
                cases = [case for case in self._runnable(mpi) if case.has_distance == (distance != ANY)]
                for job in _by_job(cases):
                    counts = {case: len(survey.values(mpi.name, case, distance)) for case in job}
                    if min(counts.values()) == have:
                        return mpi, [case for case in job if counts[case] < wanted]
        return None

    def _run_job(self, mpi: Mpi, cases: list[Case]) -> None:
        """A case that fails costs only its own sample: those after it get another launch."""
        barren_launches = 0
        while cases and barren_launches < MAX_BARREN_LAUNCHES:
            settings = map(str, (*self.cpus, self.scale, self.sample_seconds))
            command = [*mpi.launch_command(cases[0].ranks, cases[0].hosts, cases[0].tcp_rails),
                       str(self.programs[mpi.name]), "run", *settings]
            outcome = run_watched(command + [case.name for case in cases], mpi.environment, self.patience)
            samples = self._samples(mpi, cases, outcome)
            self.results.add(samples)
            self._log(mpi, cases, samples, outcome)
            unfinished = cases[len(samples):]
            if unfinished or outcome.failure:
                self._record_failure(mpi, unfinished[0].name if unfinished else "finalize", outcome)
            barren_launches = 0 if samples else barren_launches + 1
            cases = unfinished[1:]
        self._abandoned |= {(mpi.name, case.name) for case in cases}

    def _samples(self, mpi: Mpi, cases: list[Case], outcome: Outcome) -> list[Sample]:
        if cases[0].whole_command:
            return [] if outcome.failure else [Sample(mpi.name, cases[0].name, self.scale, outcome.seconds * 1e3, [])]
        readings = [json.loads(line) for line in outcome.stdout.splitlines()
                    if line.startswith('{"case"') and line.endswith("}")]
        return [Sample(mpi.name, reading["case"], self.scale, reading["value"], list(filter(None, reading["probes"])))
                for reading in readings]

    def _log(self, mpi: Mpi, cases: list[Case], samples: list[Sample], outcome: Outcome) -> None:
        survey = self._survey()
        found = [survey.classify(sample.probes) for sample in samples]
        kinds = {NEAR: "near", FAR: "far", ANY: "taken", None: "dropped"}
        counts = "".join(f", {found.count(kind)} {word}" for kind, word in kinds.items() if kind in found)
        print(f"{mpi.title}, {cases[0].job}: {outcome.seconds:.1f} s{counts}", file=sys.stderr)

    def _record_failure(self, mpi: Mpi, where: str, outcome: Outcome) -> None:
        reason = outcome.failure or "printed no result"
        self.failures[mpi.name, where] = reason
        distinct_lines = list(dict.fromkeys(outcome.stderr.splitlines()))
        print(f"{mpi.title} FAILED in {where}: {reason}", *distinct_lines[:12], sep="\n    ", file=sys.stderr)


def _by_job(cases: list[Case]) -> list[list[Case]]:
    return [[case for case in cases if case.job == job] for job in dict.fromkeys(case.job for case in cases)]
