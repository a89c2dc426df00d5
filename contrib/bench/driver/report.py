"""Tables of times and ratios, and the score."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import geometric_mean, median

from .distance import ANY, FAR, NEAR, Survey, distances_of
from .mpis import HALYARD, Mpi
from .program import Case

RATIO_CAP = 4.0
Table = list[list[str]]


@dataclass(frozen=True)
class Row:
    """One case at one distance. `medians` has the MPIs with samples there."""

    case: Case
    distance: str
    medians: dict[str, float]
    halyard_samples: int

    @property
    def peers(self) -> list[str]:
        """Best first."""
        return sorted((name for name in self.medians if name != HALYARD), key=self.medians.__getitem__)

    @property
    def ratio(self) -> float | None:
        if self.case.is_time and self.peers and HALYARD in self.medians:
            return self.medians[self.peers[0]] / self.medians[HALYARD]
        return None


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def _score(ratios: Iterable[float]) -> str:
    capped = [min(ratio, RATIO_CAP) for ratio in ratios]
    return f"{geometric_mean(capped):.2f}" if capped else "-"


def _render(table: Table, markdown: bool) -> str:
    if markdown:
        header, *body = table
        return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *body])
    widths = [max(map(len, column)) for column in zip(*table)]
    return "\n".join("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table)


class Report:
    def __init__(self, survey: Survey, cases: list[Case], mpis: list[Mpi], scale: float) -> None:
        self._survey = survey
        self._scale = scale
        self._titles = {mpi.name: mpi.title for mpi in mpis}
        self._rows = [self._row(case, distance) for case in cases for distance in distances_of(case)]
        self._measured = [row for row in self._rows if row.medians]

    def text(self, markdown: bool, every_mpi: bool) -> str:
        times = self._every_mpi() if every_mpi else self._comparison()
        notes = "\n".join(("- " if markdown else "") + note for note in self._notes())
        return "\n\n".join([_render(times, markdown), _render(self._summary(), markdown), notes])

    def _row(self, case: Case, distance: str) -> Row:
        values = {name: self._survey.values(name, case, distance) for name in self._titles}
        return Row(case, distance, {name: median(found) for name, found in values.items() if found},
                   len(values[HALYARD]))

    def _comparison(self) -> Table:
        table = [["Case", "Distance", "Unit", "Halyard", "Best peer", "Which", "Ratio", "Samples", "Peers"]]
        for row in self._measured:
            best = [_number(row.medians[row.peers[0]]), self._titles[row.peers[0]]] if row.peers else ["-", "-"]
            table.append([row.case.name, row.distance, row.case.unit, _number(row.medians.get(HALYARD)), *best,
                          f"{row.ratio:.2f}" if row.ratio else "-", str(row.halyard_samples), str(len(row.peers))])
        return table

    def _every_mpi(self) -> Table:
        return [["Case", "Distance", "Unit", *self._titles.values()]] + [
            [row.case.name, row.distance, row.case.unit, *(_number(row.medians.get(name)) for name in self._titles)]
            for row in self._measured]

    def _summary(self) -> Table:
        table = [["Cases", "Distance", "Compared", "Geometric mean", "Lowest ratio"]]
        timed = [row for row in self._rows if row.case.is_time]
        for title, pattern in (("point-to-point", "p2p"), ("collectives", "collectives"), ("all", "*")):
            rows = [row for row in timed if row.case.matches(pattern)]
            for distance in (NEAR, FAR):
                table.append([title, distance, *self._summarise([row for row in rows if row.distance == distance])])
            table.append([title, "worse", *self._summarise(rows)])
        return table

    @staticmethod
    def _worse_ratios(rows: list[Row]) -> dict[str, float]:
        """By case."""
        worse: dict[str, float] = {}
        for row in rows:
            if row.ratio:
                worse[row.case.name] = min(row.ratio, worse.get(row.case.name, row.ratio))
        return worse

    def _summarise(self, rows: list[Row]) -> list[str]:
        ratios = self._worse_ratios(rows)
        lowest = min(ratios, key=ratios.__getitem__, default=None)
        return [f"{len(ratios)} of {len({row.case for row in rows})}", _score(ratios.values()),
                f"{ratios[lowest]:.2f} {lowest}" if lowest else "-"]

    def _notes(self) -> list[str]:
        probes = "".join(f" {name.capitalize()} is {ns:.0f} ns." for name, ns in self._survey.typical.items())
        notes = [f"Sizes are scaled by {self._scale:g}.{probes}",
                 f"Samples dropped for a changed or untypical distance: {self._survey.dropped}."]
        for distance in (NEAR, FAR, ANY):
            notes += self._gaps(distance)
        uncompared = sum(row.case.is_time and not row.ratio for row in self._rows)
        caveat = f" (incomplete: {uncompared} rows have no ratio)" if uncompared else ""
        return [*notes, f"Score: {_score(self._worse_ratios(self._rows).values())}{caveat}"]

    def _gaps(self, distance: str) -> list[str]:
        rows = [row for row in self._rows if row.distance == distance]
        where = "for cases without a distance" if distance == ANY else f"at the {distance} distance"
        if rows and not any(row.medians for row in rows):
            return [f"No samples at all {where}."]
        missing = {title: sum(name not in row.medians for row in rows) for name, title in self._titles.items()}
        gaps = ", ".join(f"{title} ({count} of {len(rows)} cases)" for title, count in missing.items() if count)
        return [f"No samples {where} from: {gaps}."] if gaps else []
