"""An event's report as tables, and those as text, CSV and HTML."""
