"""Quantiles against SciPy, and count errors against scikit-learn."""

import ctypes

import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics

FIGURES = ["mae", "rmse", "bias", "relative_bias", "wape", "mape", "r2", "pearson_r2", "slope"]
PROBABILITIES = [1e-30, 1e-12, 1e-5, 0.001, 0.02, 0.1, 0.25, 0.3, 0.6, 0.9, 0.975, 0.995, 1 - 1e-9]


class CountErrors(ctypes.Structure):
    _fields_ = [(name, ctypes.c_double) for name in FIGURES]


@pytest.fixture(scope="module")
def lib(build):
    lib = ctypes.CDLL(next((build / "lib").glob("libfruitmetrics.[sd][oy]*")))
    array = np.ctypeslib.ndpointer(np.float64)
    lib.fm_normal_quantile.restype = lib.fm_student_quantile.restype = ctypes.c_double
    lib.fm_normal_quantile.argtypes = [ctypes.c_double]
    lib.fm_student_quantile.argtypes = [ctypes.c_double] * 2
    lib.fm_count_errors_of.restype = CountErrors
    lib.fm_count_errors_of.argtypes = [array, array, ctypes.c_size_t]
    return lib


def test_normal_quantiles(lib):
    wanted = [*PROBABILITIES, 0, 1e-300, 0.5, 0.5 + 1e-15, 1, *np.random.default_rng(1).random(999)]
    got = [lib.fm_normal_quantile(p) for p in wanted]
    np.testing.assert_allclose(got, special.ndtri(wanted), rtol=2e-15)


@pytest.mark.parametrize("degrees", [1, 1.5, 2, 3, 4, 5, 18, 39, 41, 143, 4247, 1e6, 1e12, 1e30])
def test_student_quantiles(lib, degrees):
    got = [lib.fm_student_quantile(p, degrees) for p in PROBABILITIES]
    np.testing.assert_allclose(got, stats.t.ppf(PROBABILITIES, degrees), rtol=2e-14)


def test_student_quantiles_at_their_edges(lib):
    assert lib.fm_student_quantile(1e-300, 1) == pytest.approx(-1e300 / np.pi, rel=1e-12)
    assert lib.fm_student_quantile(0.5 + 2**-50, 1) == pytest.approx(np.pi * 2**-50, 1e-14, 0)
    for p, degrees in [(-0.1, 3), (1.1, 3), (np.nan, 3), (0.9, 0), (0.9, np.nan)]:
        assert np.isnan(lib.fm_student_quantile(p, degrees))


@pytest.mark.parametrize("seed", range(10))
def test_count_errors(lib, seed):
    random = np.random.default_rng(seed)
    truth = random.poisson(random.gamma(1, 30, random.integers(5, 400))).astype(float)
    predicted = random.poisson(0.8 * truth + 1).astype(float)
    got = lib.fm_count_errors_of(truth, predicted, len(truth))

    line = stats.linregress(truth, predicted)
    mae = metrics.mean_absolute_error(truth, predicted)
    assert [getattr(got, name) for name in FIGURES] == pytest.approx(
        [
            mae,
            metrics.root_mean_squared_error(truth, predicted),
            np.mean(predicted - truth),
            predicted.sum() / truth.sum() - 1,
            mae / truth.mean(),
            metrics.mean_absolute_percentage_error(truth[truth > 0], predicted[truth > 0]),
            metrics.r2_score(truth, predicted),
            line.rvalue**2,
            line.slope,
        ],
        rel=1e-12,
    )


def test_undefined_count_errors_are_nan(lib):
    def undefined(truth, predicted):
        got = lib.fm_count_errors_of(np.array(truth, float), np.array(predicted, float), len(truth))
        return [name for name in FIGURES if np.isnan(getattr(got, name))]

    assert undefined([], []) == FIGURES
    assert undefined([0, 0], [1, 2]) == FIGURES[3:]
    assert undefined([0.1, 0.1, 0.1], [1, 2, 3]) == ["r2", "pearson_r2", "slope"]
    assert undefined([1, 2], [3, 3]) == ["pearson_r2"]
