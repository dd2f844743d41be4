"""The keys of a scenario, with one value each."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from unerase.plugins import AnyChannel, AnyCode, AnyDecoder, Settings
from unerase.simulator.device.settings import Device
from unerase.text.errors import InputError

MOST_TRIALS = 10**10


class Stop(Settings):
    """When a decoder has been tried enough at a point. The first rule to be met ends it."""

    trials: Annotated[int, Field(ge=1, le=MOST_TRIALS)] | Literal["all"] = 200
    """Sectors to read; "all" reads each sector of the text once."""
    failures: int | None = Field(None, ge=1)
    """Sectors not recovered."""
    interval_percent: float | None = Field(None, gt=0, le=100)
    """The width of the 95% interval of the failure rate, in percentage points."""

    @field_validator("trials", mode="before")
    @classmethod
    def _whole(cls, trials: object) -> object:
        return int(trials) if isinstance(trials, float) and trials.is_integer() else trials


class Setup(Settings):
    """One point of a scenario."""

    seed: int = Field(1, ge=0)
    """All noise follows from this, the point and the trial."""
    text: str = "sample"
    """A file, "sample", "nltk:NAME", or the sentences of "thesis" or "thesis-held-out"."""
    model: str = "default"
    """A file from `unerase train`, "default", "thesis" or "thesis-held-out"."""
    decoders: list[AnyDecoder] = Field(["none", "ngram"], min_length=1, max_length=64, validate_default=True)  # type: ignore[assignment]
    """Names, or tables of a name and options. All of them meet the same reads."""
    ecc: AnyCode = Field("ldpc", validate_default=True)  # type: ignore[assignment]
    """The error-correcting code: a name, or a table of a name and options."""
    channel: AnyChannel = Field({"name": "erasure", "peb": 20}, validate_default=True)  # type: ignore[assignment]
    """What damages the bits: a table of a name and options."""
    boundaries: bool = False
    """Give word boundaries to every decoder but `none`, and not only to those that need them."""
    device: Device = Field(default_factory=Device)
    stop: Stop = Field(default_factory=Stop)
    threshold_percent: float = Field(1, gt=0, lt=100)
    """The failure rate at which each decoder's threshold is reported."""
    timeout_s: float = Field(30, gt=0, le=1e6)
    """A plug-in that spends longer than this on one sector is taken to hang."""
    notes: list[str] = Field(default_factory=list)
    """Remarks to print with the results."""
    published: dict[str, list[Annotated[list[float], Field(min_length=2, max_length=2)]]] = Field(
        default_factory=dict
    )
    """For a decoder's name, rows of [swept value, percent recovered] to show beside its results."""

    @model_validator(mode="after")
    def _wear_has_an_effect(self) -> Self:
        if "pe_cycles" in self.device.model_fields_set and "pe_cycles" not in self.channel.responds_to():
            raise InputError(
                f"device.pe_cycles has no effect on this {self.channel.name!r} channel. "
                "Remove it, or choose a channel that wears, such as one with `peb_by_cycles`."
            )
        return self
