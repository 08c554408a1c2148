"""Drawing leaves its process as it was, works in threads, and keeps long labels whole."""

import gc
import threading
import types
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import matplotlib
import numpy as np
import pytest
from fontTools import subset
from matplotlib.backends import _backend_pdf_ps, backend_pdf

from repro.config.schema import Figures
from repro.report.exhibits import Chart, Panel
from repro.report.figures import marks
from repro.report.figures.isolation import isolated
from repro.report.figures.render import STYLE, lay_out, render

SETTINGS = Figures(formats=["png", "pdf"], dpi=40)
POINTS = np.linspace(0, 1, 30)
DENSITY = partial(marks.density, x=POINTS, y=POINTS**2)


def files_of(draw=DENSITY):
    return render(Chart("c", "", [Panel(draw, "x", "y")]), SETTINGS, synthetic=False).files


def process_state():
    return (
        {name: matplotlib.rcParams[name] for name in matplotlib.rcParams if name != "backend"},
        matplotlib.get_backend(auto_select=False),
        [dict(vars(kind)) for kind in (backend_pdf.PdfFile, backend_pdf.RendererPdf)],
        (subset.Options, subset.Options().drop_tables),
        (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
    )


def test_the_callers_settings_neither_change_nor_reach_the_figure():
    plain = files_of()
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "red"}):
        before = process_state()
        assert files_of() == plain
        assert process_state() == before
        with pytest.raises(ZeroDivisionError):
            files_of(lambda ax: 1 / 0)
        assert process_state() == before


def test_a_figure_is_freed_at_once():
    figures = []
    files_of(lambda ax: figures.append(weakref.ref(ax.figure)))
    assert figures[0]() is None


def test_two_threads_draw_what_one_does():
    plain, before, meeting = files_of(), process_state(), threading.Barrier(2)

    def draw_together(_):
        meeting.wait()
        return [files_of(), files_of()]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(draw_together, range(2))) == [[plain, plain]] * 2
    assert process_state() == before


def test_a_pdf_is_made_when_the_shortcuts_find_nothing_to_wrap(monkeypatch):
    quick = files_of()

    # As if both libraries had moved what is wrapped, and still worked themselves.
    class Moved(backend_pdf.RendererPdf):
        pass

    monkeypatch.setattr(backend_pdf, "RendererPdf", lambda *given: Moved(*given))
    monkeypatch.setattr(_backend_pdf_ps, "subset", types.SimpleNamespace(**vars(subset)))
    monkeypatch.delattr(subset, "Options")
    slow = files_of()
    assert slow["figures/c.png"] == quick["figures/c.png"]
    assert slow["figures/c.pdf"].startswith(b"%PDF") and b"/Image" in slow["figures/c.pdf"]
    assert len(slow["figures/c.pdf"]) > len(quick["figures/c.pdf"])  # by the layout tables


@pytest.mark.parametrize(
    ("count", "width", "more"),
    [(8, 7.2, ""), (40, 7.2, ""), (8, 3.5, ""), (20, 7.2, ", optimizer.iterations=500, seeds=10")],
)
def test_a_sweeps_labels_are_whole_and_apart(count, width, more):
    names = [f"ELM-GWO at model.hidden={k}, optimizer.population=25{more}" for k in range(count)]
    panel = Panel(partial(marks.boxes, samples=dict.fromkeys(names, POINTS)), "RMSE")
    chart = Chart("c", "", [panel], height=marks.rows_height(count))
    with isolated(STYLE):
        figure = lay_out(chart, Figures(width=width, dpi=100), synthetic=False)
        figure.canvas.draw()
        labels = figure.axes[0].get_yticklabels()
        boxes = [label.get_window_extent() for label in labels]
    assert [label.get_text().replace("\n", " ") for label in labels] == names
    assert all(box.x0 >= 0 and box.count_overlaps(boxes) == 1 for box in boxes)
