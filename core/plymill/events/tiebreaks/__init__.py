"""The order of the standings, by FIDE's tie-break rules (Handbook C.07).

`codes` names the tie-breaks, and `field` holds the results that they are made from. `sums`,
`counts`, `ratings` and `teams` give a value each, `encounters` parts the tied by their games with
each other, and `order` applies a list of them.
"""
