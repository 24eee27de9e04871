"""What is wrong or doubtful in an event's data: in its games, its players and its schedule."""
