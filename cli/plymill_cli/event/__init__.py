"""What `plymill event` does, here or on a server."""
