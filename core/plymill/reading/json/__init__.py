"""JSON: the sites' exports, lists of moves, and plymill's own records."""
