"""Who is who, and the totals of each player. It is pure."""
