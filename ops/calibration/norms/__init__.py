"""The norms that a profile's figures stand beside."""
