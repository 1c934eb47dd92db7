"""One module for each value of --format, with a `write` function: `NAME` for check, and `report_NAME` for report."""
