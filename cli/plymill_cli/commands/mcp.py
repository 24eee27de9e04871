"""`plymill mcp`."""


def mcp() -> None:
    raise NotImplementedError
