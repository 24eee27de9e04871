"""An event's report and its screening: their tables, and those in each format."""
