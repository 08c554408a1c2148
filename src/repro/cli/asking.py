"""Questions about a table's columns, on one screen."""

import re
import sys
from typing import TYPE_CHECKING

from repro.cli import console

if TYPE_CHECKING:
    from repro.api.questions import Ask
    from repro.data.table import Answer, Question


def asker() -> "Ask | None":
    """None in a script, where nobody can answer."""
    is_terminal = sys.stdin and sys.stdin.isatty() and sys.stdout and sys.stdout.isatty()
    return _ask if is_terminal else None


def _ask(questions: list["Question"]) -> list["Answer"]:
    chosen = [0] * len(questions)  # our guesses
    while True:
        console.say("\nOnly you can know what these columns are. Our guess is marked.", "bold")
        show(questions, chosen)
        try:
            reply = input("Press Enter to go on, or type the answers to change, as in 1b: ")
        except EOFError:
            return []
        if not reply.strip():
            return [question.answers[k] for question, k in zip(questions, chosen, strict=True)]
        for digits, letter in re.findall(r"(\d+) ?([a-z]?)", reply.lower()):
            if 0 <= (place := int(digits) - 1) < len(questions):
                count = len(questions[place].answers)
                wanted = ord(letter) - ord("a") if letter else (chosen[place] + 1) % count
                chosen[place] = wanted if wanted < count else chosen[place]


def show(questions: list["Question"], chosen: list[int]) -> None:
    for number, (question, marked) in enumerate(zip(questions, chosen, strict=True), 1):
        console.paragraph(f"{number}. {question.why}")
        for place, answer in enumerate(question.answers):
            mark = "[x]" if place == marked else "[ ]"
            console.paragraph(f"{mark} {number}{chr(ord('a') + place)}  {answer.text}", indent=3)
