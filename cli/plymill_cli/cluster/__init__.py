"""Starting and checking a cluster from the command line."""
