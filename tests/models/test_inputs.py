"""The estimators read a column by what it holds, whatever its dtype."""

import numpy as np
import pandas as pd
import pytest

from repro import AutoRegressor, HybridANN, HybridELM, HybridSVR
from repro.models.inputs import encoded, levels_of

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"water": RNG.uniform(140, 220, 80), "age": RNG.choice([3, 7, 28], 80)})
Y = (90 - 0.3 * FRAME["water"] + 0.5 * FRAME["age"]).to_numpy()
STORED = {
    "object": lambda frame: frame.astype(object),
    "object array": lambda frame: frame.to_numpy(object),
    "text": lambda frame: frame.map(str),
    "text array": lambda frame: frame.map(str).to_numpy(str),
    "nullable": lambda frame: frame.convert_dtypes(),
    "category": lambda frame: frame.astype({"water": "category"}),
}
pytestmark = pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")


def read(fitted, new):
    column = pd.Series(fitted, name="a")
    return encoded(pd.Series(new, name="a").to_frame(), [levels_of(column)]).tolist()


@pytest.mark.parametrize("stored", STORED.values(), ids=STORED)
@pytest.mark.parametrize("hybrid", [HybridELM, HybridSVR, HybridANN])
def test_a_hybrid_is_the_same_however_its_numbers_are_stored(hybrid, stored):
    model = hybrid(population=4, iterations=2, random_state=0)
    expected = model.fit(FRAME, Y).predict(FRAME)
    assert model.predict(stored(FRAME)) == pytest.approx(expected)
    assert model.fit(stored(FRAME), Y.astype(object)).predict(FRAME) == pytest.approx(expected)


def test_auto_learns_from_numbers_in_an_object_array_beside_text():
    frame, y = FRAME.assign(kind=["x", "y"] * 40), Y + [0, 10] * 40
    model = AutoRegressor(random_state=0).fit(frame[:60].to_numpy(object), y[:60])
    assert model.score(frame[60:], y[60:]) > 0.99
    for stored in STORED.values():
        assert model.predict(stored(frame)) == pytest.approx(model.predict(frame))


@pytest.mark.parametrize("dtype", [object, str, "string", "Float64", "category"])
def test_numbers_stay_numbers(dtype):
    assert read(pd.Series([1.5, 2.5, 1.5, 2.5]).astype(dtype), [2, "3.5"]) == [[2], [3.5]]


@pytest.mark.parametrize("new", [[7], [7.0], ["7"], [" 7.0"], np.float32([7]), pd.Categorical([7])])
@pytest.mark.parametrize(
    "fitted", [[7, "none"], ["7.0", "none"], pd.Categorical([7.0, 90, 7, 90, None])]
)
def test_seven_is_one_category_however_it_is_stored(fitted, new):
    assert read(fitted, new) == [[1, 0]]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, ""])
def test_a_gap_is_no_category_and_no_number(gap):
    assert read(["x", "y", gap], ["y", gap, "z"]) == [[0, 1], [0.5, 0.5], [0.5, 0.5]]
    with pytest.raises(ValueError, match="'a' has a missing value"):
        read(pd.Series([1.5, gap], dtype=object), pd.Series([1.5, gap], dtype=object))


@pytest.mark.parametrize(
    ("fitted", "new", "said"),
    [
        ([*range(20), "<5"], [1], "'a' looks like numbers, but '<5'"),
        ([f"{k},5" for k in range(20)], [1], "'a' looks like numbers, but '0,5'"),
        ([1.5, 2.5], ["dry"], "'a' holds text, such as 'dry'"),
    ],
)
def test_text_among_measurements_is_named(fitted, new, said):
    with pytest.raises(ValueError, match=said):
        read(fitted, new)


@pytest.mark.parametrize("model", [AutoRegressor(), HybridELM()])
def test_a_gap_in_the_target_is_refused(model):
    with pytest.raises(ValueError, match="y contains NaN"):
        model.fit(FRAME, np.array([None, *Y[1:]], object))
