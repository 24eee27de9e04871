"""The screening report as a table, CSV and HTML."""
