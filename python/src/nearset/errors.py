"""Exceptions. Each one's text is the server's own message, where there is one."""

from nearset.results import Job


class Error(Exception):
    """The base of every exception that nearset raises."""


class UnreachableError(Error):
    """The server could not be started or reached, or broke off."""


class JobError(Error):
    """A job failed or was cancelled."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.job = job

    def __str__(self) -> str:
        return self.job.error or f"job {self.job.id} was {self.job.state}"


class RequestError(Error):
    """The server refused a request."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, status)
        self.message = message
        self.status = status

    def __str__(self) -> str:
        return self.message


class InvalidError(RequestError, ValueError):
    """The request can never succeed as it stands."""


class DeniedError(RequestError):
    """The token is wrong, or does not allow this."""


class NotFoundError(RequestError, LookupError):
    """There is no such collection, image or job."""


class ConflictError(RequestError):
    """The collection or the job is in the wrong state."""


class BusyError(RequestError):
    """The server has too much waiting; try again later."""
