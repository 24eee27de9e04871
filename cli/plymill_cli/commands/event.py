"""`plymill event`."""


def event() -> None:
    raise NotImplementedError
