"""What to search, and in what units. It is pure, and serves local and cluster runs alike."""
