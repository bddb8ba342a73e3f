"""A Parquet file as a table. A small file can hold a vast one, so its size is checked first."""

import io

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers.content import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, check_limit

_COLUMNS_AT_ONCE = 8


def read_parquet(content: bytes, name: str) -> pl.DataFrame:
    from pyarrow import ArrowException, BufferReader, parquet

    try:
        footer = parquet.read_metadata(BufferReader(content))
        check_limit(footer.num_rows, MAX_ROWS, "rows", name)
        check_limit(footer.num_columns, MAX_COLUMNS, "columns", name)
        groups = map(footer.row_group, range(footer.num_row_groups))
        chunks = [group.column(i) for group in groups for i in range(group.num_columns)]
        check_limit(sum(chunk.num_values for chunk in chunks), MAX_CELLS, "cells", name)
        unpacked = sum(chunk.total_uncompressed_size for chunk in chunks)
        check_limit(unpacked, MAX_BYTES, "bytes when unpacked", name)

        # The footer counts a text once, however many rows repeat it.
        table, columns, size = pl.scan_parquet(io.BytesIO(content)), list[pl.Series](), 0
        width = len(table.collect_schema())
        step = max(_COLUMNS_AT_ONCE, MAX_ROWS // max(1, footer.num_rows))
        for first in range(0, width, step):
            some = table.select(pl.nth(range(first, min(first + step, width)))).collect()
            size += sum(map(_spelt_out_size, some))
            check_limit(size, MAX_BYTES, "bytes when unpacked", name)
            columns += some.get_columns()
        return pl.DataFrame(columns)
    except (pl.exceptions.PolarsError, ArrowException, OSError) as error:
        raise SpectralBioError(f"{name} is a damaged Parquet file: {error}") from error


def _spelt_out_size(column: pl.Series) -> int:
    if column.dtype in (pl.Categorical, pl.Enum):
        return int(column.cat.len_bytes().cast(pl.Int64).sum())
    return int(column.estimated_size())
