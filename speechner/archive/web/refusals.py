"""The errors that the server answers with."""

from speechner.errors import SpeechnerError


class Refusal(SpeechnerError):
    """`code` is a stable name for programs, and lets the pages say it in the user's language."""

    def __init__(self, code: str, message: str, status: int = 422) -> None:
        super().__init__(message)
        self.code, self.status = code, status

    def to_dict(self) -> dict[str, str]:
        return {"error": str(self).encode(errors="replace").decode(), "code": self.code}
