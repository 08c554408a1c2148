"""A sweep's folder: one run folder a point, all laid out before the first is run."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from repro.config.dataset import Data
from repro.config.schema import Study
from repro.config.typed import spelled
from repro.file_names import slug
from repro.study.folder import RunFolder
from repro.study.ledger import Ledger
from repro.study.migrations import FORMAT_VERSION
from repro.study.storage import read_json, write_json

SWEEP = "sweep.json"


@dataclass(frozen=True)
class Sweep:
    path: Path
    keys: list[str]
    points: dict[str, list[str]]  # each point's folder, and its value of each key
    launcher: list[str]  # Hydra's `hydra/launcher` keys, if the points run elsewhere
    checksums: dict[str, str]  # of the summary's files
    report_format: int = 1  # whose rules wrote the summary; format 1 did not record it

    @classmethod
    def create(
        cls,
        path: Path,
        keys: list[str],
        points: list[tuple[dict[str, Any], Study, Data]],
        launcher: list[str],
    ) -> "Sweep":
        folders, by_table = {}, dict[int, Path]()
        for number, (typed, study, data) in enumerate(points):
            values = [spelled(typed[key]) for key in keys]
            words = (f"{key.rpartition('.')[2]}-{v}" for key, v in zip(keys, values, strict=True))
            name = f"{number:03}_{slug('_'.join(words))}"
            twin = by_table.get(id(data.table))
            RunFolder.create(path / name, study, data.table, data.checksum, twin)
            by_table[id(data.table)] = path / name
            folders[name] = values
        sweep = cls(path, keys, folders, launcher, {}, FORMAT_VERSION)
        sweep.record()
        return sweep

    @classmethod
    def at(cls, path: Path) -> "Sweep | None":
        return cls(path, **read_json(path / SWEEP, "sweep")) if (path / SWEEP).is_file() else None

    @property
    def has_current_report(self) -> bool:
        return self.report_format == FORMAT_VERSION

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.path, self.checksums)

    def record(self, **entries: Any) -> None:
        stored = {key: value for key, value in asdict(self).items() if key != "path"}
        write_json(self.path / SWEEP, stored | entries, indent=1)

    @property
    def folders(self) -> list[Path]:
        return [self.path / name for name in self.points]

    def neighbours(self, number: int) -> list[Path]:
        """For each key, the first point that differs from this one in that key alone.

        A model that the key does not touch has been fitted there already.
        """
        values = list(self.points.values())
        found = set()
        for k in range(len(self.keys)):
            rest = [point[:k] + point[k + 1 :] for point in values]
            found.add(rest.index(rest[number]))
        return [self.folders[earlier] for earlier in sorted(found - {number})]
