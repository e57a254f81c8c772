"""What people calculate from a column and write above or below it."""

import numpy as np

_PERCENTILES = np.array([0, 1, 2.5, 5, 10, 25, 50, 75, 90, 95, 97.5, 99, 100]) / 100
#: Rows of `column_statistics`. The last are the total and the coefficients of variation.
COUNT, DEVIATION, UNSTEADY = 2, 7, [0, 10, 11]
#: Those that further rows can only raise: counts and sums of squares.
GROWING = [2, 3, -2, -1]


def column_statistics(values: np.ndarray) -> np.ndarray:
    """One row for each statistic, the total and the mean first. Gaps are skipped."""
    ordered = np.sort(values, axis=0)
    count = (~np.isnan(values)).sum(axis=0)
    with np.errstate(all="ignore"):
        total = np.nansum(values, axis=0)
        mean = total / count
        centred = np.nan_to_num(values - mean)
        squares = centred * centred
        second, third, fourth = ((squares * each).sum(axis=0) for each in (1, centred, squares))
        variance = second / (count - 1)
        deviation, error = np.sqrt(variance), np.sqrt(variance / count)
        quantiles = _quantiles(ordered, count, _PERCENTILES)
        lowest, lower, upper, highest = quantiles[[0, 5, 7, -1]]
        margins = [error * 1.96, error * _student(count - 1), deviation, 2 * deviation]
        margins.append(3 * deviation)
        gaps = len(values) - count
        # Skewness and kurtosis as spreadsheets, SPSS and pandas define them.
        scale = count / ((count - 1) * (count - 2))
        kurtosis = scale * (count + 1) / (count - 3) * fourth / variance**2
        return np.array(
            [
                *(total, mean, count, gaps, 100 * gaps / len(values)),
                *(variance, second / count, deviation, np.sqrt(second / count), error),
                *(deviation / mean, 100 * deviation / mean, highest - lowest, upper - lower),
                *quantiles,
                *margins[:2],
                *(mean + sign * margin for margin in margins for sign in (-1, 1)),
                scale * third / deviation**3,
                kurtosis - 3 * (count - 1) ** 2 / ((count - 2) * (count - 3)),
                np.exp(np.nansum(np.log(values), axis=0) / count),
                *(second, second + total * mean),
            ]
        )


def _student(freedom: np.ndarray) -> np.ndarray:
    """The 97.5% point of Student's t by Fisher's series, which spares every run a slow import."""
    return 1.959964 + 2.372272 / freedom + 2.822499 / freedom**2 + 2.555850 / freedom**3


def _quantiles(ordered: np.ndarray, count: np.ndarray, shares: np.ndarray) -> np.ndarray:
    places = shares[:, None] * np.maximum(count - 1, 0)
    below, above = (
        np.take_along_axis(ordered, end(places).astype(int), axis=0) for end in (np.floor, np.ceil)
    )
    return below + (places % 1) * (above - below)
