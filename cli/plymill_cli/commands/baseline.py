"""`plymill baseline`."""


def baseline() -> None:
    raise NotImplementedError
