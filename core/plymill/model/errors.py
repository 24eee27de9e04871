"""Errors that a user can act on. Each message names the cause, and where it can, the cure."""


class PlymillError(Exception):
    """The root of every error that plymill raises on purpose."""


class InputError(PlymillError):
    """Input that cannot be used at all. One bad game among others is a record, not an error."""


class LimitError(InputError):
    """Input past a stated limit."""


class NotFoundError(PlymillError):
    """No batch or game has this id."""


class ConflictError(PlymillError):
    """A request that contradicts what is stored."""


class QuotaError(PlymillError):
    """The caller has as much work waiting as is allowed. Later there will be room."""

    #: The seconds that a server asked its client to wait.
    retry_after: float | None = None


class SetupError(PlymillError):
    """Something that plymill needs is missing or misconfigured."""


class UnavailableError(PlymillError):
    """A service does not answer for now. Trying again may work."""

    #: The seconds that a server asked its client to wait.
    retry_after: float | None = None


class StorageFullError(UnavailableError):
    """There is no room to store more."""


class DeadlineError(PlymillError):
    """The time that the caller would wait has run out."""


class EngineError(PlymillError):
    """The engine died, hung or answered nonsense."""
