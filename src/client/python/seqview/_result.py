"""How a request turned out."""
import enum


class Result(enum.Enum):
    """Only DONE is true. The values are the protocol's."""

    DONE = "done"
    NOT_AVAILABLE = "not_available"
    OPEN_FAILED = "open_failed"

    def __bool__(self) -> bool:
        return self is Result.DONE
