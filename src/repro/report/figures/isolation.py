"""Drawing without a lasting trace in the caller's process, which may be a notebook.

Matplotlib keeps its settings in one dictionary for the whole process, so threads take turns.
"""

import gc
import pkgutil
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np

_ONE_FIGURE_AT_A_TIME = threading.Lock()


@contextmanager
def isolated(settings: dict[str, Any]) -> Iterator[None]:
    """Draw with matplotlib's defaults and `settings`, and then put everything back.

    A figure is a web of cycles around some 30 MB of pixels. With the garbage collector paused, the
    whole web stays in the youngest generation, which is quick to collect at the end.
    """
    from matplotlib import style  # only the processes that draw pay for the import

    with _ONE_FIGURE_AT_A_TIME, style.context(["default", settings]), ExitStack() as afterwards:
        if gc.isenabled():
            gc.disable()
            afterwards.callback(gc.enable)
        afterwards.callback(gc.collect, 0)
        yield


@contextmanager
def cheaper_pdfs() -> Iterator[None]:
    """Wrap two public names while a PDF is saved. If one is gone, only time or memory is lost."""
    with ExitStack() as afterwards:
        for place, name, wrap in (
            ("matplotlib.backends.backend_pdf:RendererPdf", "draw_image", _copying_images),
            ("fontTools.subset", "Options", _without_layout_tables),
        ):
            with suppress(ImportError, AttributeError):
                owner = pkgutil.resolve_name(place)
                original = getattr(owner, name)
                setattr(owner, name, wrap(original))
                afterwards.callback(setattr, owner, name, original)
        yield


def _copying_images(draw_image: Callable[..., Any]) -> Callable[..., Any]:
    """A rasterised panel comes as a view of a whole page's pixels, which a PDF would keep alive."""

    def draw_copy(*arguments: Any, **options: Any) -> Any:
        copied = [item.copy() if isinstance(item, np.ndarray) else item for item in arguments]
        return draw_image(*copied, **options)

    return draw_copy


def _without_layout_tables(options: Any) -> Callable[..., Any]:
    """A PDF places each glyph itself, so a font's layout tables need no trimming.

    Trimming them takes a third of the time to save a PDF.
    """
    unused = ["GSUB", "GPOS", "GDEF", "MATH", "kern"]
    dropped = [*options().drop_tables, *unused]
    return lambda **given: options(**given | {"drop_tables": list(dropped)})
