"""The `repro` command: picks the subcommand, and turns errors into messages and exit statuses."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from repro.errors import InputError, Unfinished, unknown

HELP = """\
repro: reproduce, audit and reuse hybrid machine-learning studies.

Run a study
  repro run paper=flyash                     a paper's tables, figures and claims
  repro run paper=metakaolin budget=smoke    the same files from a tiny search
  repro run paper=flyash protocol=fair       does its winner survive a fair test?
  repro run paper=my/paper.yaml              a paper file of your own
  repro run dataset.path=mixes.xlsx "dataset.target=fc (MPa)"
  repro run dataset=slump model=elm optimizer=gwo model.hidden=18
  repro run -m paper=metakaolin model.hidden=5,10,20 optimizer.population=25,50

Common keys
  seeds=10  seed=0  jobs=2  out=DIR  models=[ELM-GWO,GP]  cases=[C3]
  dataset.inputs=[a,b]  dataset.sheet=NAME  dataset.group=NAME  split=kfold
  optimizer.population=50  optimizer.iterations=500  +analyses=[shap]

Use a run's folder
  repro predict DIR new.xlsx [out=FILE] [model=NAME] [case=NAME] [level=0.9]
  repro predict DIR Cement=300 Water=180 ...
  repro report DIR [figures.formats=[svg,tiff]] [figures.dpi=600] [figures.width=3.5]
  repro resume DIR [jobs=2]                  run only what is missing
  repro verify DIR [refit=all]               check its files, tables and fits

  repro list [GROUP]                         papers, data sets, models, optimizers, ...

Exit status: 0 done, 2 bad input, 1 anything else."""

# Each module is imported only when it is asked for, so that help comes at once.
_COMMANDS = {
    "run": "run",
    "resume": "run",
    "report": "run",
    "predict": "predict",
    "verify": "verify",
    "list": "listing",
}


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] == "help" or {"-h", "--help"} & set(words):
        print(HELP)
        return 0
    if words == ["--version"]:
        print(import_module("importlib.metadata").version("hybrid-repro"))
        return 0
    try:
        if words[0] not in _COMMANDS:
            raise unknown("command", words[0], _COMMANDS)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        command = getattr(import_module(f"repro.cli.{_COMMANDS[words[0]]}"), f"{words[0]}_command")
        return int(command(words[1:]))
    except InputError as error:
        return _fail(f"Error: {error}", 2)
    except Unfinished as error:
        return _fail(str(error), 1)
    except KeyboardInterrupt:
        return _fail("Stopped.", 1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit complains again
        return 1
    except OSError as error:
        return _fail(f"Error: {error}", 1)


def _fail(message: str, status: int) -> int:
    print(message, file=sys.stderr)
    return status
