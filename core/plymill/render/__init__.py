"""Writing reports. `table` is the table type that they share, and `html` has the templates.

`formats` writes games, by way of `games`, `spreadsheet`, `pgn` and `html.offline`. Every other
report has a module of its name: `event`, `checked`, `position`, `ratings` and `openings`.
"""
