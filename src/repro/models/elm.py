"""The extreme learning machine: a sigmoid layer, and output weights by least squares."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import scipy
from pydantic import Field

from repro.metrics import rmse
from repro.models import Family, Form, Integer, Network, Problem, Real, Rows, Space
from repro.settings import NonNegative, Positive, Width, setting

if TYPE_CHECKING:
    from repro.models.kernels.elm import ELMFitness

_AGREEMENT = 1e-9  # two solutions whose RMSE differs by no more are the same fit


class ELM(Family):
    """The input weights and biases are random, or searched for the lowest training RMSE."""

    name = "elm"
    title = "extreme learning machine"
    reference = "Huang et al. 2006"
    searches_weights = True
    ranges = Space(
        hidden=Integer(5, 100, log=True),
        alpha=Real(1e-8, 1, log=True),
        bound=Real(0.5, 4, log=True),
    )
    fair = {"alpha": 1e-4}
    is_printed = True

    hidden: Width | Annotated[list[Width], Field(min_length=1)] = setting(
        20, "neurons, or a list to choose from on validation rows"
    )
    alpha: NonNegative = setting(
        1e-4, "the ridge term on the output weights; 0 gives the pseudo-inverse"
    )
    bound: Positive = setting(1.0, "input weights and biases lie within plus and minus this")

    def candidates(self) -> list[dict[str, Any]]:
        return [] if isinstance(self.hidden, int) else [{"hidden": size} for size in self.hidden]

    def unread(self, space: Space | None) -> set[str]:
        return super().unread(space) - ({"folds"} if self.candidates() else set())

    def fit(self, rows: Rows, rng: np.random.Generator) -> Form:
        problem = self.weights_problem(rows, rng)
        return problem.decode(rng.uniform(-self.bound, self.bound, len(problem.bounds)))

    def weights_problem(self, rows: Rows, rng: np.random.Generator) -> Problem:
        from repro.models.kernels.elm import ELMFitness

        assert isinstance(self.hidden, int)
        fitness = ELMFitness(rows.X, rows.y, self.hidden, self.alpha)
        bounds = [(-self.bound, self.bound)] * (self.hidden * (rows.X.shape[1] + 1))
        return Problem(bounds, fitness, partial(self._network, rows, fitness))

    def _network(self, rows: Rows, fitness: "ELMFitness", position: np.ndarray) -> Network:
        (error,), (output,) = fitness.solve(position[None])
        layer = position.reshape(len(output), -1)
        if self.alpha == 0:
            # Dependent neurons leave many solutions. The ELM's is the shortest, unless that one
            # leans on rounding noise and so is not the fit that the search scored.
            activity = scipy.special.expit(rows.X @ layer[:, :-1].T + layer[:, -1])
            shortest = np.linalg.lstsq(activity, rows.y)[0]
            if abs(rmse(activity @ shortest - rows.y) - error) <= _AGREEMENT:
                output = shortest
        return Network([layer, np.append(output, 0.0)[None]], ["sigmoid", "linear"])
