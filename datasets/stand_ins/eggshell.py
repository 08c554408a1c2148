"""Stand-in for the 16 eggshell-powder mixes of Tosee et al. (2021), each at six ages.

The mixes and ages are the paper's. Slump and 28-day strength join up the few values that its
prose gives, and the other ages are filled in to meet the published range and mean of strength.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Published.
BINDER = 450.0  # kg/m3
AGES = np.array([3, 7, 14, 28, 90, 180])
MINIMUM, MAXIMUM, MEAN = 15.5, 48.0, 30.7  # of strength, MPa

# One value a mix, for 0 to 15% powder. Published: slump starts at 7.3, is flat over 1-3%, averages
# 10.5 over 4-15% and ends at 12.5 twice. Strength is 34.4 at 1% and 30.9 at 15%, and averages 38
# over 10-15% and 46 over 7-9%, which is 55% above the control.
# fmt: off
SLUMP = np.array([ 7.3,  7.5,  7.5,  7.5,  8.0,  8.6,  9.3,  9.9,
                  10.3, 10.5, 10.7, 10.9, 11.2, 11.6, 12.5, 12.5])
STRENGTH_28 = np.array([29.7, 34.4, 34.7, 35.2, 35.9, 37.3, 40.2, 45.4,
                        46.7, 45.9, 42.4, 40.6, 39.5, 38.3, 36.3, 30.9])
# fmt: on

# Invented: how much of a mix's advantage over the control shows at 3, 7 and 14 days, and how much
# of the control's gain from 3 to 28 days. The latter is scaled to give the published mean.
EARLY_ADVANTAGE = np.array([0.35, 0.40, 0.50])
EARLY_GAIN = np.array([0.0, 0.55, 1.0])
LATE_GAIN = np.array([0.6, 1.0])  # at 90 and 180 days, scaled to give the published maximum
TEST_SCATTER = 0.02  # coefficient of variation of a mean of cubes


def generate(rng: np.random.Generator) -> pd.DataFrame:
    percent = np.repeat(np.arange(len(SLUMP)), len(AGES))
    powder = BINDER * percent / 100
    return pd.DataFrame(
        {
            "Mix": [f"M{k:02d}" for k in percent],
            "ESP": powder,
            "Cement": BINDER - powder,
            "Age": np.tile(AGES, len(SLUMP)),
            "Slump": SLUMP[percent],
            "Strength": _strength(rng).ravel().round(1),
        }
    )


def _strength(rng: np.random.Generator) -> Floats:
    """A row a mix, a column an age."""
    mixes = len(STRENGTH_28)
    at_28 = STRENGTH_28[:, None]

    gain = at_28 * LATE_GAIN * rng.uniform(0.5, 1, (mixes, 1))
    late = at_28 + gain * ((MAXIMUM - at_28) / gain).min()

    scatter = rng.lognormal(0, TEST_SCATTER, (mixes, len(EARLY_GAIN)))
    early = (MINIMUM + EARLY_ADVANTAGE * (at_28 - STRENGTH_28[0])) * scatter
    early += MINIMUM - early[:, 0].min()
    shortfall = MEAN * mixes * len(AGES) - early.sum() - at_28.sum() - late.sum()
    early += EARLY_GAIN * shortfall / (mixes * EARLY_GAIN.sum())
    return np.hstack([early, at_28, late])
