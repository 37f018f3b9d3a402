"""What became of one vector."""

from typing import NamedTuple

PASSED, FAILED, CRASHED, TIMED_OUT, SKIPPED = "passed", "failed", "crashed", "timed_out", "skipped"
#: The vector failed, as its grid says it must.
XFAILED = "xfailed"
STATUSES = (PASSED, FAILED, CRASHED, TIMED_OUT, SKIPPED, XFAILED)
BAD = (FAILED, CRASHED, TIMED_OUT)


class Outcome(NamedTuple):
    status: str
    reason: str = ""
    #: Whether a kernel or a candidate ran, and not a fallback or a refusal.
    on_device: bool = False
    pcc: float | None = None
    #: With ``--perf``: seconds for one call, and for the same call in torch.
    seconds: float | None = None
    torch_seconds: float | None = None

    def expecting(self, failure_reason: str) -> "Outcome":
        """Apply an expected failure, strictly. A crash or a hang is never expected."""
        if failure_reason and self.status == PASSED:
            return self._replace(
                status=FAILED, reason=f"passed, but is expected to fail: {failure_reason}"
            )
        if failure_reason and self.status == FAILED:
            return self._replace(status=XFAILED, reason=failure_reason)
        return self
