"""The one reader of users' tables, and CSV that is safe to open in a spreadsheet. No Django."""

from annotator.tables.paths import PATH_HEADINGS, PathMatcher
from annotator.tables.reading import read_table
from annotator.tables.table import Row, Table, TableError, fold
from annotator.tables.writing import csv_lines, write_csv

__all__ = [
    "PATH_HEADINGS",
    "PathMatcher",
    "Row",
    "Table",
    "TableError",
    "csv_lines",
    "fold",
    "read_table",
    "write_csv",
]
