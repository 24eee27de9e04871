"""From what users give to games: files of any kind, pasted positions, and the two sites.

A file's way is `sources` (or `sites`), then `read`, which calls on `unpack`, `sniff`, `text` and
`formats` in turn. `formats` lists every input format, and each has a package: `pgn` and `json`.
`clocks`, `scores`, `faults` and `limits` serve them all.
"""
