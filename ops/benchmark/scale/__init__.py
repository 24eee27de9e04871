"""How busy a large cluster keeps its slots, and what that costs."""
