"""The exceptions with which a simulated API call fails."""


class ApiError(Exception):
    """An error reply. The first line of its message becomes the HTTP reason phrase."""

    def __init__(self, message, status=500, errors=None):
        super().__init__(message)
        self.message = message
        self.status = status
        self.errors = errors


class ParameterError(ApiError):
    def __init__(self, errors):
        super().__init__("Parameter verification failed.", 400, errors)

    def __str__(self):
        return "\n".join([f"400 {self.message}", *(f"{k}: {v}" for k, v in self.errors.items())])


class TransportError(ApiError):
    """An error of the HTTP layer or of forwarding, which has no JSON body."""
