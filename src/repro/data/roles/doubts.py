"""Which columns are no inputs, and whether that is sure or doubtful.

A sheet lists what was known before a test, then what came out of it. So a column's place is one
sign of its role, and its name and values are others. Signs that agree are sure, and signs that
disagree leave a doubt.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from repro.data.names import plain, unit_in, without_unit
from repro.data.reading.cells import says_none
from repro.data.reading.sheet import Sheet
from repro.data.roles import giveaways, labels, series, vocabulary
from repro.data.roles.gaps import FEW, is_dashed
from repro.data.roles.giveaways import FOLLOWS
from repro.data.roles.regression import correlation, explained, paired, residuals, standardised
from repro.data.roles.vocabulary import spoken
from repro.data.table import Role

AFTER_THE_TARGET = "stands after the target, where results do"
LIKE_AN_INPUT = f"looks like an input, but {AFTER_THE_TARGET}"
ALIKE = "follows the target as a second result would"
_PREDICTS = "follows the target as a prediction would"
_ENDED = "records how the test ended"
_NEXT = "stands by the results, and follows the inputs or the target"
_NEW = "has a new value for each specimen, and stands where results do"
_AMONG = "stands among the results"
_MOST_LEVELS_SET = 4  # a strength set at 30, 40 and 50 is a level of the design
_MOST_LEVELS_PLANNED = 6
_CLOSELY = 0.8  # the rank correlation of two results of one specimen
_IN_STEP = 0.985  # and that of a prediction in another unit
_SHARED_ERROR = 0.7  # and the correlation of what the inputs leave of each
_FINER = 4  # a reading has this many times the levels of a usual input
_SET, _SURELY_SET = 2, 3  # the readings that a column outweighs, by its values or by its name
_CAUSED = 0.5  # the share of a result's variance that the inputs explain
_PREDICTED = 0.3  # the usual miss of a prediction, as a share of the target
_SELDOM, _EACH = 0.3, 0.85  # the share of new specimens at which a column changes
_WORKED_OUT = 0.97  # the shared error of a column that was worked out from the target

_OUTPUT = re.compile(
    r"\b(?:outputs?|r[eé]sult\w*|responses?|targets|dependent|hardened|ergebnis\w*)\b|结果|输出"
)
_STRENGTH = re.compile(
    r"strength|\b(?:str|compressive|tensile|flexural|split(?:ting)?|modulus|r[eé]sist\w+ia)\b"
    r"|festigkeit|résistance|dayan[ıi]m|强度|прочность"
)
_SYMBOL = re.compile(r"(?:f ?(?:c\w*|[trfs]|s[pt])|u?cs|q ?u|s?ts|mo[re]|ec?|cbr)\b")
_STRESS = re.compile(r"[kmg]?pa|[pk]si|[km]?n/[cm]?m\^?2|kgf?/cm\^?2")
_OTHER_TEST = re.compile(
    r"\b(?:slump|workability|flow(?:ability| value| spread| table|$)|[vl] (?:funnel|box)|j ring"
    r"|vebe|bleeding|setting|shrinkage(?! limit| reduc)|sorptivity|rcpt|toughness|stability)\b"
    r"|坍落度"
)
_OF_A_SPECIMEN = re.compile(r"densit|weight|mass|moisture|void|poros|[ρωγη]|密度")
_MEASURED = re.compile(r"\b(?:observed|measured|actual|test\w*|exp\w*)\b")
_FAILURE = re.compile(
    r"\bfailure\b|\b(?:peak|ultimate|max\w*|crack\w*|yield\w*) (?:load|force|defl)|at peak|破[坏壞]"
)
# What went into the specimen, or was meant or known beforehand.
_BEFOREHAND = re.compile(
    r"\b(?:parent|source|original|virgin|old|new|steel|(?:re)?bars?|stirrups?|fib(?:er|re)s?|\w?frp"
    r"|agg\w*|rca|ra|cement|binder|bricks?|units?|blocks?|grout|rock|intact|substrate|matrix|o?pc"
    r"|yield\w*|design|grade|class|target|nominal|specified|required|characteristic|untreated"
    r"|plain|before|initial(?! setting)|fineness|silica\w*|activator|applied|inputs?)\b|钢|筋"
)
_MEMBER = re.compile(
    r"\b(?:shear|capacity|load|force|moment|torque|bond|punching|axial|pull\w*|confined|drift"
    r"|deflection|masonry|prism)\b|^(?:[vpmnτ] ?(?:u|n|c|r|max|test|exp|ult)?|f ?cc)\b|承载"
)


def _numerator(name: str) -> str | None:
    return spoken(name.partition("/")[0]) if "/" in without_unit(name) else None


@dataclass(frozen=True)
class Verdict:
    role: Role  # our guess, unless it is sure
    why: str
    is_sure: bool = False


@dataclass(eq=False)
class Layout:
    """The columns that could be inputs, in the sheet's order, as they stand to the target."""

    sheet: Sheet
    columns: pd.DataFrame
    target: pd.Series

    def __post_init__(self) -> None:
        self._numbers, self._levels = self.columns.select_dtypes(float), self.columns.nunique()
        self._ages = [name for name in self._numbers if vocabulary.holds_ages(self.columns[name])]
        times = self._ages + [n for n in self.columns if vocabulary.is_age(n, self._unit(n))]
        design = [name for name in self.columns if name not in times and not self._is_varied(name)]
        self._design = pd.DataFrame(series.Keys(self.columns[design]).codes, self.columns.index)
        self._labels = labels.suspected(self.sheet, self.columns)
        self._lists_a_mix = vocabulary.lists_a_mix({n: self._unit(n) for n in self._numbers})
        self._is_last = self.sheet.names[-1] == self.target.name
        is_plain = self.columns.notna().all(axis=None) and not self._labels
        self._is_tidy = is_plain and self.sheet.names == [*self.columns, self.target.name]
        # If the target is a beam's or a joint's, the strengths of its materials cause it.
        target = str(self.target.name)
        is_force = re.fullmatch(r"[km]?n(?:[·.* -]?mm?)?|kips?", plain(self._unit(target)))
        self._is_of_members = bool(is_force or _MEMBER.search(spoken(target)))

    def verdicts(self) -> dict[str, Verdict]:
        """A verdict on each column but the plain inputs."""
        copies = giveaways.copies_of(self.target, self._numbers)
        names = [name for name in self.columns if name not in copies]
        # The results start at the target or, where that comes first, at a prediction further on.
        described = [name for name in names if name in self._numbers and not self._as_test(name)]
        before = [name for name in names if self.offset(name) < 0]
        is_first = set(before).isdisjoint(described) and len(before) < len(described)
        starts = (k for k, n in enumerate(names) if n in described[2:] and self._as_prediction(n))
        among = names[: next(starts, None)] if is_first else before
        found = self._after_the_target(names[len(among) :], among)
        found |= self._among_the_inputs(among, found)
        if set(names) <= found.keys():  # then the inputs must stand after the target
            later = [name for name in found if found[name].why == AFTER_THE_TARGET]
            found |= dict.fromkeys(later, Verdict("input", LIKE_AN_INPUT))
        # A model's error, or a result's scatter or ratio, is named after that result.
        for result in [*copies, *(name for name in found if found[name].role == "result")]:
            stems = (f"{result} ", f"{result}_", f"{without_unit(result)}/")
            for name in (n for n in among if n not in found and n.startswith(stems)):
                found[name] = Verdict("result", f"is named after the result '{result}'")
        return found | {name: Verdict("result", why, True) for name, why in copies.items()}

    def _after_the_target(self, names: list[str], inputs: list[str]) -> dict[str, Verdict]:
        levels = self._numbers.filter(inputs).nunique()
        is_planned = len(levels) > 1 and (levels <= _MOST_LEVELS_PLANNED).all()
        found, following = {}, None  # the role of the nearest column to the right that shows one
        signs = [self._as_test(n) or self._as_prediction(n) or self._as_patchy(n) for n in names]
        for place, name in reversed([*enumerate(names)]):
            is_varied, is_number = self._is_varied(name), name in self._numbers
            is_set = is_number and self._levels[name] <= _MOST_LEVELS_PLANNED
            is_named = is_number and self._is_named_as_input(name)
            is_past_a_result = any(signs[:place])
            is_like_an_input = is_named or (following == "input" and not is_past_a_result)
            if why := signs[place]:
                found[name], following = Verdict("result", why, True), "result"
            elif name in self._ages or (is_set and is_like_an_input):
                following = "input"
            elif (is_set or is_named) and is_past_a_result and following == "result":
                found[name] = Verdict("result", _AMONG)
            elif is_set or is_like_an_input:
                found[name] = Verdict("input", LIKE_AN_INPUT)
                following = "input" if is_like_an_input else following
            elif is_varied and (is_planned or following == "result"):
                found[name] = Verdict("result", "varies from test to test, as a result does", True)
            else:
                found[name] = Verdict("result" if is_number else "label", AFTER_THE_TARGET)
        return found

    def _among_the_inputs(self, names: list[str], after: dict[str, Verdict]) -> dict[str, Verdict]:
        results = [name for name in after if after[name].role == "result"]
        later = [name for name in after if not after[name].is_sure]  # these may be inputs too
        found = {n: why for n in names if (why := self._as_test(n) or self._as_prediction(n))}
        found = {n: w for n, w in found.items() if w == _ENDED or not self._is_set_among(n, names)}
        # Results stand together, so the search goes out from the target to the first plain input.
        outwards = sorted(names, key=lambda name: abs(self.offset(name)))
        is_early = len(later) > self._numbers.filter(names).shape[1]
        for name in outwards:
            rest = [other for other in outwards if other not in (*found, name)]
            why = found.get(name) or self._as_twin(name, rest) or self._as_patchy(name)
            why = why or self._as_neighbour(name, rest, [*found, *results])
            is_exposed = (found and not self._is_tidy) or self.offset(name) > 0 or is_early
            is_alike = self._shares_the_unit(name) and self._follows(name, _CLOSELY)
            if not why and (is_exposed or is_alike) and self._may_be_read(name):
                why = self._as_next(name, rest, is_early)
            if not why:
                break
            found[name] = why
        # One input of a tidy table may well be like its target, as a rock's wave speed is.
        are_doubles = (self._shares_the_unit(n) or self._follows(n, _IN_STEP) for n in found)
        if self._is_tidy and [*found.values()] == [ALIKE] and not any(are_doubles):
            return dict.fromkeys(found, Verdict("input", ALIKE, True))
        rest = [name for name in outwards if name not in found]
        # A load that was worked into the target may stand beyond the size that it was divided by.
        for name in (n for n in rest if (found or results) and self._follows(n, FOLLOWS)):
            if why := self._as_twin(name, [other for other in rest if other != name]):
                found[name] = why
        if all(vocabulary.is_age(name, self._unit(name)) for name in rest + later):
            return {}  # with no specimen described, the study is of one test against another
        # The target need not be the first result. If it leads the sheet, others may end it.
        is_first = rest and self.offset(rest[-1]) > 0
        for order in [outwards, outwards[::-1]] if is_first else [outwards]:
            found = self._readings(order, later if is_early else [], [*found, *results]) | found
        verdicts = {n: Verdict("label", why) for n, why in self._labels.items() if n in names}
        for name in (n for n in rest[:1] if results and self._levels[n] == 2):
            is_coded = name not in self._numbers or self.columns[name].max() == 1
            if is_coded and not self._is_named_as_input(name):
                verdicts[name] = Verdict("input", "stands by the results, as passed or failed does")
        return verdicts | {name: Verdict("result", why) for name, why in found.items()}

    def _readings(self, names: list[str], later: list[str], results: list[str]) -> dict[str, str]:
        """The first of `names` that stand as a block of results, where the rest were set.

        The block ends where readings most outnumber other columns, so one odd column among the
        results does not hide those beyond it.
        """
        others = [name for name in names if name not in results] + later
        votes = [1 if name in results else self._vote(name, others) for name in names]
        end = int(np.cumsum([0, *votes]).argmax())
        run = [name for name in names[:end] if name not in results]
        fewest, finer = (2, 2) if results else (max(2, len(run)), _FINER)
        levels = self._levels[[name for name in names[end:] if name not in results] + later]
        if len(levels) < fewest or self._is_tidy:
            return {}
        new = [name for name in run if self._levels[name] >= finer * levels.median()]
        if not results and self._is_last:  # tidy, but for its labels
            new = [name for name in new if self._is_caused(name, list(levels.index))]
        last = max((k for k in range(end) if names[k] in results + new), default=0)
        return dict.fromkeys(names[:last], _AMONG) | dict.fromkeys(new, _NEW)

    def _vote(self, name: str, names: list[str]) -> int:
        """1 for a column that is new for each specimen, and less the more it seems an input."""
        is_strength = _STRENGTH.search(spoken(name)) or _SYMBOL.match(spoken(name))
        if self._is_named_as_input(name) or self._is_weighed(name):
            return -_SURELY_SET
        is_set = not self._is_varied(name) or (is_strength and self._is_of_members)
        return -_SET if is_set else int(self._changes(name, names) >= _EACH)

    def _as_test(self, name: str) -> str | None:
        """Why the column's name or heading says that it was measured on the specimen."""
        column, words, target = self.columns[name], spoken(name), spoken(str(self.target.name))
        if _FAILURE.search(words):
            return _ENDED
        if self._is_beforehand(name):
            return None
        if _OUTPUT.search(self._with_band(name)) and name not in self._ages:
            return "is headed as a result"
        if name not in self._numbers:
            return None
        numerators = (target, target[:1]) if self._is_of_members else (target,)
        if _numerator(name) in numerators or _numerator(str(self.target.name)) == words:
            return "is named as the target in another form" if self._is_varied(name) else None
        # A symbol needs more than its letters: FC is a fines content too, and CS coarse sand.
        is_symbol, is_stress = _SYMBOL.match(words), _STRESS.fullmatch(plain(self._unit(name)))
        follows = self._lists_a_mix and self._follows(name, FOLLOWS)
        is_strength = _STRENGTH.search(words) or sum(map(bool, [is_symbol, is_stress, follows])) > 1
        is_test = (is_strength and not self._is_of_members) or _OTHER_TEST.search(words)
        is_out_of_place = self._lists_a_mix or self.offset(name) > 0
        is_of_a_material = is_out_of_place or _STRENGTH.search(target) or _SYMBOL.match(target)
        is_measured = column.nunique() > min(_MOST_LEVELS_SET, column.count() / _MOST_LEVELS_SET)
        return "another test result" if is_test and is_of_a_material and is_measured else None

    def _as_prediction(self, name: str) -> str | None:
        """Why the column looks like an earlier model's output, by any model or author."""
        if name not in self._numbers or self._is_beforehand(name):
            return None
        units = {plain(self._unit(name)), plain(self._unit(str(self.target.name)))}
        x, y = paired(self.columns[name], self.target)
        symbol = _MEASURED.sub("", spoken(str(self.target.name))).replace(" ", "")
        is_namesake = len(symbol) > 1 and spoken(name).replace(" ", "").startswith(symbol)
        if is_namesake and len(units) == 1 and self._is_varied(name):
            return "has the target's name"
        r, is_input = correlation(x, y), self._is_named_as_input(name) or self._is_weighed(name)
        is_near = giveaways.are_near(x, y, _PREDICTED) and len(units - {""}) < 2
        # The last inputs of a tidy table may well be in step with its target, as a void ratio is.
        is_like = r >= _CLOSELY if is_near else r >= _IN_STEP and not self._is_last
        is_as_wide = is_like and np.isclose(x.std(), y.std(), rtol=_PREDICTED)
        return (_PREDICTS if is_as_wide else ALIKE) if is_like and not is_input else None

    def _as_patchy(self, name: str) -> str | None:
        """Why a mix's column with many gaps is a test that was made on only some."""
        column, is_number = self.columns[name], name in self._numbers
        if not (is_number and self._lists_a_mix) or self._levels[name] <= _MOST_LEVELS_PLANNED:
            return None
        # A dash means none of a dose, unless the target has dashes for tests that were not made.
        is_untested = any(map(says_none, self.sheet.cells[self.target.name]))
        is_dose = is_dashed(self.sheet, column) and not is_untested
        is_patchy = column.isna().mean() > FEW and not (is_dose or self._is_named_as_input(name))
        return "stands beside the target, and was measured for only some" if is_patchy else None

    def _as_neighbour(self, name: str, inputs: list[str], results: list[str]) -> str | None:
        """Why the column seems headed as a result is. Among results, a first word is a heading."""
        words = {n: spoken(n).partition(" ")[0] if results else "" for n in self.sheet.names}
        heads = {n: band or words[n] for n, band in self.sheet.bands.items()}
        fellows = {n for n in heads if n != name and heads[n] == heads[name] != ""}
        # A heading that runs on past the target outweighs a word such as "initial" or "age".
        runs_on = self.target.name in fellows and any(self.offset(n) > 0 for n in fellows)
        is_banded = self.sheet.bands[name] and not self._is_named_as_input(name)
        is_like = self._may_be_read(name) or (name in self._numbers and (runs_on or is_banded))
        is_apart = name not in self._ages and fellows.isdisjoint(inputs[(len(inputs) + 1) // 2 :])
        is_headed = is_like and is_apart and fellows & {self.target.name, *results}
        return "is headed as a result is" if is_headed else None

    def _as_next(self, name: str, inputs: list[str], is_early: bool) -> str | None:
        """Why a column beside the results seems one more. `inputs` run outwards from it."""
        far = [other for other in inputs[len(inputs) // 2 :] if other in self._numbers]
        # A rock's or a clay's properties all follow from each other, so there that is no sign.
        is_telling = self._lists_a_mix or not (far and self._is_caused(far[-1], far[:-1]))
        is_like = self._follows(name, FOLLOWS) if is_early else self._is_caused(name, inputs)
        return _NEXT if is_like and (is_early or is_telling) else None

    def _as_twin(self, name: str, inputs: list[str]) -> str | None:
        """Why the column and the target look like two readings, or two forms, of one result."""
        if not self._may_be_read(name) or _numerator(name) or self._is_weighed(name):
            return None
        rows = self._scores(name, inputs)
        scatter, of_target = residuals(rows[:, 1:-1], rows[:, [0, -1]]).T
        shared = abs(correlation(scatter, of_target))
        is_close = shared >= (_SHARED_ERROR if self._follows(name, _CLOSELY) else _WORKED_OUT)
        # Among inputs set at a few levels, a column with many was measured, if it has any scatter.
        stands_out = self._levels[name] >= _FINER * self._levels[inputs].median()
        stands_out &= not _OF_A_SPECIMEN.search(spoken(name)) and self._follows(name, FOLLOWS)
        is_like = is_close or (stands_out and 2 * scatter.std() >= of_target.std())
        why = ALIKE if shared < _WORKED_OUT else "seems worked out from the target, or into it"
        return why if is_like and explained(rows[:, 1:-1], rows[:, 0]) >= _CAUSED else None

    def _is_set_among(self, name: str, names: list[str]) -> bool:
        """Whether the values show a column to be an input, although its name is a test's."""
        if name not in self._numbers:
            return False
        # A result changes with the specimen. What a study's specimens share was there before.
        is_shared, others = self._changes(name, names) < _SELDOM, [n for n in names if n != name]
        return is_shared or (self._is_tidy and not self._is_caused(name, others))

    def _is_caused(self, name: str, inputs: list[str]) -> bool:
        """Whether the inputs predict the column much as they predict the target."""
        rows = self._scores(name, inputs)
        caused, target_caused = (explained(rows[:, 1:-1], rows[:, end]) for end in (0, -1))
        return caused >= _CAUSED * max(target_caused, _CAUSED)

    def _changes(self, name: str, names: list[str]) -> float:
        """How often the column changes where the design does. NaN if nothing was set."""
        column = self.columns[name].dropna()
        design = self._design.loc[column.index, self._design.columns.isin({*names} - {name})]
        return (column.diff() != 0)[(design.diff() != 0).any(axis=1)].mean()

    def _scores(self, name: str, inputs: list[str]) -> np.ndarray:
        """The column, the numbers among `inputs` and the target, where the first has a value."""
        rows = self._numbers[[name, *self._numbers.filter(inputs)]].join(self.target)
        return rows[rows[name].notna()].apply(standardised, as_logarithm=True).to_numpy()

    def _is_weighed(self, name: str) -> bool:  # as a cube is, before it is crushed
        return self._lists_a_mix and bool(_OF_A_SPECIMEN.search(spoken(name)))

    def _may_be_read(self, name: str) -> bool:
        return self._is_varied(name) and not self._is_named_as_input(name)

    def _is_named_as_input(self, name: str) -> bool:
        return self._is_beforehand(name) or vocabulary.is_setting(name, self._unit(name))

    def _is_beforehand(self, name: str) -> bool:
        in_target = _BEFOREHAND.findall(spoken(str(self.target.name)))
        return any(word not in in_target for word in _BEFOREHAND.findall(self._with_band(name)))

    def _is_varied(self, name: str) -> bool:
        """Whether a number changes from row to row about as often as the target does."""
        if name not in self._numbers or self._levels[name] <= _MOST_LEVELS_PLANNED:
            return False
        return 2 * self._levels[name] >= self.target[self.columns[name].notna()].nunique()

    def _follows(self, name: str, least: float) -> bool:
        pairs = paired(self.columns[name].rank(), self.target.rank())
        return name in self._numbers and abs(correlation(*pairs)) >= least

    def offset(self, name: str) -> int:
        return self.sheet.names.index(name) - self.sheet.names.index(str(self.target.name))

    def _unit(self, name: str) -> str:
        return self.sheet.units.get(name) or unit_in(self.sheet.bands[name])

    def _shares_the_unit(self, name: str) -> bool:
        return plain(self._unit(name)) == plain(self._unit(str(self.target.name))) != ""

    def _with_band(self, name: str) -> str:
        return f"{spoken(self.sheet.bands.get(name, ''))} {spoken(name)}"
