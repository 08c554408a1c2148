"""The `repro` command: picks the subcommand, and turns errors into messages and exit statuses."""

import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from repro.cli.streams import prepare_streams, printable
from repro.errors import InputError, Unfinished, unknown
from repro.garbage import collect_seldom
from repro.resources import CONF

# Each module is imported only when it is asked for, so that help comes at once.
_COMMANDS = {
    "inspect": "inspect",
    "check": "check",
    "run": "run",
    "resume": "finish",
    "report": "finish",
    "predict": "predict",
    "export": "export",
    "design": "design",
    "verify": "verify",
    "list": "listing",
}


def main(arguments: Sequence[str] | None = None) -> int:
    prepare_streams()
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] == "help" or {"-h", "--help"} & set(words):
        print((CONF / "help.txt").read_text("utf-8"), end="")
        return 0
    if words == ["--version"]:
        print(import_module("importlib.metadata").version("hybrid-repro"))
        return 0
    try:
        if words[0] not in _COMMANDS:
            raise unknown("command", words[0], _COMMANDS)
        collect_seldom()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        command = getattr(import_module(f"repro.cli.{_COMMANDS[words[0]]}"), f"{words[0]}_command")
        return int(command(words[1:]))
    except InputError as error:
        return _fail(f"Error: {error}", 2)
    except Unfinished as error:
        return _fail(str(error), 1)
    except KeyboardInterrupt:
        return _fail("Stopped.", 1)
    except OSError as error:
        return _fail(f"Error: {error}", 1)


def _fail(message: str, status: int) -> int:
    print(printable(message), file=sys.stderr)
    return status
