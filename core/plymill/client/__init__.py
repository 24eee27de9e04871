"""Speaking to a plymill server."""
