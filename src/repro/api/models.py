"""Which of a folder's saved models a command uses."""

from pathlib import Path

from repro.api.arguments import PathLike
from repro.data.names import match
from repro.errors import InputError, unknown
from repro.prediction.saved_model import SavedModel
from repro.prediction.saving import read_model
from repro.study.batch import Batch, open_folder, runs_in


def saved_models(
    folder: PathLike,
    model: str | None = None,
    case: str | None = None,
    target: str | None = None,
    part: str | None = None,
) -> list[SavedModel]:
    """The best model of each target. Of a paper's parts with one target, the first stands."""
    opened = open_folder(Path(folder).expanduser())
    runs, parts = runs_in(opened), {}
    if isinstance(opened, Batch) and opened.kind == "parts":
        parts = {opened.label(run.path): run for run in runs}
    if part is not None:
        if part not in parts:
            raise unknown("part", part, parts)
        runs = [parts[part]]
    firsts = {run.table.target: run for run in reversed(runs)}
    if len(firsts) < len(runs) and not parts:
        names = ", ".join(run.path.name for run in runs)
        raise InputError(f"{folder} holds several runs. Name one of its folders: {names}.")
    runs = [run for run in runs if run in firsts.values()]
    if target is not None:
        if (found := match(target, firsts)) is None:
            raise unknown("target", target, firsts)
        runs = [firsts[found]]
    labels = {run.path: label for label, run in parts.items()}
    return [read_model(run, model, case, labels.get(run.path, "")) for run in runs]


def load_model(
    run: PathLike, model: str | None = None, case: str | None = None, target: str | None = None
) -> SavedModel:
    """One saved model of a run: the best, or the best of those that are named.

    Parameters
    ----------
    run : path
        The run's folder.
    model, case : str, optional
        A model's label, such as ``"GP"``, and one of a paper's input cases.
    target : str, optional
        Needed if the run has several.

    Returns
    -------
    SavedModel
        It has `name`, `inputs` and ``predict(rows, level=0.9)``.

    Examples
    --------
    >>> import repro
    >>> _ = repro.run(dataset="slump", model="mlr", seeds=2, analyses=[], out="a")
    >>> repro.load_model("a").inputs[:3]
    ['Cement', 'Slag', 'Fly ash']
    """
    first, *others = saved_models(run, model, case, target)
    if others:
        targets = ", ".join(saved.table.target for saved in (first, *others))
        raise InputError(f"{run} has several targets. Name one with target=: {targets}.")
    return first
