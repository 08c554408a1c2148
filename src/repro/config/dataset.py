"""Which table a study runs on, and whether that is the paper's own."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from repro.config import groups
from repro.config.paper import Paper
from repro.config.quantities import Subject, data_statistic, half_unit
from repro.config.schema import Source, Study
from repro.config.typed import Typed, dataset_keys
from repro.data import sources
from repro.data.dataset import Dataset
from repro.data.names import match
from repro.data.table import Table
from repro.errors import InputError
from repro.resources import DATASETS

# These identify a table. Others, such as cosine amplitudes, rest on our reading of a method.
_MOMENTS = {"mean", "SD", "variance", "correlation"}
_FINGERPRINT = {"n", "min", "max", *_MOMENTS}
_FEWEST_MOMENTS = 2  # of the target: any table can be cut to a count and a range
_TOLERANCE = 0.01
_OF_ANY_FILE = ("target", "inputs", "derived", "category", "units")
_A_STAND_IN = "the data is a synthetic stand-in"
_UNPROVEN = (
    "not known to be the paper's table, since the paper prints too little to recognise it by; if "
    "it is, add dataset.original=true"
)


@dataclass(frozen=True)
class Data:
    name: str
    dataset: Dataset
    table: Table
    checksum: str
    provenance: str
    papers_own: bool  # the paper's table, or its stand-in
    departure: str | None
    paper_columns: list[str]
    vouched: bool  # it is the paper's table only on the user's word


def load_data(
    paper: Paper | None,
    typed: Typed,
    split_column: str | None,
    needed: tuple[str, ...] = (),
    predictions: tuple[str, ...] = (),
) -> Data:
    """`needed` and `predictions` are the columns that the models name themselves."""
    keys = dataset_keys(typed)
    named = typed.get("dataset") or (
        paper.dataset if paper and isinstance(paper.dataset, str) else None
    )
    own = paper.own_dataset() if paper else None
    base = (
        groups.composed({"dataset": named})["dataset"] if named else own.model_dump() if own else {}
    )
    if not base and "path" not in keys:
        raise InputError(
            "There is nothing to run. Name a paper (paper=NAME), a data set (dataset=NAME) or "
            "your own table (dataset.path=mixes.xlsx dataset.target=fc). See repro list."
        )
    if "path" in keys:
        # How one file is laid out says nothing of another.
        base = {key: base[key] for key in _OF_ANY_FILE if key in base}
    if "target" in keys and "inputs" not in keys and base.get("inputs"):
        base["inputs"] = [name for name in base["inputs"] if not match(keys["target"], [name])]
    gives_own_test_rows = any(key.startswith(("dataset.test_", "split.column")) for key in typed)
    if paper and typed.get("protocol") != "fair" and not gives_own_test_rows:
        # The paper's test rows are repeated, whatever they hold.
        base["copies"] = paper.dataset_keys().get("copies", "keep")
    derived = {"derived": base.get("derived", {}) | keys["derived"]} if "derived" in keys else {}
    dataset = Dataset.parse(base | keys | derived, "dataset.")
    if "original" in keys and not (paper and "path" in keys):
        raise InputError("dataset.original is read only with paper= and dataset.path=.")

    path, name = Path(dataset.path).expanduser(), Path(dataset.path).stem
    if named and "path" not in keys:
        path, name = DATASETS / dataset.path, groups.choice("dataset", named)
    if dataset.download:
        path = sources.fetch(dataset.path, dataset.download.url, dataset.download.checksum)
    borrowed_inputs = "path" in keys and "inputs" not in keys
    files = [path, Path(dataset.test_path or path).expanduser()]
    stamps = tuple((f.resolve(), f.stat().st_mtime_ns) for f in files if f.is_file())
    named_elsewhere = (needed, predictions, paper.claimed_columns() if paper else ())
    table = _read(
        path, stamps, dataset.model_dump_json(), split_column, borrowed_inputs, *named_elsewhere
    )

    synthetic = sources.is_stand_in(table) or path.resolve() in sources.STAND_INS
    columns = _paper_columns(paper, own, table) if paper else []
    if paper is None:
        difference: str | None = "there is no paper"
    elif "path" in keys:
        difference = _other_columns(columns, table) or (
            None if synthetic else _other_statistics(paper, table)
        )
    elif "dataset" in typed and name != paper.dataset:
        difference = f"the data set is {name}"
    elif {"rows", "skip_rows"} & keys.keys():
        difference = "its rows are filtered"
    else:
        difference = _other_columns(columns, table)

    unproven = False
    if paper and "path" in keys and not (difference or synthetic):
        unproven = not _is_recognisable(paper.source, table)
    vouched = unproven and "original" in keys and dataset.original
    papers_own = not difference and (vouched or not unproven)

    if "path" not in keys or papers_own:  # another table's column may be in other units
        known = {name: unit for name, unit in dataset.units.items() if name in table.frame}
        table = table.with_units(known)
    kind = "user" if "path" in keys or not named else "related"
    provenance = "synthetic" if synthetic else "original" if papers_own else kind
    departure = None
    if synthetic:
        departure = _A_STAND_IN
    elif difference:
        departure = f"other data than the paper's: {difference}"
    elif not papers_own:
        departure = _UNPROVEN
    checksum = sources.sha256(path)
    return Data(name, dataset, table, checksum, provenance, papers_own, departure, columns, vouched)


def reassessed(study: Study, table: Table) -> Study:
    """Format 1 took an edited stand-in, or any table of the right shape, for the paper's own."""
    if study.provenance != "synthetic" and sources.is_stand_in(table):
        return study.model_copy(update={"provenance": "synthetic", "data_departure": _A_STAND_IN})
    is_supplied = study.provenance == "original" and "dataset.path=" in study.command
    if is_supplied and study.paper and not _is_recognisable(study.paper, table):
        return study.model_copy(update={"provenance": "user", "data_departure": _UNPROVEN})
    return study


@lru_cache(maxsize=4)  # the points of a sweep share their table
def _read(path: Path, stamps: Any, settings: str, *how: Any) -> Table:
    dataset = Dataset.model_validate_json(settings)
    return dataset.table(path, Path(dataset.test_path) if dataset.test_path else None, *how)


def _paper_columns(paper: Paper, own: Dataset | None, table: Table) -> list[str]:
    """The paper's inputs and then its target."""
    stated: dict[str, Any] = (
        own.model_dump() if own else groups.composed({"dataset": str(paper.dataset)})["dataset"]
    )
    inputs = (
        [*stated["inputs"], *stated.get("derived", {})] if stated.get("inputs") else table.inputs
    )
    return [
        *dict.fromkeys(name for name in inputs if name not in stated.get("exclude", [])),
        stated.get("target") or table.target,
    ]


def _other_columns(columns: list[str], table: Table) -> str | None:
    if not match(columns[-1], [table.target]):
        return f"the target is not {columns[-1]}"
    if {match(name, table.inputs) for name in columns[:-1]} != set(table.inputs):
        return f"the inputs are not {', '.join(columns[:-1])}"
    return None


def _fingerprint(paper: Source) -> list[tuple[str, str]]:
    """The printed statistics of the whole table: each quantity, and its value."""
    return [
        (quantity, printed)
        for claim in paper.claims
        if not (claim.model or claim.erratum or claim.rows) and claim.subset in (None, "total")
        for quantity, printed in claim.values.items()
        if Subject.of(quantity).measure in _FINGERPRINT and "±" not in printed
    ]


def _other_statistics(paper: Paper, table: Table) -> str | None:
    for quantity, printed in _fingerprint(paper.source):
        found = data_statistic(Subject.of(quantity), table, paper.cosine)
        slack = 0 if quantity == "n" else 2 * half_unit(printed) * ("." in printed)
        slack = max(slack, _TOLERANCE * abs(float(printed)) * (quantity != "n"))
        if not abs(found - float(printed)) <= slack:
            return f"{quantity} is {found:.4g} here and {printed} in the paper"
    return None


def _is_recognisable(paper: Source, table: Table) -> bool:
    """Whether the paper prints enough statistics that depend on every value of the target."""

    def of_the_target(subject: Subject) -> bool:
        named = [name for name in subject.part.split("~") if name]
        implied = subject.measure == "correlation" and len(named) < 2
        return implied or any(match(name, [table.target]) for name in named)

    subjects = {Subject.of(quantity) for quantity, _ in _fingerprint(paper)}
    return sum(s.measure in _MOMENTS and of_the_target(s) for s in subjects) >= _FEWEST_MOMENTS
