"""The precision to which a column was written."""

import numpy as np

#: Spreadsheets keep 15 digits, and arithmetic in doubles loses about as much.
ARITHMETIC_ERROR = 1e-14
_SAMPLE = 300


def rounding_error(column: np.ndarray) -> float:
    """The standard deviation of the error that writing the column down may have added.

    Writers fix either the decimals or the significant digits. The last place of a cell is the
    coarser of the two that every cell is consistent with.
    """
    distinct = np.unique(np.abs(column[np.abs(column) > 1e-290]))
    cells = distinct[:: len(distinct) // _SAMPLE + 1]
    if not len(cells):
        return 0.0
    leading = np.floor(np.log10(cells))
    mantissas = (cells / 10**leading)[:, None] * 10.0 ** np.arange(13)
    ended = np.abs(mantissas - mantissas.round()) <= 1e-15 * mantissas
    digits_after_first = np.where(ended.any(axis=1), ended.argmax(axis=1), 15)
    places = np.maximum((leading - digits_after_first).min(), leading - digits_after_first.max())
    steps = 10**places
    if cells[-1] < 1e38 and (cells.astype(np.float32) == cells).all():
        steps = np.maximum(steps, np.spacing(cells.astype(np.float32)))
    return float(np.sqrt(np.mean(steps**2) / 12))


def half_units(cells: np.ndarray) -> np.ndarray:
    """Half a unit of the last decimal that each cell needs; NaN for a gap."""
    scaled = np.abs(cells)[..., None] * 10.0 ** np.arange(16)
    ended = np.abs(scaled - scaled.round()) <= 1e-15 * scaled
    decimals = np.where(ended.any(axis=-1), ended.argmax(axis=-1), np.inf)
    return np.where(np.isnan(cells), np.nan, 0.5 * 10.0**-decimals)
