"""What a process needs of its machine: bound children, a port and a log."""
