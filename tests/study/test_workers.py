import sys

import pytest

from repro.study.workers import loading, local_workers

RARE = "tabnanny"  # nothing else imports it


def test_workers_import_while_this_process_does_not():
    found = []
    with loading(2, RARE):
        pass
    local_workers(2).each([lambda: RARE in sys.modules] * 40, found.append)
    assert any(found) and RARE not in sys.modules


def test_an_error_while_they_load_leaves_them_usable():
    found = []
    with pytest.raises(ZeroDivisionError), loading(2, RARE):
        found.append(1 / 0)
    local_workers(2).each([int] * 3, found.append)
    assert found == [0, 0, 0]
