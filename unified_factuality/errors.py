"""The one exception for every fault that a user can mend."""

from os import PathLike


class UserError(Exception):
    """Says where (file and line), what is wrong, and what to do next."""

    def __init__(
        self, cause: str, file: str | PathLike[str] | None = None, line: int | None = None, hint: str | None = None
    ) -> None:
        super().__init__(cause, file, line, hint)
        self.cause, self.file, self.line, self.hint = cause, file, line, hint

    def __str__(self) -> str:
        place = f"{self.file}{f', line {self.line}' if self.line else ''}: " if self.file else ""
        return place + self.cause + (f"\n{self.hint}" if self.hint else "")
