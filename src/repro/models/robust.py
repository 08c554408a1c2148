"""A line fitted by Huber's loss, so that a few wild rows do not tilt it."""

from typing import Annotated, Any

from pydantic import Field

from repro.models import Network, Real, Rows, Space
from repro.models.library import Borrowed
from repro.settings import Finite, NonNegative, setting


class Robust(Borrowed):
    name = "robust"
    title = "robust linear regression"
    reference = "Owen 2006"
    ranges = Space(threshold=Real(1.1, 3), alpha=Real(1e-6, 1, log=True))
    budget = (8, 5)
    is_printed = True

    threshold: Annotated[Finite, Field(ge=1)] = setting(
        1.35, "errors beyond this many robust SDs count by their size, not its square"
    )
    alpha: NonNegative = setting(0.0, "the ridge term")

    def estimator(self, rows: Rows, seed: int) -> Any:
        from sklearn.linear_model import HuberRegressor

        return HuberRegressor(epsilon=self.threshold, alpha=self.alpha, max_iter=5_000)

    def form_of(self, model: Any) -> Network:
        return Network.line(model.coef_, model.intercept_)
