"""The shortlist as a workbook that is ready to sort, filter and print. Text stays text."""

import io
import zipfile
from datetime import datetime

import polars as pl

_SIGNATURE = "Shortlist made with SpectralBio"
SHEET_MARK = rb"(?s)PK.*" + _SIGNATURE.encode()
_PROPERTIES = "docProps/core.xml"
_WIDEST = 60


def shortlist_sheet(table: pl.DataFrame) -> bytes:
    from xlsxwriter import Workbook

    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        # A fixed date, so that the same input gives the same bytes.
        book.set_properties({"comments": _SIGNATURE, "created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet("shortlist")
        heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#f5f7f9"})
        for place, column in enumerate(table):
            is_score = column.dtype.is_float()
            longest = 0 if is_score else max(map(len, column.drop_nulls().cast(str)), default=0)
            style = {"valign": "top", "text_wrap": longest > _WIDEST}
            style |= {"num_format": "0.000"} if is_score else {}
            width = min(_WIDEST, max(longest, len(column.name)) + 4)
            sheet.set_column(place, place, width, book.add_format(style))
            sheet.write_string(0, place, column.name, heading)
            write = sheet.write_string if column.dtype == pl.String else sheet.write
            for row, cell in enumerate(column, 1):
                if cell is not None:
                    write(row, place, cell)
        sheet.freeze_panes(1, table.get_column_index("variant") + 1)
        sheet.autofilter(0, 0, table.height, table.width - 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)
    return _signed(buffer)


def _signed(workbook: io.BytesIO) -> bytes:
    """With the signature near the start and not packed. A spreadsheet program packs it on saving,
    so a sheet that someone has worked in no longer counts as ours to replace."""
    signed = io.BytesIO()
    with zipfile.ZipFile(workbook) as given, zipfile.ZipFile(signed, "w") as made:
        for name in sorted(given.namelist(), key=lambda name: name.startswith("xl/")):
            packing = zipfile.ZIP_STORED if name == _PROPERTIES else zipfile.ZIP_DEFLATED
            made.writestr(zipfile.ZipInfo(name), given.read(name), packing)
    return signed.getvalue()
