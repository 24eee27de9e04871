"""The ledger, which is the truth about every game. All SQL is here."""
