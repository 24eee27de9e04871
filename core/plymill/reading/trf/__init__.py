"""FIDE's Tournament Report File, TRF16 and TRF26, with JaVaFo's and bbpPairings' additions."""
