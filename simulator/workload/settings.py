"""The `[workload]` table of a scenario."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from unerase.plugins import Settings
from unerase.simulator.workload.requests import LARGEST_REQUEST, MOST_REQUESTS
from unerase.text.errors import InputError

_SYNTHETIC = {
    "pattern",
    "zipf_exponent",
    "read_percent",
    "trim_percent",
    "request_bytes",
    "span_percent",
    "requests_per_s",
}
_USUAL_REQUESTS = 10_000


class Workload(Settings):
    """A trace, or a synthetic mix of requests."""

    trace: str | None = Field(None, min_length=1)
    """A file in MQSim's ASCII format, MSR Cambridge's, or fio's iolog 3. It may be gzipped, as `.gz`."""
    wrap: bool = False
    """Fold a trace's addresses into the device, instead of stopping at the first one past its end."""
    requests: int | None = Field(None, ge=1, le=MOST_REQUESTS)
    """How many to issue: by default all of a trace, or 10,000."""
    warmup_requests: int = Field(0, ge=0, lt=MOST_REQUESTS)
    """How many of them to leave out of the results, while garbage collection settles."""
    pattern: Literal["uniform", "sequential", "zipf"] = "uniform"
    zipf_exponent: float = Field(1, gt=0, le=10)
    """The address of rank k is chosen in proportion to k to the minus this."""
    read_percent: float = Field(70, ge=0, le=100)
    trim_percent: float = Field(0, ge=0, le=100)
    """Requests that are neither reads nor trims are writes."""
    request_bytes: int | None = Field(None, ge=512, le=LARGEST_REQUEST, multiple_of=512)
    """One page by default. Requests are aligned to their size."""
    span_percent: float = Field(100, gt=0, le=100)
    """The share of the host's addresses, from 0 up, that requests go to."""
    requests_per_s: float = Field(500, ge=1e-9, le=1e12)
    """The mean rate of Poisson arrivals."""
    closed_loop: bool = False
    """Ignore arrival times, and keep `queue_depth` requests in progress."""
    queue_depth: int = Field(256, ge=1, le=2**16)
    """The most requests in progress. Any more wait, and their latency includes the wait."""

    @property
    def most_requests(self) -> int:
        return self.requests or (_USUAL_REQUESTS if self.trace is None else MOST_REQUESTS)

    @field_validator("requests", "warmup_requests", mode="before")
    @classmethod
    def _whole(cls, count: object) -> object:
        return whole(count)

    @model_validator(mode="after")
    def _every_key_has_an_effect(self) -> Self:
        for keys, idle, where in (
            (_SYNTHETIC, self.trace is not None, "on a trace"),
            ({"wrap"}, self.trace is None, "without a `trace`"),
            ({"zipf_exponent"}, self.pattern != "zipf", 'unless pattern = "zipf"'),
            ({"requests_per_s"}, self.closed_loop, "in a closed loop"),
        ):
            if idle and (given := sorted(keys & self.model_fields_set)):
                raise InputError(f"`{given[0]}` has no effect {where}. Remove it.")
        if self.read_percent + self.trim_percent > 100:
            raise InputError("`read_percent` and `trim_percent` come to more than 100. Lower one.")
        if self.warmup_requests >= self.most_requests:
            raise InputError("`warmup_requests` leaves nothing to measure. Raise `requests` above it.")
        return self


def whole(count: object) -> object:
    """TOML reads 1e6 as a float."""
    return int(count) if isinstance(count, float) and count.is_integer() else count
