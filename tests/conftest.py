import pytest

from repro.cli.main import main


@pytest.fixture
def repro(capsys):
    """Runs the command in this process; gives its status and all that it printed."""

    def run(*words):
        status = main([str(word) for word in words])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run
