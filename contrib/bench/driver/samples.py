"""The results file: one sample a line, as JSON."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from . import BenchError


@dataclass(frozen=True)
class Sample:
    mpi: str
    case: str
    scale: float
    value: float
    # Nanoseconds between the cores before and after. Empty for a case that has no distance.
    probes: list[float]


class Results:
    def __init__(self, path: Path) -> None:
        self._path = path
        lines = path.read_text().splitlines() if path.exists() else []
        self.samples = [self._parse(number, line) for number, line in enumerate(lines, 1)]

    def _parse(self, number: int, line: str) -> Sample:
        try:
            return Sample(**json.loads(line))
        except (ValueError, TypeError) as error:
            raise BenchError(f"{self._path}:{number}: not a sample ({error}); delete the line") from error

    def add(self, samples: list[Sample]) -> None:
        self.samples += samples
        self._write(self._path, "a", samples)

    def drop(self, unwanted: Callable[[Sample], bool]) -> None:
        self.samples = [sample for sample in self.samples if not unwanted(sample)]
        replacement = self._path.with_name(self._path.name + ".new")
        self._write(replacement, "w", self.samples)
        replacement.replace(self._path)

    @staticmethod
    def _write(path: Path, mode: str, samples: list[Sample]) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode) as file:
            file.writelines(json.dumps(asdict(sample)) + "\n" for sample in samples)
