"""Checks that span several of a scenario's tables."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from unerase.simulator.device.settings import Device
from unerase.simulator.device.wear import US_PER_DAY, WEAR_KEYS
from unerase.simulator.workload.settings import Workload
from unerase.simulator.workload.synthetic import count_slots
from unerase.text.corpora import thesis
from unerase.text.errors import InputError, suggest

if TYPE_CHECKING:
    from unerase.simulator.scenario.setup import Setup

_MOST_REFRESHED_PAGES = 10**9
_HEAT = {"temperature_c", "reference_temperature_c", "activation_ev"}
_LANGUAGE = {"search_us", "effort_factor", "turn_us", "scale", "engines"}
_FOR_TRIALS = WEAR_KEYS | {"read_us", "command_us", "bus_ns_per_byte"}


def refuse_idle_keys(setup: "Setup") -> None:
    for table, keys, why in _idle_keys(setup):
        if given := sorted(keys & getattr(setup, table).model_fields_set):
            raise InputError(f"{table}.{given[0]} has no effect {why}.")
    timed = {decoder.name for decoder in setup.decoders} - {"none"}
    if strangers := sorted(setup.decoding.scale.keys() - timed):
        raise InputError(
            f"decoding.scale: no decoder {strangers[0]!r} takes time here. {suggest(strangers[0], timed)}"
        )


def _idle_keys(setup: "Setup") -> Iterator[tuple[str, set[str], str]]:
    """Tables, with keys of theirs that would change nothing, and why."""
    device, given, responds = setup.device, setup.device.model_fields_set, setup.channel.responds_to()
    deaf = f"on this {setup.channel.name!r} channel. Remove it, or choose one that responds to it"
    if setup.workload is None:
        lone = "on sector trials. Remove it, or add a [workload]"
        yield "device", set(Device.model_fields) - _FOR_TRIALS, lone
        yield "decoding", {"engines"}, lone
        if "retention_days" not in given:
            yield "device", _HEAT, "on data of no age. Set `device.retention_days`"
    else:
        yield "stop", {"trials", "failures", "interval_percent"}, "with a workload. Use `workload.requests`"
    if "pe_cycles" not in responds:
        keys = {"block_variation_percent"} | ({"pe_cycles"} if device.retire_at_cycles is None else set())
        yield "device", keys, f"{deaf}, such as 'mlc' or one with `peb_by_cycles`"
    if "retention_hours" not in responds:
        keys = _HEAT | ({"retention_days"} if device.refresh_days is None else set())
        yield "device", keys, f"{deaf}, such as 'mlc'"
    if "reads" not in responds and device.refresh_reads_per_page is None:
        yield "device", {"reads_per_page"}, f"{deaf}, such as 'tlc'"
    if not given & {"temperature_c", "reference_temperature_c"}:
        yield "device", {"activation_ev"}, "at the reference temperature. Set `device.temperature_c`"
    if setup.channel.noiseless:
        flawless = "where no read fails. Remove it, or choose another channel"
        yield "device", {"retire_after_failures"}, flawless
        yield "decoding", _LANGUAGE | {"failed_code_us"}, flawless


def check_workload(setup: "Setup", workload: Workload) -> None:
    if setup.text in thesis.NAMES or setup.channel.spares_delimiters:
        raise InputError(
            "a workload fills pages with ordinary sectors, so it cannot use the thesis's sentences or a "
            "channel that spares delimiters. Choose another `text` or `channel`."
        )
    if workload.trace is None:
        if not count_slots(workload, setup.device):
            raise InputError(
                f"a request does not fit in {workload.span_percent:g}% of the device's "
                f"{setup.device.capacity_bytes:,} bytes. Lower `workload.request_bytes` or widen the span."
            )
        if not workload.closed_loop:
            check_refresh(setup.device, 1e6 * workload.most_requests / workload.requests_per_s)


def check_refresh(device: Device, duration_us: float) -> None:
    """Refresh goes on between requests, so a few of them far apart could keep a run busy for ever."""
    if device.refresh_days is not None:
        pages = device.host_pages * duration_us / (device.refresh_days * US_PER_DAY)
        if pages > _MOST_REFRESHED_PAGES:
            raise InputError(
                f"refresh would rewrite about {pages:.0e} pages during this workload, and the limit is "
                f"{_MOST_REFRESHED_PAGES:.0e}. Raise `device.refresh_days`, or shrink the device."
            )
