"""The keys of a scenario, with one value each."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from unerase.plugins import AnyChannel, AnyCode, AnyDecoder, Settings
from unerase.simulator.device.noise import noise_key
from unerase.simulator.device.settings import Decoding, Device
from unerase.simulator.device.wear import WEAR_KEYS, Wear
from unerase.simulator.scenario.consistency import check_workload, refuse_idle_keys
from unerase.simulator.workload.settings import Workload, whole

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
        return whole(trials)


class Setup(Settings):
    """One point of a scenario."""

    seed: int = Field(1, ge=0)
    """All noise follows from this, the point and the trial."""
    text: str = "sample"
    """A file, "sample", "nltk:NAME", or the sentences of "thesis" or "thesis-held-out"."""
    model: str = "default"
    """A file from `unerase train`, "default", "thesis" or "thesis-held-out"."""
    decoders: list[AnyDecoder] = Field(["none", "ngram"], min_length=1, max_length=64, validate_default=True)
    """Names, or tables of a name and options. All of them meet the same reads."""
    ecc: AnyCode = Field("ldpc", validate_default=True)
    """The error-correcting code: a name, or a table of a name and options."""
    channel: AnyChannel = Field({"name": "erasure", "peb": 20}, validate_default=True)
    """What damages the bits: a table of a name and options."""
    boundaries: bool = False
    """Give word boundaries to every decoder but `none`, and not only to those that need them."""
    device: Device = Field(default_factory=Device)
    decoding: Decoding = Field(default_factory=Decoding)
    workload: Workload | None = None
    """With this table, a whole device serves requests. Without it, sectors are tried one by one."""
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

    def wear(self) -> Wear:
        """The point's luck. Decoders, timings and policies do not change it, so all meet the same noise."""
        include: Any = {"seed": True, "channel": True, "device": WEAR_KEYS}
        return Wear(self.device, noise_key(self.model_dump_json(include=include, context={"contents": True})))

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        refuse_idle_keys(self)
        if self.workload is not None:
            check_workload(self, self.workload)
        return self
