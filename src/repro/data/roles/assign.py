"""One role and one reason for each column of a sheet."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from repro.data.reading.sheet import Sheet
from repro.data.roles import gaps, labels, results, vocabulary
from repro.data.roles.values import values_of
from repro.data.table import Role
from repro.errors import InputError

Decision = tuple[Role, str]
ANOTHER_TABLE = "in another table, beyond an empty column"
CONSTANT = "constant"
_ROWS_COMPARED = 2_000


@dataclass(eq=False)
class Roles:
    sheet: Sheet
    target: pd.Series  # by position in the sheet, where it has a number
    decided: dict[str, Decision]
    values: dict[str, pd.Series] = field(default_factory=dict)  # of each column that was read
    fillings: dict[str, gaps.Filling] = field(default_factory=dict)
    results: dict[str, str] = field(default_factory=dict)  # inputs that look like results
    inputs: list[str] = field(default_factory=list)

    def undecided(self) -> pd.DataFrame:
        own = {name: column for name, column in self.values.items() if name not in self.decided}
        return pd.DataFrame(own, index=self.target.index)

    def decide(self, role: Role, reasons: dict[str, str]) -> None:
        self.decided |= {name: (role, reason) for name, reason in reasons.items()}

    def unit(self, name: str) -> str:
        is_numeric = name in self.values and self.values[name].dtype.kind == "f"
        return self.sheet.units.get(name) or (self.sheet.reading(name).unit if is_numeric else "")


def assign(
    sheet: Sheet,
    target: pd.Series,
    reserved: dict[str, Decision],
    named: Sequence[str],
    grouped_by: Collection[str],
    missing: str,
) -> Roles:
    """`reserved` are the user's own decisions, and `named` the inputs, if the user named them."""
    roles = Roles(sheet, target, {name: why for name, why in reserved.items() if name not in named})
    roles.decided[str(target.name)] = ("target", "named by dataset.target")
    _read_columns(roles, named)
    _fill_gaps(roles, missing == "zero")
    _find_constants(roles, named)
    if named:
        roles.decide(
            "unused", {n: "not among the inputs named" for n in roles.undecided() if n not in named}
        )
        roles.results = _results(roles) | results.giveaways(_evidence(roles))
        roles.inputs = list(named)
        roles.decide("input", dict.fromkeys(named, "named in dataset.inputs"))
    else:
        _choose_inputs(roles, grouped_by, missing)
    for name in grouped_by:
        if name not in roles.inputs:
            roles.decided[name] = ("group", "groups the rows")
    return roles


def _read_columns(roles: Roles, named: Sequence[str]) -> None:
    """Read each column that could be an input, and set the labels aside."""
    sheet = roles.sheet
    names = [name for name in sheet.names if name not in roles.decided]
    for name in names:
        unit = sheet.units.get(name, "")
        if name in named:
            roles.values[name] = values_of(sheet, name).loc[roles.target.index]
        elif name in sheet.unnamed:
            roles.decided[name] = ("unused", "has no name")
        elif why := labels.by_name(name, unit):
            roles.decided[name] = ("label", why)
        else:
            try:
                column = values_of(sheet, name).loc[roles.target.index]
            except InputError:
                if not named:
                    raise
                # An ambiguous number in a column that nobody asked for stops nothing.
                roles.decided[name] = ("unused", "not among the inputs named")
                continue
            roles.values[name] = column
            if why := labels.by_values(column, unit, name == sheet.names[0], len(names) == 1):
                roles.decided[name] = ("label", why)


def _fill_gaps(roles: Roles, always: bool) -> None:
    roles.fillings = gaps.nothing_added(roles.sheet, roles.undecided(), roles.target, always)
    for name, filling in roles.fillings.items():
        roles.values[name].loc[filling.positions] = filling.value


def _find_constants(roles: Roles, named: Sequence[str]) -> None:
    for name, column in roles.undecided().items():
        distinct = column.nunique()
        if name in named and not distinct:
            problems = roles.sheet.reading(name).problems.values()
            cause = f": {next(iter(problems))}" if problems else ""
            raise InputError(
                f"The input '{name}' has no usable value in {roles.sheet.source}{cause}."
            )
        if name not in named and distinct < 2:
            why = CONSTANT if column.notna().all() else f"{CONSTANT} where it is filled in"
            roles.decided[name] = ("unused", why if distinct else _why_empty(roles.sheet, name))


def _why_empty(sheet: Sheet, name: str) -> str:
    problems = sheet.reading(name).problems
    return f"no usable value: {next(iter(problems.values()))}" if problems else "empty"


def _choose_inputs(roles: Roles, grouped_by: Collection[str], missing: str) -> None:
    categories = roles.undecided().select_dtypes(object).columns
    roles.decide("group", dict.fromkeys(categories.intersection(grouped_by), ""))
    _part_tables(roles)
    roles.decide("result", results.giveaways(_evidence(roles)))
    measured = _results(roles)
    left = roles.undecided().drop(columns=list(measured))
    counters = labels.replicate_counters(left, roles.target, roles.sheet.units)
    roles.decide("label", counters)
    left = left.drop(columns=list(counters))
    if all(vocabulary.is_age(name, roles.unit(name)) for name in left):
        # With no mix or member described, the study is of one test against another.
        roles.results = measured
    else:
        roles.decide("result", measured)
    roles.decide("unused", gaps.sparse_columns(roles.sheet, roles.undecided(), missing == "impute"))
    roles.inputs = list(roles.undecided())
    if not roles.inputs:
        others = {n: why for n, (role, why) in roles.decided.items() if role != "target"}
        reasons = "".join(f" '{name}': {why}." for name, why in others.items())
        raise InputError(
            f"{roles.sheet.source} has no usable inputs.{reasons} Name any with "
            "dataset.inputs=[a,b]."
        )
    for name in roles.inputs:
        column = roles.values[name]
        why = "varies" if column.dtype.kind == "f" else f"{column.nunique()} categories"
        if name in roles.results:
            why = "a test result, but nothing else describes the specimen"
        roles.decided[name] = ("input", why)


def _evidence(roles: Roles) -> results.Evidence:
    sheet = roles.sheet
    return results.Evidence(roles.undecided(), roles.target, sheet.names, sheet.units, sheet.bands)


def _results(roles: Roles) -> dict[str, str]:
    evidence = _evidence(roles)
    return results.other_results(evidence) if len(evidence.columns.columns) else {}


def _part_tables(roles: Roles) -> None:
    """Columns beyond an empty one are another table, unless they plainly explain the target."""
    columns = roles.undecided()
    beside = columns.columns.intersection(list(roles.sheet.beside))
    if 0 < len(beside) < len(columns.columns) and not _explain(columns, beside, roles.target):
        roles.decide("unused", dict.fromkeys(beside, ANOTHER_TABLE))


def _explain(columns: pd.DataFrame, added: pd.Index, target: pd.Series) -> bool:
    """The F test of whether a line through all columns beats one without those `added`."""
    from scipy.special import fdtrc  # most tables are read without SciPy

    def misfit(used: pd.DataFrame) -> tuple[float, int]:
        terms = pd.get_dummies(used.iloc[::step]).astype(float).assign(_=1.0)
        terms = terms.fillna(terms.mean()).fillna(0).to_numpy()
        weights, _, rank, _ = np.linalg.lstsq(terms, goal)
        return float(np.sum((goal - terms @ weights) ** 2)), len(goal) - int(rank)

    step = 1 + len(target) // _ROWS_COMPARED
    goal = target.iloc[::step].to_numpy()
    (before, free_before), (after, free) = misfit(columns.drop(columns=added)), misfit(columns)
    if not 0 < free < free_before:
        return False
    ratio = (before - after) / (free_before - free) / (after / free + 1e-300)
    return bool(fdtrc(free_before - free, free, max(ratio, 0)) < 0.001)
