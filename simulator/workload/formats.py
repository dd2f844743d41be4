"""The lines of MQSim, MSR Cambridge and fio traces."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

from unerase.simulator.workload.requests import Operation

Parsed: TypeAlias = tuple[int, str, Operation, int, int]
"""Nanoseconds, the disk's name, the operation, and the offset and size in bytes."""

_SECTOR_BYTES = 512
_BY_WORD = {operation.name.lower(): operation for operation in Operation}
_BY_DIGIT = {"0": Operation.WRITE, "1": Operation.READ}
# The device has no cache to flush, and no files.
_FIO_IGNORED = {"add", "open", "close", "sync", "datasync"}


class BadLine(ValueError):
    """What is wrong with a line."""


class Format(NamedTuple):
    layout: str
    parse: Callable[[str], Parsed | None]
    """None for a line that holds no request."""
    header: str
    """A pattern for the start of a header row."""


def format_of(first_line: str) -> Format:
    """The first line is in lower case, as all lines are."""
    if first_line.startswith("fio version"):
        if first_line.split() != ["fio", "version", "3", "iolog"]:
            raise BadLine("only version 3 of fio's iolog has times. Record it with a newer fio")
        return Format("fio's `timestamp file action offset length`", _fio, "fio version")
    if "," in first_line or ";" in first_line:
        return Format(
            "MSR's `Timestamp,Hostname,DiskNumber,Type,Offset,Size,ResponseTime`",
            _msr,
            '"?timestamp.*offset.*size',
        )
    return Format("MQSim's `time device sector count type`", _mqsim, "time")


def _mqsim(line: str) -> Parsed:
    time, disk, sector, count, kind = _fields(line.split(), 5)
    operation = _operation(kind, _BY_DIGIT)
    return _number(time), disk, operation, _number(sector) * _SECTOR_BYTES, _number(count) * _SECTOR_BYTES


def _msr(line: str) -> Parsed:
    ticks, host, disk, kind, offset, size, _ = _fields(
        [cell.strip(' \t"') for cell in line.replace(";", ",").split(",")], 7
    )
    return 100 * _number(ticks), f"{host} {disk}", _operation(kind, _BY_WORD), _number(offset), _number(size)


def _fio(line: str) -> Parsed | None:
    fields = line.split()
    if len(fields) in (3, 5) and fields[2] in _FIO_IGNORED:
        return None
    time, file, action, offset, size = _fields(fields, 5)
    return 1000 * _number(time), file, _operation(action, _BY_WORD), _number(offset), _number(size)


def _fields(fields: list[str], count: int) -> list[str]:
    if len(fields) != count:
        raise BadLine(f"it has {len(fields)} fields, not {count}")
    return fields


def _number(field: str) -> int:
    if not (field.isdecimal() and len(field) <= 20):
        raise BadLine(f"{field[:40]!r} is not a whole number of up to 20 plain digits")
    return int(field)


def _operation(field: str, known: Mapping[str, Operation]) -> Operation:
    if field not in known:
        raise BadLine(f"the type {field[:40]!r} is not one of {', '.join(known)}")
    return known[field]
