"""Fair-play screening: whose moves are closer to the engine's than their rating explains."""
