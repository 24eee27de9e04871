"""The ledger, which is the truth about every game. All SQL is here.

A game comes in by `intake`, is claimed and ended through `aggregators`, and is read by `results`.
`states` shows that whole life, and makes every change of state in it.
"""
