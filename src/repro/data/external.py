"""A table of test rows, read as new rows are and put after a study's own."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from repro.data.copies import FEWEST_TEST_ROWS
from repro.data.derived import checked_values
from repro.data.matching import heading_of, matched
from repro.data.names import match, possible_unit_in, split_unit
from repro.data.reading.grids import TableSource
from repro.data.reading.sheet import Sheet, read_sheet
from repro.data.roles import groups
from repro.data.roles.slips import slip_in
from repro.data.table import Omission, Table, omitted_rows
from repro.data.units import is_unit
from repro.errors import InputError, unknown


def with_test_table(
    table: Table,
    path: TableSource,
    sheet: str | None,
    encoding: str | None,
    missing: str,
    slips: str,
    columns: Mapping[str, float | str],
) -> Table:
    bare, unit = split_unit(table.target)
    columns = {_own_name(name, table): given for name, given in columns.items()}
    theirs = columns.get(table.target, bare if is_unit(unit) else table.target)
    source = _renamed(read_sheet(path, [str(theirs)], sheet, encoding), columns)
    inputs = table.sources(table.inputs)
    carried = [name for name in table.frame if name not in [*inputs, *table.derived, table.target]]
    numbers = [name for name in carried if table.frame[name].dtype.kind == "f"]
    labels = [name for name in carried if name not in numbers and heading_of(name, source.names)]
    read = matched(source, table, [*inputs, *numbers, *labels, table.target])

    needed = [table.target, *numbers, *(inputs if missing != "impute" else [])]
    gaps = read.inputs[needed].isna()
    left_out = {p: f"no '{name}'" for p, name in gaps[gaps.any(axis=1)].idxmax(axis=1).items()}
    left_out |= {p: why for p, why in read.problems.items() if p in left_out}
    own = read.inputs.drop(index=list(left_out))
    both = pd.concat([table.frame.set_axis(range(-len(table), 0)), own])[[*inputs, table.target]]
    for name in both.select_dtypes(float) if slips != "keep" else []:
        slip = slip_in(name, both, table.units.get(name, ""), name == table.target)
        if slip and slips == "stop":
            position = max(slip.positions[0], slip.positions.max())
            place = source.place(read.headings[name], position) if position >= 0 else source.source
            raise InputError(
                f"{place}: beside the training table, a value of '{name}' {slip.problem}. Correct "
                "it, or set dataset.slips=drop or dataset.slips=keep."
            )
        far = [p for p in slip.positions if p >= 0] if slip else []
        left_out |= dict.fromkeys(far, f"'{name}' is far off the scale of its column")
    own = read.inputs.drop(index=list(left_out))
    if len(own) < FEWEST_TEST_ROWS:
        raise InputError(f"{source.source} has {len(own)} usable test rows, too few to score.")
    own = own.join(checked_values(table.derived, own, source, is_whole=False))

    frame = pd.concat([table.frame, own], ignore_index=True)[table.frame.columns]
    mixes = groups.by_mix(frame[inputs], frame[table.target], table.units, (), frame[[]]).groups
    test_rows = list(range(len(table), len(frame)))
    # A test row joins the group of its mix, if the training table has that mix.
    joined = dict(zip(mixes.tolist(), table.groups, strict=False))
    tested = [joined.get(mix, len(table) + mix) for mix in mixes[test_rows].tolist()]
    notes = [f"The test rows are those of {source.source}.", *source.notes, *read.notes]
    omitted = source.omissions + omitted_rows({source.rows[p]: why for p, why in left_out.items()})
    return replace(
        table,
        frame=frame.astype(table.frame.dtypes),
        sheet_rows=table.sheet_rows + [source.rows[position] for position in own.index],
        groups=table.groups + tested,
        test_rows=test_rows,
        omitted_rows=table.omitted_rows
        + [Omission("rows", f"{o.what} of the test table", o.reason, o.count) for o in omitted],
        notes=table.notes + notes,
    )


def _own_name(name: str, table: Table) -> str:
    if (found := match(name, table.frame)) is None:
        raise unknown("column in dataset.test_columns:", name, table.frame)
    return found


def _renamed(sheet: Sheet, columns: Mapping[str, float | str]) -> Sheet:
    """With the training table's names, and the columns that have one value throughout."""
    cells, units = sheet.cells.copy(), dict(sheet.units)
    for name, given in columns.items():
        cells[name] = sheet.cells[sheet.find(given)] if isinstance(given, str) else given
        heading = sheet.find(given) if isinstance(given, str) else ""
        units[name] = sheet.units.get(heading) or possible_unit_in(heading)
    return replace(sheet, cells=cells.astype(object), names=list(cells), units=units)
