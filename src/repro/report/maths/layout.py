"""Steps laid out as mathematics, in lines that fit a page and in no format's syntax."""

import math
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from repro.report.maths import terms
from repro.report.maths.symbols import Symbol
from repro.report.maths.terms import ATOM, COMPARISON, FRACTION, NOT, POWER, PRODUCT, SUM
from repro.steps import Steps, Term, term

# In widths of a digit. LaTeX's article class, the narrowest page, has room for 62 and a number.
LINE_WIDTH = 58
_WIDEST_PART = 46  # a wider part that cannot be broken gets a symbol, and a line of its own
_SMALL_PART = 12  # one no wider than this always stays where it is
_SIGN_WIDTH, _BRACKETS_WIDTH, _SCRIPT_SIZE, _LETTER_WIDTH = 2.5, 2, 0.75, 1.25
_PLAIN_NUMBERS = (1e-3, 1e5)  # others are written with a power of ten
_SIGNS = {"-": "−", "==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}
_FUNCTIONS = {"log": "ln", "atan": "arctan"}


@dataclass(frozen=True)
class Box:
    """A piece of an equation. The first five kinds hold one text, and the others hold boxes.

    ==========================  ==========================================================
    number, sign, letter        a letter is in italics
    word, text                  upright: a function or an abbreviation; any text at all
    gap                         a thin space, which multiplies
    row                         boxes side by side
    brackets, bars, root        around one box
    fraction                    numerator, denominator
    power, index, scripts       base, exponent; base, index; base, index, exponent
    cases, case                 a brace before several of `case`: a value, its condition
    ==========================  ==========================================================
    """

    kind: str
    parts: tuple[Any, ...]


def box(kind: str, *parts: Any) -> Box:
    return Box(kind, parts)


@dataclass(frozen=True)
class Line:
    content: Box
    continues: bool  # the line above, and so is indented


_GAP, _TIMES, _DOT = box("gap"), box("sign", "×"), box("sign", "·")


def lines(steps: Steps, symbols: dict[Term, Symbol]) -> list[Line]:
    """The last step, which is the result, and then the others.

    `symbols` has one for each input and step. It may have one for a condition, as 1 or 0.
    """
    layout = _Layout(symbols)
    *before, result = range(len(steps.terms))
    for place in (result, *before):
        layout.define(symbols[term("step", place)], steps.terms[place][1])
    return [line for definition in layout.definitions for line in definition]


def width(piece: Box) -> float:
    kind, parts = piece.kind, piece.parts
    if kind in ("number", "word", "text", "letter"):
        return len(parts[0]) * (_LETTER_WIDTH if kind == "letter" or parts[0].isupper() else 1)
    if kind in ("sign", "gap"):
        return _SIGN_WIDTH if kind == "sign" else 0.4
    widths = [*map(width, parts)]
    if kind in ("power", "index", "scripts"):
        return widths[0] + _SCRIPT_SIZE * max(widths[1:])
    inside = max(widths) if kind in ("fraction", "cases") else sum(widths)
    return inside if kind == "row" else inside + _BRACKETS_WIDTH


def symbol_box(symbol: Symbol) -> Box:
    letter = box("letter" if symbol.is_italic else "word", symbol.letter)
    return box("index", letter, box("word", symbol.index)) if symbol.index else letter


def is_level(value: Any) -> bool:
    """Whether a term asks if a column holds one of its categories."""
    if terms.operation(value) not in ("==", "is"):
        return False
    return terms.operation(value.operands[0]) == "input" and isinstance(value.operands[1], str)


def _with_powers(factors: list[Any]) -> list[Any]:
    """A factor that is repeated, as in d * d, becomes a power."""
    counted = [(factor, len([*copies])) for factor, copies in groupby(factors)]
    return [term("^", factor, float(count)) if count > 1 else factor for factor, count in counted]


class _Layout:
    def __init__(self, symbols: dict[Term, Symbol]) -> None:
        self.symbols, self.taken = symbols, set(symbols.values())
        self.definitions: list[list[Line]] = []

    def define(self, symbol: Symbol, value: Any) -> None:
        self.definitions.append(broken := [])  # before those of its parts
        broken += _broken(symbol, self._laid_out(value)[0])

    def _apart(self, piece: Box) -> Box:
        """Give a part its own lines, and return the symbol that stands for it."""
        choices = (Symbol("Z", str(number)) for number in range(1, len(self.taken) + 2))
        self.taken.add(symbol := next(choice for choice in choices if choice not in self.taken))
        self.definitions.append(_broken(symbol, piece))
        return symbol_box(symbol)

    def _is_named(self, value: Any) -> bool:
        return (terms.operation(value) in ("input", "step") or is_level(value)) and (
            value in self.symbols
        )

    def _part(self, value: Any, weakest: int = SUM, room: float = _WIDEST_PART) -> Box:
        piece, strength = self._laid_out(value)
        return self._placed(value, piece, strength >= weakest, room)

    def _placed(self, value: Any, piece: Box, holds_together: bool, room: float) -> Box:
        if width(piece) > room and isinstance(value, Term) and not self._is_named(value):
            return self._apart(piece)
        return piece if holds_together else box("brackets", piece)

    def _parts(self, values: tuple[Any, ...]) -> list[Box]:
        """Parts that must share one line."""
        pieces = [self._part(value) for value in values]
        for place in sorted(range(len(pieces)), key=lambda k: -width(pieces[k])):
            if sum(map(width, pieces)) > _WIDEST_PART and width(pieces[place]) > _SMALL_PART:
                pieces[place] = self._apart(pieces[place])
        return pieces

    def _laid_out(self, value: Any) -> tuple[Box, int]:
        """A value's box, and how strongly that holds together."""
        operation, strength = terms.operation(value), terms.strength(value)
        if isinstance(value, str):
            return box("text", f"“{value}”"), ATOM
        if self._is_named(value):
            return symbol_box(self.symbols[value]), ATOM
        if strength <= COMPARISON or operation == "is":
            return self._cases(term("if", value, 1.0, 0.0)), SUM
        if strength == SUM or terms.signed(value)[0]:
            return self._sum(value), SUM
        if not operation:
            return _number(value)
        if operation == "radians":
            return self._product(value.operands[0] * term("/", math.pi, 180.0))
        if operation == "if":
            return self._cases(value), SUM
        if strength == PRODUCT:
            return self._product(value)
        if strength == POWER:
            return self._power(*value.operands), POWER
        return self._function(value), POWER

    def _sum(self, value: Any) -> Box:
        pieces = []
        for sign, part in terms.summands(value):
            pieces += [box("sign", _SIGNS.get(sign, sign))] if sign else []
            piece, strength = self._laid_out(part)
            if strength == PRODUCT and width(piece) > _WIDEST_PART:
                pieces += piece.parts  # so that a line can break between its factors
            else:
                pieces.append(self._placed(part, piece, strength >= PRODUCT, _WIDEST_PART))
        return box("row", *pieces)

    def _product(self, value: Term) -> tuple[Box, int]:
        """The factors before each division go over it, so all stay in the order of writing."""
        groups: list[tuple[list[Any], list[Any]]] = [([], [])]
        for sign, factor in terms.chain(value):
            if sign == "*" and groups[-1][1]:
                groups.append(([], []))
            groups[-1][sign == "/"].append(factor)
        pieces = []
        for above, below in (map(_with_powers, group) for group in groups):
            if below:
                pieces.append(box("fraction", self._side(above), self._side(below)))
            else:
                pieces += [self._part(factor, PRODUCT) for factor in above]
        return (pieces[0], FRACTION) if len(pieces) == 1 else (_multiplied(pieces), PRODUCT)

    def _side(self, factors: list[Any]) -> Box:
        return self._part(Term("*", tuple(factors)) if len(factors) > 1 else factors[0])

    def _power(self, base: Any, exponent: Any) -> Box:
        lower = self._part(base, ATOM)
        is_ratio = terms.operation(exponent) == "/" and len(exponent.operands) == 2
        if is_ratio and all(isinstance(n, float) and n > 0 for n in exponent.operands):
            above, below = (self._part(number, ATOM) for number in exponent.operands)
            upper = box("row", above, box("word", "/"), below)
        else:
            upper = self._part(exponent, room=max(_WIDEST_PART - width(lower), _SMALL_PART))
        if lower.kind == "index":
            return box("scripts", *lower.parts, upper)
        return box("power", lower, upper)

    def _function(self, value: Term) -> Box:
        name, (first, *rest) = value.operation, self._parts(value.operands)
        if name in ("sqrt", "abs"):
            return box("root" if name == "sqrt" else "bars", first)
        word = Symbol("log", "10") if name == "log10" else Symbol(_FUNCTIONS.get(name, name))
        later = (piece for part in rest for piece in (box("text", ", "), part))
        return box("row", symbol_box(word), box("brackets", box("row", first, *later)))

    def _cases(self, value: Any) -> Box:
        cases = []
        while terms.operation(value) == "if":
            condition, result, value = value.operands
            when = box("row", box("text", "if "), self._condition(condition))
            room = max(_WIDEST_PART - width(when), _SMALL_PART)
            cases.append(box("case", self._part(result, room=room), when))
        otherwise = box("text", "otherwise")
        last = self._part(value, room=_WIDEST_PART - width(otherwise))
        return box("cases", *cases, box("case", last, otherwise))

    def _condition(self, value: Any, weakest: int = terms.OR) -> Box:
        if terms.operation(value) == "is":  # a reader sees the letter case
            value = term("==", *value.operands)
        strength = terms.strength(value)
        if strength > COMPARISON:
            return self._condition(term("!=", value, 0.0))
        if strength < weakest:
            return box("brackets", self._condition(value))
        if strength == COMPARISON:
            left, right = (self._part(side, room=_SMALL_PART) for side in value.operands)
            sign = box("sign", _SIGNS.get(value.operation, value.operation))
            return box("row", left, sign, right)
        if strength == NOT:
            denied = box("brackets", self._condition(value.operands[0]))
            return box("row", box("text", "not "), denied)
        pieces = []
        for word, part in terms.chain(value):
            pieces += [box("text", f" {word} ")] if word else []
            pieces.append(self._condition(part, NOT))
        return box("row", *pieces)


def _number(value: float) -> tuple[Box, int]:
    if value == math.pi:
        return box("letter", "π"), ATOM
    if value == 0 or _PLAIN_NUMBERS[0] <= value < _PLAIN_NUMBERS[1] or math.isinf(value):
        return box("number", f"{value:.{terms.DIGITS}g}"), ATOM
    digits, exponent = f"{value:.{terms.DIGITS - 1}e}".split("e")
    digits = digits.rstrip("0").rstrip(".")
    power = box("power", box("number", "10"), box("number", str(int(exponent)).replace("-", "−")))
    if digits == "1":
        return power, POWER
    return box("row", box("number", digits), _TIMES, power), PRODUCT


def _edge(piece: Box, end: int) -> str:
    """The kind of box with which a piece starts (0) or ends (-1)."""
    while piece.kind in ("row", "power", "index", "scripts"):
        piece = piece.parts[end if piece.kind == "row" else 0]
    return "abbreviation" if piece.kind == "word" and piece.parts[0].isupper() else piece.kind


def _multiplied(factors: list[Box]) -> Box:
    """Factors side by side, with a sign wherever two could be read as one number or one name."""
    pieces = factors[:1]
    for factor in factors[1:]:
        left, right = _edge(pieces[-1], -1), _edge(factor, 0)
        if right == "number" or (right == "fraction" and left in ("number", "fraction")):
            pieces.append(_TIMES)
        else:
            pieces.append(_DOT if "abbreviation" in (left, right) and left != "number" else _GAP)
        pieces.append(factor)
    return box("row", *pieces)


def _broken(symbol: Symbol, piece: Box) -> list[Line]:
    """`symbol = piece`, with a long sum or product broken before a sign."""
    rows = [[symbol_box(symbol), box("sign", "=")]]
    parts = piece.parts if piece.kind == "row" else (piece,)
    for place, part in enumerate(parts):
        is_between = place > 0 and part.kind in ("sign", "gap")
        if is_between and width(box("row", *rows[-1], part, parts[place + 1])) > LINE_WIDTH:
            rows.append([_TIMES if part in (_GAP, _DOT) else part])
        else:
            rows[-1].append(part)
    return [Line(box("row", *row), place > 0) for place, row in enumerate(rows)]
