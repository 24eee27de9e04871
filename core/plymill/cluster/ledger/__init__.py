"""The ledger, which is the truth about every game. All SQL is here.

A game comes in by `intake`, goes through `planning` and `dispatch` once for each pass, and is read
by `results`. `states` shows that whole life, and makes every change of state in it.
"""
