"""`plymill position`."""


def position() -> None:
    raise NotImplementedError
