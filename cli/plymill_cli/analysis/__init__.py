"""What `plymill analyse` does, here or on a server."""
