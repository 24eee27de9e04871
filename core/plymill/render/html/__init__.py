"""Templates, styles and the game view, which the served pages and the offline files share."""
