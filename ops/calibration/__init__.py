"""Scripts that fit plymill's constants to real games."""
