"""Settle each doubt by what is at stake: leave the column out, or ask the user."""

from repro.data.roles import gaps
from repro.data.roles.doubts import LIKE_AN_INPUT, Layout, Verdict
from repro.data.roles.stakes import Stakes
from repro.data.table import Answer, Question

ANOTHER_TABLE = "in another table, beyond an empty column"
_HAS_GAPS = "has no value in"
_SPARSE = 0.8  # a column with a larger share of gaps is doubtful
_ANSWERS = {
    "include": "an input: it is known before the test",
    "exclude": "no input: it is a result or a label, so leave it out",
    "categories": "an input whose numbers are codes for kinds",
    "gaps_zero": "an input, where a gap means 0: there was none",
    "gaps_unreported": "an input, where a gap means not reported: keep the row",
    "gaps_drop": "an input, where a row with a gap is left out",
}


def settled(layout: Layout, excluded: list[str]) -> tuple[dict[str, Verdict], list[Question]]:
    """The verdicts on all but the plain inputs, and a question for each doubt that matters.

    Only the sure inputs are fitted, so no answer changes what else is asked.
    """
    sheet, columns, verdicts = layout.sheet, layout.columns, layout.verdicts()
    missing = columns.isna().mean().clip(upper=0.99)  # 100% would say that there is no value
    gappy = {n: Verdict("input", f"{_HAS_GAPS} {missing[n]:.0%} of the rows") for n in columns}
    verdicts = {name: gappy[name] for name in columns if missing[name] > _SPARSE} | verdicts
    inputs = [name for name in columns if name not in verdicts]
    doses = [n for n in inputs if missing[n] and gaps.may_be_a_dose(sheet, columns[n])]
    inputs = [name for name in inputs if name in doses or name not in excluded]
    at_home = [name for name in inputs if name not in sheet.beside]
    if at_home and (beside := [name for name in columns if name in sheet.beside]):
        stakes = Stakes(columns[at_home], layout.target)
        if not any(stakes.matter(columns[names]) for names in [beside, *([n] for n in beside)]):
            verdicts |= dict.fromkeys(beside, Verdict("unused", ANOTHER_TABLE, True))
            inputs, doses = at_home, [name for name in doses if name in at_home]
    doubts = {n: verdicts[n] for n in columns if n in verdicts and not verdicts[n].is_sure}
    if not doubts and not doses:
        return verdicts, []

    stakes = Stakes(columns[inputs], layout.target)
    at_stake = _at_stake(stakes, layout, doubts) if inputs else [*doubts]
    for name in doubts.keys() - at_stake:
        role = "unused" if doubts[name].role == "input" else doubts[name].role
        verdicts[name] = Verdict(role, f"{doubts.pop(name).why}, and makes little difference")
    # If the rows with a gap differ from the rest, the gap may mean that there was none.
    doubts |= {name: gappy[name] for name in doses if stakes.matter(columns[[name]].isna())}
    return verdicts, [_question(name, verdict, layout) for name, verdict in doubts.items()]


def _at_stake(stakes: Stakes, layout: Layout, doubts: dict[str, Verdict]) -> list[str]:
    """The columns that matter by themselves, or once the others that matter are taken."""
    columns, before = layout.columns, [name for name in doubts if layout.offset(name) < 0]
    found = [name for name in doubts if stakes.matter(columns[[name]])]
    taken = columns[found]
    found += [n for n in doubts if found and n not in found and stakes.matter(columns[[n]], taken)]
    # Inputs that act together, or are each known for a few rows, may each seem to do little.
    rest = [name for name in before if name not in found and doubts[name].role != "label"]
    rest.sort(key=lambda name: columns[name].count())
    while rest and stakes.matter(columns[rest]):
        found.append(rest.pop())
    likely = [name for name, verdict in doubts.items() if verdict.why == LIKE_AN_INPUT]
    do_matter = likely and (set(likely) & set(found) or stakes.matter(columns[likely]))
    return found + likely if do_matter else found


def _question(name: str, verdict: Verdict, layout: Layout) -> Question:
    column = layout.columns[name]
    keys = ["include", "exclude"] if verdict.role == "input" else ["exclude", "include"]
    if verdict.role == "label" and column.dtype.kind == "f":
        keys.append("categories")
    if verdict.why.startswith(_HAS_GAPS):
        zero = ["gaps_zero"] if gaps.may_be_a_dose(layout.sheet, column) else []
        keys = ["gaps_unreported", *zero, "gaps_drop", "exclude"]
    guess = "an input" if verdict.role == "input" else f"a {verdict.role}"
    why = f"'{name}' may be {guess} ({verdict.why}), and the fit depends on the answer."
    return Question(name, why, [Answer(_ANSWERS[key], {key: [name]}) for key in keys])
