"""The `[device]` table of a scenario."""

from pydantic import Field

from unerase.plugins import Settings


class Device(Settings):
    """Geometry, timing and starting wear. The defaults for timing are MQSim's."""

    channels: int = Field(2, ge=1, le=1024)
    """Buses."""
    dies_per_channel: int = Field(2, ge=1, le=1024)
    """Dies that share each bus."""
    blocks_per_die: int = Field(64, ge=1, le=2**20)
    pages_per_block: int = Field(64, ge=1, le=2**16)
    read_us: float = Field(75, ge=0)
    """One sensing step."""
    program_us: float = Field(750, ge=0)
    command_us: float = Field(0.29, ge=0)
    bus_ns_per_byte: float = Field(3, ge=0)
    pe_cycles: float = Field(0, ge=0, le=1e12)
    """Program/erase cycles that every block starts with."""
