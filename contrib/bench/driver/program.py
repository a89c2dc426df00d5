"""Builds the benchmark program, and asks it what needs no launcher."""

import hashlib
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from . import BenchError
from .mpis import Mpi

ROOT = Path(__file__).resolve().parents[3]
SOURCES = ROOT / "contrib/bench/program"
FLAGS = ["-std=c++20", "-O2", "-ftree-vectorize", "-fvect-cost-model=dynamic", "-pthread", f"-I{ROOT}",
         "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"]
POINT_TO_POINT = ("latency", "rate", "stream", "fresh", "exchange", "match", "type")


@dataclass(frozen=True)
class Case:
    name: str
    unit: str
    job: str
    ranks: int
    whole_command: bool
    hosts: int
    tcp_rails: int
    is_collective: bool

    @property
    def family(self) -> str:
        return self.name.partition(".")[0]

    @property
    def is_time(self) -> bool:
        return self.unit in ("us", "ms")

    @property
    def has_distance(self) -> bool:
        return self.is_time and self.ranks == 2 and self.hosts == 1 and not self.whole_command

    def matches(self, pattern: str) -> bool:
        if pattern == "p2p":
            return self.family in POINT_TO_POINT
        if pattern == "collectives":
            return self.is_collective
        return pattern in (self.family, self.job) or fnmatchcase(self.name, pattern)


def build(mpi: Mpi, folder: Path) -> Path:
    """Returns the program. Compiles only if the command or the text of an input has changed."""
    program = folder / mpi.build / "bench"
    stamp = program.with_name("inputs.sha256")
    command = [*mpi.compiler, *FLAGS, *map(str, sorted(SOURCES.glob("*.cc"))), *mpi.libraries, "-o", str(program)]
    inputs = b"".join(path.read_bytes() for path in [*sorted(SOURCES.iterdir()), *mpi.headers])
    digest = hashlib.sha256(repr(command).encode() + inputs).hexdigest()
    if program.exists() and stamp.exists() and stamp.read_text() == digest:
        return program
    print(f"building for {mpi.title}", file=sys.stderr)
    program.parent.mkdir(parents=True, exist_ok=True)
    if subprocess.run(command, env=os.environ | mpi.environment).returncode != 0:
        raise BenchError(f"cannot build for {mpi.title}; leave it out with --mpi")
    stamp.write_text(digest)
    return program


def _ask(program: Path, *arguments: object) -> str:
    answer = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    if answer.returncode != 0:
        raise BenchError(f"{program} {arguments[0]} failed: {answer.stderr.strip()}")
    return answer.stdout


def list_cases(program: Path) -> list[Case]:
    """Each family's cases together, and those with a distance first."""
    cases = [Case(**json.loads(line)) for line in _ask(program, "list").splitlines()]
    families = [case.family for case in cases]
    return sorted(cases, key=lambda case: (not case.has_distance, families.index(case.family)))


def probe(program: Path, cpus: tuple[int, int]) -> float:
    return float(_ask(program, "probe", *cpus))
