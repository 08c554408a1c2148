"""A user's file to the table that a study fits, with an account of all that was left out."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from repro.data import account
from repro.data.derived import checked_values, sources_of
from repro.data.names import candidates, match, quoted, unit_in
from repro.data.picking import picked
from repro.data.reading.cells import as_text
from repro.data.reading.grids import TableSource
from repro.data.reading.sheet import Sheet, read_sheet
from repro.data.roles import groups
from repro.data.roles.assign import Decision, Roles, assign
from repro.data.roles.labels import MARKS_THE_SPLIT
from repro.data.roles.marks import find_split_column, marked_rows
from repro.data.roles.slips import slip_in
from repro.data.roles.values import categories_of, values_of
from repro.data.table import Column, Omission, Table, omitted_rows
from repro.errors import InputError
from repro.expressions import Expression

MIN_ROWS = 10


def load_table(
    path: TableSource,
    target: str | None,
    inputs: Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    group: Sequence[str] = (),
    missing: str = "drop",
    exclude: Sequence[str] = (),
    slips: str = "stop",
    split_column: str | None = None,
    extra: Sequence[str] = (),
    optional_inputs: bool = False,
    derived: Mapping[str, str] | None = None,
    needed: Collection[str] = (),
    predictions: Collection[str] = (),
    claimed: Collection[str] = (),
    rows: str | None = None,
    skip_rows: str | None = None,
    test_rows: str | None = None,
) -> Table:
    """Read a table and give its columns their roles.

    With `optional_inputs`, the default inputs stand in unless all of `inputs` are present.
    `extra` names text columns to carry along if present. An empty `split_column` means the one
    column that holds train and test labels. `needed` columns, which formulas name, are carried
    along if present, and so are `predictions`, which are never inputs. `claimed` columns are
    carried with their gaps.
    """
    derived = dict(derived or {})
    is_listed, inputs = bool(inputs), [name for name in inputs or () if name not in derived]
    also = [*inputs, *group, *exclude, *extra, *needed, *filter(None, [split_column])]
    source = read_sheet(path, [] if target is None else [target], sheet, encoding, also)
    if target is None:
        raise InputError(
            "Name the column to predict with dataset.target=NAME. "
            f"{source.source} has {quoted(source.names)}."
        )
    target = source.find(target)
    observed, dropped = _read_target(source, target, _unwanted(source, rows, skip_rows))
    split = None if split_column is None else find_split_column(source, split_column)
    grouped_by = list(dict.fromkeys(map(source.find, group)))
    carried = [found for name in extra if (found := match(name, source.names))]
    excluded = [name if name in derived else source.find(name) for name in exclude]
    derived_from = sources_of(derived, source.names, target)
    behind = [*dict.fromkeys(n for own in derived_from.values() for n in own if n not in derived)]
    given, needed = (
        [own for name in names if (own := match(name, source.names)) not in (None, target)]
        for names in (predictions, needed)
    )
    notes = list(source.notes)
    if target in (*grouped_by, split, *excluded):
        raise InputError(
            f"The target '{target}' cannot also be excluded, or group or split the rows."
        )

    absent = [name for name in inputs if not candidates(name, [*source.names, *source.twice])]
    if absent and optional_inputs:
        notes.append(f"The table has no {quoted(absent)}, so its own columns are the inputs.")
        inputs, is_listed = [], False
    named = [n for n in _named_inputs(source, inputs, target, split) if n not in excluded + given]
    added = [name for name in derived if name not in excluded]
    if is_listed and not named + added:
        raise InputError("dataset.exclude leaves out every one of the inputs named.")
    # What an input is derived from describes the mix, even where the models do not see it.
    unseen = [name for name in behind if name in excluded or (is_listed and name not in named)]
    named += unseen * is_listed
    reserved: dict[str, Decision] = dict.fromkeys(carried, ("label", "labels the rows"))
    reserved |= {split: ("label", MARKS_THE_SPLIT)} if split else {}
    reserved |= {n: ("unused", "excluded") for n in excluded if n not in behind}
    marks = _columns_of_marks(source, test_rows)
    reserved |= dict.fromkeys(marks, ("label", MARKS_THE_SPLIT))
    reserved |= dict.fromkeys(given, ("result", "predictions, which are scored as a model"))
    roles = assign(source, observed, reserved, named, grouped_by, missing)

    others = [
        name for name in dict.fromkeys([*behind, *needed, *given]) if name not in roles.inputs
    ]
    for name in (name for name in [*behind, *needed] if roles.decided[name][0] == "result"):
        raise InputError(
            f"An expression reads '{name}', which is a result: {roles.decided[name][1]}. If it is "
            "known before the test, name it in dataset.inputs."
        )
    roles.decide(
        "unused",
        {n: "no input, but read by an expression" for n in [*others, *unseen] if n not in given},
    )
    roles.values |= {
        n: values_of(source, n)[observed.index] for n in others if n not in roles.values
    }
    frame = pd.DataFrame({n: roles.values[n] for n in roles.inputs + others} | {target: observed})
    _average_over_merged_target(source, frame)
    labels = _categories(source, [*grouped_by, *carried]).reindex(frame.index)
    whole = pd.concat([labels[grouped_by], frame[others] if missing == "impute" else frame], axis=1)
    dropped = _rows_with_gaps(source, whole, frame[roles.inputs]) | dropped
    if slips != "keep":
        dropped |= _slips(roles, frame.drop(index=list(dropped), errors="ignore"), slips == "drop")
    frame = frame.drop(index=list(dropped), errors="ignore")
    kept = frame.index.tolist()
    omissions = source.omissions + omitted_rows({source.rows[p]: r for p, r in dropped.items()})
    _require_rows(source, len(kept), omissions)
    _require_variation(source, frame[target])
    if (frame[roles.inputs].nunique() < 2).all():
        raise InputError(
            f"No usable inputs: {quoted(roles.inputs)} never change in the usable rows."
        )

    mix_names = _categories(source, [n for n in source.names if groups.names_a_mix(n)])
    units = {name: roles.unit(name) for name in roles.inputs}
    grouping = groups.by_mix(
        frame[roles.inputs], frame[target], units, roles.results, mix_names.reindex(kept)
    )
    if grouped_by:
        grouping = _named_groups(labels.loc[kept, grouped_by], grouping)
    tested, validation_rows = (None, []) if split is None else marked_rows(source, split, kept)
    if test_rows:
        tested = np.flatnonzero(picked(source, "dataset.test_rows", test_rows)[kept]).tolist()
    notes += account.notes(roles, frame) + grouping.notes
    worked_out = checked_values(derived, frame.drop(columns=target), source)
    columns = account.columns(roles, frame, zero=missing == "zero")
    columns += [
        Column(
            name,
            "input" if name in added else "unused",
            f"= {derived[name]}",
            unit_in(name),
            values.min(),
            values.max(),
        )
        for name, values in worked_out.items()
    ]
    whole = frame.join([worked_out, labels.drop(columns=frame.columns, errors="ignore")])
    for name in filter(None, (match(own, source.names) for own in claimed)):
        whole[name] = whole.get(name, values_of(source, name))
    return Table(
        frame=whole.reset_index(drop=True),
        target=target,
        inputs=[name for name in roles.inputs if name not in unseen] + added,
        sheet_rows=[source.rows[position] for position in kept],
        groups=grouping.groups.tolist(),
        grouping=grouping.phrase,
        test_rows=tested,
        columns=columns,
        omitted_rows=omissions,
        notes=notes,
        sheet=source.sheet,
        validation_rows=validation_rows,
        derived=derived,
        derived_from=derived_from,
    )


def _categories(source: Sheet, names: list[str]) -> pd.DataFrame:
    return pd.DataFrame({name: categories_of(source, name) for name in names})


def _columns_of_marks(source: Sheet, test_rows: str | None) -> list[str]:
    """Text that picks the test rows cannot be learned from, as no training row has it."""
    names = Expression(test_rows).names if test_rows and re.search("['\"]", test_rows) else []
    found = filter(None, (match(name, source.names) for name in names))
    return [name for name in found if values_of(source, name).dtype.kind != "f"]


def _unwanted(source: Sheet, rows: str | None, skip_rows: str | None) -> dict[int, str]:
    found: dict[int, str] = {}
    for key, text, is_kept in (
        ("dataset.rows", rows, True),
        ("dataset.skip_rows", skip_rows, False),
    ):
        positions = np.flatnonzero(picked(source, key, text) != is_kept).tolist() if text else []
        found |= dict.fromkeys(positions, f"by {key}")
    return found


def _read_target(
    source: Sheet, name: str, unwanted: dict[int, str]
) -> tuple[pd.Series, dict[int, str]]:
    """The results, and why each other row has none of its own."""
    values, problems = values_of(source, name), source.reading(name).problems
    if values.dtype.kind != "f":
        position, problem = next(iter(problems.items()))
        raise InputError(f"{source.place(name, position)}: {problem}. The target must be numeric.")
    lacking = {p: _why_a_gap(source, name, p) for p in np.flatnonzero(values.isna()).tolist()}
    if name in source.merged:
        below = np.flatnonzero(source.merged[name] != np.arange(len(values))).tolist()
        lacking = (
            dict.fromkeys(below, f"'{name}' is one result, merged with the row above") | lacking
        )
    lacking |= unwanted
    observed = values.drop(index=list(lacking))
    if len(observed) < MIN_ROWS:
        cause = (
            f" {source.place(name, min(problems))}: {problems[min(problems)]}." if problems else ""
        )
        raise InputError(
            f"Too few rows: '{name}' has a number in {len(observed)} of the {len(values)} rows of "
            f"{source.source}{' that pass the filter' * bool(unwanted)}, and at least "
            f"{MIN_ROWS} are needed.{cause}"
        )
    _require_variation(source, observed)
    return observed, lacking


def _average_over_merged_target(source: Sheet, frame: pd.DataFrame) -> None:
    """A result merged over several specimens goes with their mean mass, not the first one's."""
    first = source.merged.get(frame.columns[-1])
    for name in frame.iloc[:, :-1].select_dtypes(float) if first is not None else []:
        each = pd.Series(source.reading(name).values).groupby(first)
        frame[name] = each.mean().where(each.nunique() > 1).reindex(frame.index).fillna(frame[name])


def _named_inputs(source: Sheet, typed: Sequence[str], target: str, split: str | None) -> list[str]:
    names = [source.find(name) for name in typed]
    for name in names:
        if name in (target, split):
            role = "the target" if name == target else "the column that marks the test rows"
            raise InputError(f"'{name}' is {role}, so it cannot be an input as well.")
        if names.count(name) > 1:
            raise InputError(f"dataset.inputs names the column '{name}' twice.")
    return names


def _why_a_gap(source: Sheet, name: str, position: int) -> str:
    problem = source.reading(name).problems.get(position)
    return f"in '{name}', {problem}" if problem else f"no '{name}'"


def _rows_with_gaps(source: Sheet, needed: pd.DataFrame, inputs: pd.DataFrame) -> dict[int, str]:
    """The first reason why each row cannot be used, by position in the sheet."""
    reasons: dict[int, str] = {}
    for name, column in needed.items():
        for position in column.index[column.isna()].tolist():
            is_number = column.dtype.kind == "f"
            reasons.setdefault(
                position, _why_a_gap(source, name, position) if is_number else f"no '{name}'"
            )
    return dict.fromkeys(inputs.index[inputs.isna().all(axis=1)], "no inputs at all") | reasons


def _slips(roles: Roles, frame: pd.DataFrame, drop: bool) -> dict[int, str]:
    source = roles.sheet
    found: dict[int, str] = {}
    for name in reversed(frame.select_dtypes(float).columns):
        slip = slip_in(name, frame, roles.unit(name), name == roles.target.name)
        if slip is None:
            continue
        if not drop:
            position = slip.positions[0]
            raise InputError(
                f"{source.place(name, position)}: {as_text(source.cells[name][position])} "
                f"{slip.problem}. Correct {source.rows_at(slip.positions.sort_values())}, leave "
                "such rows out with dataset.slips=drop, or use them as they are with "
                "dataset.slips=keep."
            )
        found |= dict.fromkeys(slip.positions, f"'{name}' is far off the scale of its column")
    return found


def _require_rows(source: Sheet, count: int, omissions: list[Omission]) -> None:
    if count < MIN_ROWS:
        largest = sorted(omissions, key=lambda omission: -omission.count)[:3]
        causes = "; ".join(f"{omission.count} ({omission.reason})" for omission in largest)
        raise InputError(
            f"Too few rows: {source.source} has {count} usable, and at least {MIN_ROWS} are "
            f"needed. Left out: {causes}. Name other inputs, or set dataset.missing=impute or zero."
        )


def _require_variation(source: Sheet, target: pd.Series) -> None:
    if target.nunique() == 1:
        raise InputError(
            f"The target '{target.name}' is constant: {target.iloc[0]:g} in every usable row of "
            f"{source.source}."
        )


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
