"""The errors that users see, and the wording for a name that does not exist."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user can put right. The command line prints it and exits with 2.

    Examples
    --------
    >>> import repro
    >>> try:
    ...     repro.run(dataset="slump", budget="smok")
    ... except repro.InputError as error:
    ...     print(str(error)[:44])
    Unknown budget 'smok'. Did you mean 'smoke'?
    """


class UnknownName(InputError):
    """A name that is not among the choices."""

    name: object = None


class Unfinished(RuntimeError):
    """Work stopped part way. The message says how to go on; the command line exits with 1.

    Examples
    --------
    >>> import repro
    >>> try:
    ...     run = repro.run(dataset="slump", model="mlr", budget="smoke", analyses=[], out="a")
    ... except repro.Unfinished:  # as when the disk is full
    ...     run = repro.load_run("a").resume()
    """


class ConvergenceWarning(UserWarning):
    """A solver stopped at its step limit. A trial records this, and scikit-learn's namesake."""


def unknown(kind: str, name: object, choices: Iterable[str], hint: str = "") -> InputError:
    """The error for a name that is not among `choices`, with the nearest one that is."""
    names = list(choices)
    folded = {choice.casefold(): choice for choice in names}
    close = get_close_matches(str(name).casefold(), folded, n=1, cutoff=0.4)
    guess = f" Did you mean '{folded[close[0]]}'?" if close else ""
    listed = ", ".join(f"'{choice}'" if "," in choice else choice for choice in names)
    choose = f"Choices: {listed or 'none'}. {hint}".strip()
    error = UnknownName(f"Unknown {kind} '{name}'.{guess} {choose}")
    error.name = name
    return error
