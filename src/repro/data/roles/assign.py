"""One role and one reason for each column of a sheet."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from repro.data.reading.cells import is_missing
from repro.data.reading.grids import UNSAVED, Cell
from repro.data.reading.sheet import Sheet
from repro.data.reading.values import categories_of, values_of
from repro.data.roles import gaps, labels
from repro.data.roles.doubts import AFTER_THE_TARGET, ALIKE, Layout, Verdict
from repro.data.roles.questions import settled
from repro.data.table import Question, Role
from repro.errors import InputError

if TYPE_CHECKING:
    from repro.data.dataset import Dataset

Decision = tuple[Role, str]
CONSTANT = "constant"
INPUT_KEYS = ("include", "categories", "gaps_zero", "gaps_unreported", "gaps_drop")
_NOT_NAMED = "not among the inputs named"
_MOST_ROWS_JUDGED = 3_000


@dataclass(eq=False)
class Roles:
    """`keys` are the user's, with each column's name spelt as in the sheet."""

    sheet: Sheet
    target: pd.Series  # by position in the sheet, where it has a number
    keys: "Dataset"
    decided: dict[str, Decision]
    values: dict[str, pd.Series] = field(default_factory=dict)  # of each column that was read
    fillings: dict[str, gaps.Filling] = field(default_factory=dict)
    results: dict[str, str] = field(default_factory=dict)  # inputs that look like results
    inputs: list[str] = field(default_factory=list)
    unreported: list[str] = field(default_factory=list)  # inputs whose gaps cost no row
    questions: list[Question] = field(default_factory=list)

    def undecided(self) -> pd.DataFrame:
        columns = {name: column for name, column in self.values.items() if name not in self.decided}
        return pd.DataFrame(columns, index=self.target.index)

    def decide(self, role: Role, reasons: dict[str, str]) -> None:
        self.decided |= {name: (role, reason) for name, reason in reasons.items()}

    def read(self, name: str) -> pd.Series:
        if name not in self.values:
            self.values[name] = values_of(self.sheet, name).loc[self.target.index]
        return self.values[name]

    def fill(self, name: str, filling: gaps.Filling) -> None:
        self.fillings[name] = filling
        self.values[name].loc[filling.positions] = filling.value

    def unit(self, name: str) -> str:
        is_numeric = name in self.values and self.values[name].dtype.kind == "f"
        return self.sheet.unit_of(name) if is_numeric else self.sheet.units.get(name, "")


def assign(
    sheet: Sheet, target: pd.Series, keys: "Dataset", reserved: dict[str, Decision]
) -> Roles:
    """`reserved` are the columns that other keys have a use for, such as marking the test rows."""
    named = keys.inputs or []
    roles = Roles(sheet, target, keys, {n: why for n, why in reserved.items() if n not in named})
    roles.decided[str(target.name)] = ("target", "named by dataset.target")
    _read_columns(roles, named)
    for name, filling in gaps.nothing_added(sheet, roles.undecided()).items():
        roles.fill(name, filling)
    if keys.missing == "zero":
        for name in roles.undecided().select_dtypes(float):
            _fill_with_zero(roles, name, gaps.is_empty, "dataset.missing=zero")
    _find_constants(roles, named)
    if named:
        roles.decide("unused", {n: _NOT_NAMED for n in roles.undecided() if n not in named})
        verdicts = _layout(roles).verdicts()
        roles.decide("input", dict.fromkeys(named, "named in dataset.inputs"))
    else:
        verdicts = _choose_inputs(roles)
    roles.decide("unused", dict.fromkeys(keys.exclude, "excluded"))
    roles.inputs = named or [name for name in sheet.names if roles.decided[name][0] == "input"]
    roles.decide("group", {n: "groups the rows" for n in keys.group if n not in roles.inputs})
    if not roles.inputs:
        reasons = [f"'{n}': {why}." for n, (role, why) in roles.decided.items() if role != "target"]
        raise InputError(
            f"{sheet.source} has no usable inputs. {' '.join(reasons)} Name any with "
            "dataset.inputs=[a,b]."
        )
    signs = {n: v for n, v in verdicts.items() if AFTER_THE_TARGET not in v.why}
    results = {n: v.why for n, v in signs.items() if v.role == "result" or v.why == ALIKE}
    roles.results = {name: why for name, why in results.items() if name in roles.inputs}
    _settle_gaps(roles)
    return roles


def _read_columns(roles: Roles, named: list[str]) -> None:
    """Read each column that could be an input, and set the labels aside."""
    sheet = roles.sheet
    names = [name for name in sheet.names if name not in roles.decided]
    after_the_target = sheet.names[sheet.names.index(str(roles.target.name)) :]
    follows_a_number = False
    for name in names:
        if name in named:
            roles.read(name)
        elif name in sheet.unnamed:
            roles.decided[name] = ("unused", "has no name")
        else:
            try:
                column = roles.read(name)
            except InputError:
                # An ambiguous number in a column that nobody asked for stops nothing.
                if not named and name not in roles.keys.exclude:
                    raise
                roles.decided[name] = ("unused", _NOT_NAMED)
                continue
            is_amid = follows_a_number and name not in after_the_target
            if why := labels.by_values(column, sheet.units.get(name, ""), len(names) == 1, is_amid):
                roles.decided[name] = ("label", why)
            follows_a_number |= not why and column.dtype.kind == "f"


def _find_constants(roles: Roles, named: list[str]) -> None:
    for name, column in roles.undecided().items():
        cause = next((f": {text}" for text in roles.sheet.reading(name).problems.values()), "")
        if name in named:
            if not column.count():
                source = roles.sheet.source
                raise InputError(f"The input '{name}' has no usable value in {source}{cause}.")
        elif not column.count() or (roles.sheet.cells[name] == UNSAVED).mean() > gaps.FEW:
            roles.decided[name] = ("unused", f"no usable value{cause}" if cause else "empty")
        elif column.nunique() == 1 and 2 * column.count() >= len(column):
            why = CONSTANT if column.notna().all() else f"{CONSTANT} where it is filled in"
            roles.decided[name] = ("unused", why)


def _choose_inputs(roles: Roles) -> dict[str, Verdict]:
    """Judge the sheet as if the user had answered nothing, and then apply the answers."""
    keys, categories = roles.keys, roles.undecided().select_dtypes(object).columns
    roles.decide("group", dict.fromkeys(categories.intersection(keys.group), ""))
    roles.decide("label", labels.replicate_counters(roles.sheet, roles.undecided(), roles.target))
    verdicts, questions = settled(_layout(roles), keys.exclude)
    for name, column in roles.undecided().items():
        usual = "varies" if column.dtype.kind == "f" else f"{column.nunique()} categories"
        verdict = verdicts.get(name, Verdict("input", usual))
        roles.decided[name] = (verdict.role, verdict.why)
    answered = [name for key in INPUT_KEYS for name in getattr(keys, key)]
    for name in answered:
        roles.read(name)
        roles.decided[name] = ("input", "named as an input")
    roles.questions = [q for q in questions if q.column not in answered + keys.exclude]
    return verdicts


def _settle_gaps(roles: Roles) -> None:
    """Apply the keys about codes and gaps, and find the inputs whose gaps are to cost no row."""
    keys = roles.keys
    for name in roles.inputs:
        if name in keys.gaps_unreported + keys.gaps_drop + keys.categories:
            roles.fillings.pop(name, None)
            read = categories_of if name in keys.categories else values_of
            roles.values[name] = read(roles.sheet, name).loc[roles.target.index]
        if name in keys.gaps_zero:
            _fill_with_zero(roles, name, is_missing, "dataset.gaps_zero names it")
    inputs = pd.DataFrame({n: roles.values[n] for n in roles.inputs if n not in keys.gaps_drop})
    most_lost = 1 if keys.inputs else gaps.FEW
    keeps_rows = keys.missing != "impute" and gaps.are_too_costly(inputs, most_lost)
    guessed = [n for q in roles.questions for n in q.answers[0].keys.get("gaps_unreported", [])]
    is_kept = inputs.filter(guessed + keys.gaps_unreported).isna().any(axis=1) | keeps_rows
    patchy = [n for n, gap in inputs.isna().items() if gap.any() and is_kept[gap].all()]
    roles.unreported = [name for name in inputs if name in patchy + keys.gaps_unreported]


def _fill_with_zero(roles: Roles, name: str, test: Callable[[Cell], bool], why: str) -> None:
    column = roles.values[name]
    if column.count() and len(positions := gaps.marked(roles.sheet, column, test)):
        earlier = roles.fillings[name].positions if name in roles.fillings else positions
        value = 0.0 if column.dtype.kind == "f" else gaps.NONE
        roles.fill(name, gaps.Filling(value, positions.union(earlier), why))


def _layout(roles: Roles) -> Layout:
    target = roles.target.sample(frac=1, random_state=0).iloc[:_MOST_ROWS_JUDGED].sort_index()
    return Layout(roles.sheet, roles.undecided().loc[target.index], target)
