"""Printed rows, from a user's table of scores."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from repro.analysis.printed.rows import SHARES, STATISTICS, Row
from repro.analysis.printed.spans import Span
from repro.analysis.printed.typeset import retyped
from repro.data.names import match, plain, quoted, split_unit
from repro.data.reading.cells import as_text, is_missing
from repro.data.reading.grids import TableSource
from repro.data.reading.sheet import Sheet, read_sheet
from repro.data.units import is_unit, same_unit
from repro.errors import InputError
from repro.metrics import METRICS

_NAMES = {re.sub(r"\W|_", "", name.casefold()): name for name in (*METRICS, *STATISTICS)} | {
    **{"r": "CC", "nse": "NS", "adjustedr2": "AdjR2", "a20index": "a20"},
    **{"minimum": "min", "maximum": "max", "average": "mean"},
    **dict.fromkeys(("std", "stddev", "stdev", "standarddeviation"), "SD"),
}
_SUBSETS = {
    "train": "train(ing)?|tr|calibration",
    "validation": "val(id(ation)?)?",
    "test": "test(ing)?|ts|te",
    "total": "total|all|overall|whole|entire",
}
_OF_SUBSETS = ("subset", "set", "phase", "stage", "dataset", "split", "data")
_PLACES = ("case", "target", "dataset", "part", "split", "fold", "seed", "scale")
_KEYS = ("model", "n", "inputs", *_OF_SUBSETS, *_PLACES)
_REPEATS = r"\b(runs|seeds|folds|splits|repeats|repetitions|replicates|replications|trials)\b"
_AVERAGE = r"\b(mean|averaged?|avg)\b"
_VALIDATION = r"\b(cv|loo|loocv|repeated)\b|\bcross.?val|leave.one|monte.carlo"
_OVER_FOLDS = r"fold\b(?!\W*\d+\b(?!-))"  # ten-fold is a mean, and fold 10 is one of its parts
_A_MEAN = "|".join([_AVERAGE, _REPEATS, _VALIDATION, _OVER_FOLDS])
_A_SPREAD = r"\b(sd|std|stdev|deviation|variance|cov|min|max|best|worst|median)\b"
_MOST_DIGITS = 12  # the last of a spreadsheet's digits are noise


def rows_of_file(
    path: TableSource, sheet: str | None, encoding: str | None
) -> tuple[list[Row], list[str]]:
    """The rows of a table of scores, and notes on what was not read."""
    table = _Scores(read_sheet(path, ["model"], sheet, encoding, every_row=True))
    for name in table.columns:
        table.source.cells[name] = table.source.cells[name].map(retyped).astype(object)
    if not (rows := list(table.rows())):
        raise InputError(f"{table.source.source} has no scores under its header.")
    targets = {row.place: row for row in rows if plain(row.model) in ("target", "observed")}
    for row in rows:
        row.target = targets.get(row.place)
    return rows, [f"These columns are not checked: {quoted(table.unread)}."] if table.unread else []


def _words(text: str) -> str:
    return plain(text).replace("_", " ")


def _score_named(heading: str) -> str | None:
    """The score in a heading such as `RMSE` or `Mean RMSE`, but not `RMSE/mean`."""
    if score := _NAMES.get(re.sub(r"\W", "", _words(heading))):
        return score
    score = _NAMES.get(re.sub(rf"{_AVERAGE}|[^\w/]", "", _words(heading)))
    return score if score in METRICS else None


def _heads_a_mean(heading: str, score: str) -> bool:
    return "mean" not in score and bool(re.search(_A_MEAN, _words(heading)))


def _subset_in(text: str) -> str | None:
    found = (name for name, forms in _SUBSETS.items() if re.search(rf"\b({forms})\b", plain(text)))
    return next(found, None)


@dataclass(frozen=True, eq=False)
class _Scores:
    """A sheet of scores, with a line for each model and subset."""

    source: Sheet

    @cached_property
    def keys(self) -> dict[str, str]:
        """The sheet's names for the columns that say what a line is about."""
        keys = {key: name for key in _KEYS if (name := match(key, self.source.names))}
        if "model" not in keys:
            raise InputError(
                f"{self.source.source} has no column 'model'. Give one row a model and subset, "
                "with the columns model, subset, n and then the scores."
            )
        for key in (key for key in _OF_SUBSETS if key in keys and "subset" not in keys):
            if any(_subset_in(as_text(cell)) == "test" for cell in self.source.cells[keys[key]]):
                keys["subset"] = keys.pop(key)
        return keys

    @cached_property
    def columns(self) -> dict[str, tuple[str, str | None]]:
        """Each column of scores: its metric and, if its heading names one, its subset."""
        found, unit = {}, ""
        for name in (name for name in self.source.names if name not in self.keys.values()):
            subset = _subset_in(name.replace("_", " "))
            bare = re.sub(rf"\b({_SUBSETS[subset]})\b", "", _words(name)) if subset else name
            bare, written_unit = split_unit(bare.replace("()", "").strip())
            score = _score_named(bare)
            if score in METRICS and METRICS[score].unit == "target":
                # Errors are compared only in one unit, that of the first of them.
                if written_unit == "%":
                    continue
                if is_unit(written_unit):
                    unit = unit or written_unit
                    if not same_unit(unit, written_unit):
                        continue
            if score:
                found[name] = score, subset
        # Beside the scores of one run, a mean over several is of other rows.
        means = [name for name, (score, _) in found.items() if _heads_a_mean(name, score)]
        if any(found[mean] == found[name] for mean in means for name in found.keys() - means):
            found = {name: found[name] for name in found if name not in means}
        if not found:
            raise InputError(
                f"{self.source.source} has no column of scores, such as RMSE. It has "
                f"{quoted(self.source.names)}."
            )
        return found

    @cached_property
    def unread(self) -> list[str]:
        read = [*self.keys.values(), *self.columns, *self._spreads, *self._repeats]
        return [name for name in self.source.names if name not in read]

    @cached_property
    def _spreads(self) -> list[str]:
        others = (name for name in self.source.names if name not in self.columns)
        return [name for name in others if re.search(r"(?i)[ _](sd|std)$", name)]

    @cached_property
    def _repeats(self) -> list[str]:
        """The columns that count the runs or folds behind a line."""
        others = (name for name in self.source.names if name not in self.columns)
        return [name for name in others if re.search(_REPEATS, _words(name))]

    def rows(self) -> Iterator[Row]:
        """The sheet's rows. A blank label repeats the one above; lines of spreads are skipped."""
        said, heading = dict.fromkeys(("model", "subset", *_PLACES), ""), ""
        is_under_means = False
        for position in range(len(self.source.rows)):
            cells = [as_text(self.source.cells[name][position]) for name in self.columns]
            written = {key: self._text(key, position) for key in said}
            if cells == [retyped(name) for name in self.columns]:
                continue
            if not re.search(r"\d", "".join(cells)):
                # A line with no numbers heads those below it: a subset's, or another target's.
                text = " ".join(filter(None, written.values()))
                is_under_means = bool(re.search(_A_MEAN, _words(text)))
                if subset := _subset_in(text):
                    said["subset"] = subset
                elif not any(cells):
                    heading = text or heading
                continue
            said = {key: text or said[key] for key, text in written.items()}
            labels = plain(" ".join(said[key] for key in ("subset", "fold", "split", "seed")))
            if re.search(_A_SPREAD, labels) or plain(said["model"]) in ("sd", "std"):
                continue
            place = ", ".join(filter(None, [heading, *(said[key] for key in _PLACES)]))
            row = Row(said["model"], place=place, inputs=self._count("inputs", position))
            repeats = {as_text(self.source.cells[name][position]) for name in self._repeats}
            row.is_mean = (
                is_under_means
                or any(count != "1" and not is_missing(count) for count in repeats)
                or self._says_mean(position, cells, f"{labels} {said['model']}")
            )
            row.is_single = repeats == {"1"} and not row.is_mean
            row.n = self._count("n", position, row.is_mean)
            subset = None if re.search(r"fold \d", labels) else _subset_in(said["subset"])
            yield from self._by_subset(row, subset or plain(said["subset"]), position)

    def _says_mean(self, position: int, cells: list[str], labels: str) -> bool:
        """Whether a line holds means, as a spread, a label, a note or a heading may say."""
        # A whole number in brackets is a rank, and any other is a spread.
        if self._spreads or re.search(r"±|\+/?-|\(\d*[.,]\d", " ".join(cells)):
            return True
        if any(_heads_a_mean(name, score) for name, (score, _) in self.columns.items()):
            return True
        notes = [as_text(self.source.cells[name][position]) for name in self.unread]
        return any(re.search(_A_MEAN, _words(text)) for text in (labels, *notes))

    def _by_subset(self, line: Row, subset: str, position: int) -> Iterator[Row]:
        """A row for each subset that a line has scores of."""
        rows: dict[str, Row] = {}
        for name, (score, named_subset) in self.columns.items():
            if printed := self._printed(name, position):
                its_subset, n = (named_subset, None) if named_subset else (subset, line.n)
                empty = replace(line, subset=its_subset, n=n, values={}, twice=[])
                row = rows.setdefault(its_subset, empty)
                row.add(score, Span.of(printed, self._factor(name, score)))
        yield from rows.values()

    def _text(self, key: str, position: int) -> str:
        return as_text(self.source.cells[self.keys[key]][position]) if key in self.keys else ""

    def _count(self, key: str, position: int, is_mean: bool = False) -> int | None:
        if key not in self.keys or not self._printed(self.keys[key], position):
            return None
        count = self.source.reading(self.keys[key]).values[position]
        if count < 1 or (count % 1 and not is_mean):
            place = self.source.place(self.keys[key], position)
            raise InputError(f"{place}: {count:g} is no count.")
        return round(count)

    def _printed(self, name: str, position: int) -> str | None:
        """The number with a decimal point, and with the digits that its cell holds."""
        cell, reading = self.source.cells[name][position], self.source.reading(name)
        if is_missing(cell):
            return None
        if position in reading.problems:
            raise InputError(f"{self.source.place(name, position)}: {reading.problems[position]}.")
        value = Decimal(f"{reading.values[position]:.12g}")
        written = re.match(r"\D*(\d[\d.,]*)", as_text(cell))
        if not value:
            decimals = re.split("[.,]", written[1] + ".")[1] if written else ""
            return f"{0:.{len(decimals)}f}"
        # Reading a number drops the zeros that end it, and they are digits like any other.
        digits = len(re.sub(r"\D", "", written[1]).lstrip("0")) if written else 1
        digits = min(digits, _MOST_DIGITS)
        places = digits - value.adjusted() - 1
        return f"{value:.{places}f}" if places >= 0 else f"{value:.{digits - 1}e}"

    def _factor(self, name: str, score: str) -> float:
        """A hundredth for a share that the column gives in percent."""
        reading = self.source.reading(name)
        known = reading.values[reading.values > 0]
        is_mostly_large = len(known) and (known > 2).mean() > 0.5  # as no share can be
        is_percent = "%" in name or reading.signed or is_mostly_large
        return 0.01 if score == "VAF" or (score in SHARES and is_percent) else 1
