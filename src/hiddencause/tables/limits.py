"""How large a table may be. Each method adds its own limit on variables."""

from hiddencause.errors import InputError

MIN_ROWS = 10
MAX_COLUMNS = 2_500
MAX_CELLS = 250_000_000
MAX_FILE_BYTES = 5_000_000_000
#: A workbook is unpacked whole, at dozens of times its size on disk.
MAX_WORKBOOK_BYTES = 200_000_000


def fewest_rows(columns: int) -> int:
    """For a method that regresses each column on all the others."""
    return columns + 2


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Keep the variables "
            "of interest, one in each column, with one sample in each row."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(f"The table has more than {MAX_CELLS:,} cells. Use a sample of its rows.")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"The file holds {size / 1e6:,.0f} MB; the limit for its format is "
            f"{limit / 1e6:,.0f} MB. Save it as Parquet, or use a sample of its rows."
        )
