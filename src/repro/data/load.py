"""A user's file to the table that a study fits, with an account of all that was left out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from repro.data import groups, leaks, roles
from repro.data.cells import as_text
from repro.data.marks import find_split_column, marked_test_rows
from repro.data.names import candidates, match
from repro.data.sheet import Sheet, omitted_rows, quoted, read_sheet, some_rows
from repro.data.table import Omission, Table
from repro.errors import InputError, unknown

MIN_ROWS = 10
_MISSING_VALUE_CODES = (-99, -999, -9999)


def load_table(
    path: Path | str,
    target: str | None,
    inputs: Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    group: Sequence[str] = (),
    missing: Literal["drop", "impute"] = "drop",
    split_column: str | None = None,
    extra: Sequence[str] = (),
    optional_inputs: bool = False,
) -> Table:
    """Read a table and give its columns their roles.

    With `optional_inputs`, the default inputs stand in unless all of `inputs` are present.
    `extra` names text columns to carry along if present. An empty `split_column` means the one
    column that holds train and test labels.
    """
    if missing not in ("drop", "impute"):
        raise unknown("dataset.missing", missing, ["drop", "impute"])
    source = read_sheet(Path(path), [] if target is None else [target], sheet, encoding)
    if target is None:
        raise InputError(
            "Name the column to predict with dataset.target=NAME. "
            f"{source.source} has {quoted(source.names)}."
        )
    target = source.find(target)
    observed = _read_target(source, target)
    split = None if split_column is None else find_split_column(source, split_column)
    grouped_by = list(dict.fromkeys(map(source.find, group)))
    carried = [found for name in extra if (found := match(name, source.names))]
    notes = list(source.notes)
    if target in grouped_by or target == split:
        raise InputError(f"The target '{target}' cannot also group or split the rows.")

    absent = [name for name in inputs or () if not candidates(name, [*source.names, *source.twice])]
    if absent and optional_inputs:
        notes.append(f"The table has no {quoted(absent)}, so its own columns are the inputs.")
        inputs = None
    if inputs:
        columns = _named_inputs(source, inputs, target, split).loc[observed.index]
        unused = dict.fromkeys(source.names, "not among the inputs named")
    else:
        reserved = dict.fromkeys(carried, "labels the rows")
        reserved |= {split: "marks training and test rows"} if split else {}
        columns, unused = _default_inputs(source, observed, reserved, grouped_by, missing)
    labels = _frame([_labels(source, name) for name in dict.fromkeys([*grouped_by, *carried])])

    needed = [observed, *(labels[name] for name in grouped_by)]
    dropped = _unusable_rows(source, needed, columns, missing)
    kept = [position for position in range(len(source.rows)) if position not in dropped]
    omissions = source.omissions + omitted_rows({source.rows[p]: r for p, r in dropped.items()})
    _require_rows(source, len(kept), omissions)
    observed, columns = observed.loc[kept], columns.loc[kept]
    _require_variation(source, observed)
    if (columns.nunique() < 2).all():
        raise InputError(f"No usable inputs: {quoted(columns)} never change in the usable rows.")
    omissions += [
        Omission("column", name, unused[name])
        for name in source.names
        if name != target and name not in columns
    ]

    frame = _frame([*(columns[name] for name in columns), observed])
    units = _units(source, frame)
    results = leaks.result_like(observed, columns)
    notes += _notes_on_values(source, frame) + _notes_on_results(observed, columns, results)
    mix_names = [_labels(source, name) for name in source.names if groups.names_a_mix(name)]
    grouping = groups.by_mix(columns, observed, units, results, _frame(mix_names).reindex(kept))
    if grouped_by:
        grouping = _named_groups(labels.loc[kept, grouped_by], grouping)
    test_rows = None if split is None else marked_test_rows(source, split, kept)
    notes += grouping.notes + _notes_on_split(grouping.groups, test_rows)
    return Table(
        frame=frame.join(labels.drop(columns=frame.columns, errors="ignore")).reset_index(
            drop=True
        ),
        target=target,
        inputs=list(columns),
        sheet_rows=[source.rows[position] for position in kept],
        groups=grouping.groups.tolist(),
        grouping=grouping.phrase,
        test_rows=test_rows,
        units=units,
        omissions=omissions,
        notes=notes,
    )


def _frame(columns: list[pd.Series]) -> pd.DataFrame:
    return pd.concat(columns, axis=1) if columns else pd.DataFrame()


def _labels(source: Sheet, name: str) -> pd.Series:
    texts = [np.nan if text is None else text for text in source.texts(name)]
    return pd.Series(texts, name=name, dtype=object)


def _column(source: Sheet, name: str) -> pd.Series:
    """A column as floats or as labels, whichever it holds, indexed by position in the sheet."""
    values, problems = source.numbers(name)
    numbers = pd.Series(values, name=name)
    others = list(map(as_text, source.cells[name].iloc[list(problems)]))
    return numbers if roles.is_numeric(numbers, others) else _labels(source, name)


def _read_target(source: Sheet, name: str) -> pd.Series:
    values, problems = source.numbers(name)
    if problems and _column(source, name).dtype.kind != "f":
        position, problem = next(iter(problems.items()))
        raise InputError(f"{source.place(name, position)}: {problem}. The target must be numeric.")
    observed = pd.Series(values, name=name).dropna()
    if len(observed) < MIN_ROWS:
        raise InputError(
            f"Too few rows: '{name}' has a number in {len(observed)} of the {len(values)} rows of "
            f"{source.source}, and at least {MIN_ROWS} are needed."
        )
    _require_variation(source, observed)
    return observed


def _named_inputs(
    source: Sheet, typed: Sequence[str], target: str, split: str | None
) -> pd.DataFrame:
    names = [source.find(name) for name in typed]
    for name in names:
        if name in (target, split):
            role = "the target" if name == target else "the column that marks the test rows"
            raise InputError(f"'{name}' is {role}, so it cannot be an input as well.")
        if names.count(name) > 1:
            raise InputError(f"dataset.inputs names the column '{name}' twice.")
    columns = _frame([_column(source, name) for name in names])
    if empty := [name for name in names if columns[name].isna().all()]:
        raise InputError(f"The input {quoted(empty)} has no usable value in {source.source}.")
    return columns


def _default_inputs(
    source: Sheet, target: pd.Series, reserved: dict[str, str], grouped_by: list[str], missing: str
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The usable columns on the rows that have a target, and why each other one is not."""
    unused = dict.fromkeys(source.unnamed, "has no name") | reserved
    usable = []
    for name in source.names:
        if name == target.name or name in unused:
            continue
        unit = source.units.get(name, "")
        reason = roles.why_name_is_no_input(name, unit)
        if reason is None:
            column = _column(source, name).loc[target.index]
            reason = roles.why_values_are_no_input(column, unit, name == source.names[0])
        if name in grouped_by and (reason or column.dtype.kind != "f"):
            reason = "groups the rows"
        if reason:
            unused[name] = reason
        else:
            usable.append(column)
    columns = _frame(usable)
    unused |= leaks.copies_of(target, columns.select_dtypes(float))
    columns = columns.drop(columns=list(unused), errors="ignore")
    unused |= roles.sparse_columns(columns, impute=missing == "impute")
    columns = columns.drop(columns=list(unused), errors="ignore")
    if columns.empty:
        reasons = "".join(f" '{name}': {reason}." for name, reason in unused.items())
        raise InputError(
            f"{source.source} has no usable inputs.{reasons} Name any with dataset.inputs=[a,b]."
        )
    return columns, unused


def _unusable_rows(
    source: Sheet, needed: list[pd.Series], inputs: pd.DataFrame, missing: str
) -> dict[int, str]:
    """The first reason why each row cannot be used, by position in the sheet."""
    reasons: dict[int, str] = {}
    for column in needed + [inputs[name] for name in inputs if missing == "drop"]:
        name = str(column.name)
        problems = source.reading(name).problems if column.dtype.kind == "f" else {}
        for position in np.flatnonzero(column.reindex(range(len(source.rows))).isna()).tolist():
            problem = problems.get(position)
            reasons.setdefault(position, f"in '{name}', {problem}" if problem else f"no '{name}'")
    return dict.fromkeys(inputs.index[inputs.isna().all(axis=1)], "no inputs at all") | reasons


def _require_rows(source: Sheet, count: int, omissions: list[Omission]) -> None:
    if count < MIN_ROWS:
        largest = sorted(omissions, key=lambda omission: -omission.count)[:3]
        causes = "; ".join(f"{omission.count} ({omission.reason})" for omission in largest)
        raise InputError(
            f"Too few rows: {source.source} has {count} usable, and at least {MIN_ROWS} are "
            f"needed. Left out: {causes}. Name other inputs, or set dataset.missing=impute."
        )


def _require_variation(source: Sheet, target: pd.Series) -> None:
    if target.nunique() == 1:
        raise InputError(
            f"The target '{target.name}' is constant: {target.iloc[0]:g} in every usable row of "
            f"{source.source}."
        )


def _units(source: Sheet, frame: pd.DataFrame) -> dict[str, str]:
    written = {name: source.reading(name).unit for name in frame.select_dtypes(float)}
    units = {name: source.units.get(name) or written.get(name, "") for name in frame}
    return {name: unit for name, unit in units.items() if unit}


def _named_groups(labels: pd.DataFrame, mixes: groups.Grouping) -> groups.Grouping:
    grouping = groups.by_columns(labels)
    if not grouping.groups.any():
        raise InputError(f"dataset.group: {quoted(labels)} is the same in every usable row.")
    if divided := int((pd.Series(grouping.groups).groupby(mixes.groups).nunique() > 1).sum()):
        grouping.notes.append(
            f"{divided} sets of {mixes.phrase} lie in more than one group, so they may be on both "
            "sides of a split."
        )
    return grouping


def _notes_on_values(source: Sheet, frame: pd.DataFrame) -> list[str]:
    def rows(positions: Sequence[int] | pd.Index) -> str:
        return some_rows([source.rows[position] for position in positions])

    notes = [f"'{name}' heads several columns, which are numbered." for name in source.twice]
    for name in frame:
        column = frame[name]
        if len(gaps := column.index[column.isna()]):
            notes.append(f"'{name}' is filled in from training rows in {rows(gaps)}.")
        if column.nunique() == 1:
            notes.append(f"'{name}' is the same in every usable row.")
        if column.dtype.kind != "f":
            if column.nunique() > column.str.casefold().nunique():
                notes.append(f"'{name}' has categories that differ only in letter case.")
            continue
        reading = source.reading(name)
        for remark, positions in reading.remarks.items():
            notes.append(f"In '{name}', {remark} ({rows(positions)}).")
        if strays := [position for position in gaps if position in reading.problems]:
            notes.append(f"In '{name}', text counts as missing ({rows(strays)}).")
        coded = column.isin(_MISSING_VALUE_CODES)
        if coded.any() and (column[~coded] >= 0).all():
            notes.append(
                f"'{name}' is {column[coded].iloc[0]:g} in {rows(column.index[coded])}. "
                "If that means missing, empty the cell."
            )
        if roles.counts_rows(column):
            notes.append(f"'{name}' rises by 1 a row. Check that it is not a row number.")
    return notes


def _notes_on_results(
    target: pd.Series, inputs: pd.DataFrame, results: dict[str, str]
) -> list[str]:
    copies = leaks.copies_of(target, inputs.select_dtypes(float))
    suspects = results | {name: f"gives the target away: {why}" for name, why in copies.items()}
    return [
        f"The input '{name}' {why}. If it is not known before the test, leave it out with "
        "dataset.inputs."
        for name, why in suspects.items()
    ]


def _notes_on_split(numbers: np.ndarray, test_rows: list[int] | None) -> list[str]:
    if test_rows is None:
        return []
    shared = int(np.isin(numbers[test_rows], np.delete(numbers, test_rows)).sum())
    note = f"{shared} of the {len(test_rows)} marked test rows share a group with training rows."
    return [note] if shared else []
