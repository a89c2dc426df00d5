"""Sorts samples by the distance between the two cores when they were taken."""

from collections import defaultdict
from statistics import median

from .program import Case
from .samples import Sample

NEAR = "near"
FAR = "far"
ANY = "-"
# Times within this factor of each other are the same distance.
TOLERANCE = 1.5


def distances_of(case: Case) -> tuple[str, ...]:
    return (NEAR, FAR) if case.has_distance else (ANY,)


class Survey:
    """The values at one scale by MPI, case and distance. All scales' probes say what the distances are."""

    def __init__(self, samples: list[Sample], scale: float, far_above: float) -> None:
        self._far_above = far_above
        self.typical = self._typical_probes([probe for sample in samples for probe in sample.probes])
        self.dropped = 0
        self._values: defaultdict[tuple[str, str, str], list[float]] = defaultdict(list)
        for sample in samples:
            if sample.scale != scale:
                continue
            if distance := self.classify(sample.probes):
                self._values[sample.mpi, sample.case, distance].append(sample.value)
            else:
                self.dropped += 1

    def values(self, mpi: str, case: Case, distance: str) -> list[float]:
        return self._values[mpi, case.name, distance]

    def classify(self, probes: list[float]) -> str | None:
        """None if the distance changed, or was not a typical one, as when the cores were two threads of one."""
        if not probes:
            return ANY
        for distance, typical in self.typical.items():
            if all(typical / TOLERANCE <= probe <= typical * TOLERANCE for probe in probes):
                return distance
        side = self._side(probes[0])
        return side if side not in self.typical and all(self._side(probe) == side for probe in probes) else None

    def _side(self, probe: float) -> str:
        return FAR if probe > self._far_above else NEAR

    def _typical_probes(self, probes: list[float]) -> dict[str, float]:
        sides = {side: [probe for probe in probes if self._side(probe) == side] for side in (NEAR, FAR)}
        typical = {side: median(found) for side, found in sides.items() if found}
        if len(typical) == 2 and typical[FAR] < typical[NEAR] * TOLERANCE:
            # One distance that happens to lie on the boundary.
            return {self._side(median(probes)): median(probes)}
        return typical
