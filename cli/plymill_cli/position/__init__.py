"""What `plymill position` does, here or on a server."""
