"""Saves each sheet of UCI's online_retail_II.xlsx as Parquet, since DuckDB reads no workbooks offline."""

import argparse
from pathlib import Path

import pandas as pd

# In these columns Excel holds a mix of numbers and text.
TEXT_COLUMNS = dict.fromkeys(["Invoice", "StockCode", "Description"], "string")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workbook", type=Path)
    workbook = parser.parse_args().workbook
    folder = Path(__file__).parent / "data"
    folder.mkdir(exist_ok=True)
    for name, sheet in pd.read_excel(workbook, sheet_name=None, dtype=TEXT_COLUMNS).items():
        path = folder / f"{name.lower().replace(' ', '_').replace('-', '_')}.parquet"
        sheet.to_parquet(path, index=False)
        print(f"{path}: {len(sheet):,} rows")


if __name__ == "__main__":
    main()
