"""The tables of a report as plain text, for the terminal and the page to lay out."""

from collections.abc import Callable
from typing import NamedTuple

from unerase.simulator.report.wording import decoder_names, grouped, number, percent, point_name, unit
from unerase.simulator.results.results import Results, Row, rated

_STOPS = {
    "trials": "trial limit",
    "failures": "failure limit",
    "interval": "interval narrow enough",
    "requests": "no more requests",
    "full": "device full",
    "worn out": "device worn out",
}


class Section(NamedTuple):
    heading: str
    rows: list[list[str]]


class Table(NamedTuple):
    """The first column names a decoder, and the others hold its figures."""

    title: str
    columns: list[str]
    sections: list[Section]


class _Column(NamedTuple):
    title: str
    cell: Callable[[Row], str]
    """Empty where the row has nothing to say. A column with nothing at all is left out."""


def all_tables(results: Results, full: bool) -> list[Table]:
    """Those that have anything in them. Unless `full`, they fit 80 columns."""
    tables = [_recovery_table(results, full), _device_table(results, full), _threshold_table(results)]
    return [table for table in tables if table.sections and len(table.columns) > 1]


def _recovery_table(results: Results, full: bool) -> Table:
    points = grouped(results.rows, results.keys).values()
    uneven = any(row["trials"] != rows[0]["trials"] for rows in points for row in rows)
    columns = [
        _Column("recovered\n%", lambda row: percent(1 - row["failure_rate"])),
        _Column(
            "95%\ninterval",
            lambda row: f"{percent(1 - row['failure_high'])}-{percent(1 - row['failure_low'])}",
        ),
        _optional("published\n%", "published_percent", 4),
        _Column("trials", lambda row: f"{row['trials']:,}" if uneven else ""),
        _Column("failures", lambda row: f"{row['failures']:,}" if full else ""),
        _Column("silent", lambda row: f"{row['silent']:,}" if full else ""),
        _Column("bit error\nrate", lambda row: _scientific(row["bit_error_rate"])),
        _Column("95%\ninterval", lambda row: _bit_error_interval(row) if full else ""),
        _Column(f"ms a\n{unit(results)}", lambda row: _milliseconds(milliseconds(row))),
        _Column("verified\nby" if full else "mostly\nverified by", lambda row: _stages(row, full)),
    ]
    return _table("Recovery", results, rated(results.rows), columns, _heading)


def _device_table(results: Results, full: bool) -> Table:
    columns = [
        _optional("read µs\nmedian", "latency_p50_us"),
        _optional("read µs\n99%", "latency_p99_us"),
        *[_optional("read µs\n99.9%", "latency_p999_us")] * full,
        *[_optional("write µs\nmedian", "write_latency_p50_us")] * full,
        _optional("write µs\n99%", "write_latency_p99_us"),
        _optional("write\nampl.", "write_amplification"),
        _optional("most\nerases", "erases_max"),
        _optional("retired\nblocks", "retired_blocks"),
        *[_optional("sectors lost\nin moves", "sectors_lost_in_moves")] * full,
    ]
    return _table("Device", results, results.rows, columns, _stops)


def _threshold_table(results: Results) -> Table:
    if not results.thresholds:
        return Table("", [], [])
    names, first = decoder_names(results), results.thresholds[0]
    others = [key for key in results.keys if key != first["key"]]
    sections = [
        Section(point_name(rows[0], others), [[names[row["decoder"]], *_threshold(row)] for row in rows])
        for rows in grouped(results.thresholds, others).values()
    ]
    title = f"Thresholds: where {number(first['percent'])}% of {unit(results)}s fail, interpolated"
    return Table(title, ["decoder", first["key"], "95% interval"], sections)


def milliseconds(row: Row) -> float:
    """Decoding time for each sector, the code's included."""
    return float(1000 * row["seconds"] / row["trials"])


def _table(
    title: str,
    results: Results,
    shown: list[Row],
    columns: list[_Column],
    remark: Callable[[list[Row], dict[str, str]], str],
) -> Table:
    names = decoder_names(results)
    used = [column for column in columns if any(map(column.cell, shown))]
    sections = [
        Section(
            ": ".join(filter(None, [point_name(rows[0], results.keys), remark(rows, names)])),
            [[names[row["decoder"]], *(column.cell(row) or "-" for column in used)] for row in rows],
        )
        for rows in grouped(shown, results.keys).values()
    ]
    return Table(title, ["decoder", *(column.title for column in used)], sections)


def _optional(title: str, key: str, digits: int = 3) -> _Column:
    return _Column(title, lambda row: "" if row.get(key) is None else number(row[key], digits))


def _heading(rows: list[Row], names: dict[str, str]) -> str:
    """The damage that was met, and why the point stopped."""
    longest = max(rows, key=lambda row: row["trials"])
    parts = [
        f"{number(longest[f'raw_{kind}_percent'])}% {kind}"
        for kind in ("erased", "flipped")
        if longest.get(f"raw_{kind}_percent")
    ]
    if all(row["trials"] == longest["trials"] for row in rows):
        parts.append(f"{longest['trials']:,} trial{'s' * (longest['trials'] > 1)}")
    return "; ".join(filter(None, [", ".join(parts), _stops(rows, names)]))


def _stops(rows: list[Row], names: dict[str, str]) -> str:
    usual, *others = sorted(grouped(rows, ["stopped"]).values(), key=len, reverse=True)

    def reason(group: list[Row]) -> str:
        return str(_STOPS.get(group[0]["stopped"], group[0]["stopped"]))

    exceptions = [f"{', '.join(names[row['decoder']] for row in group)}: {reason(group)}" for group in others]
    return f"stop: {reason(usual)}" + f" ({'; '.join(exceptions)})" * bool(others)


def _stages(row: Row, full: bool) -> str:
    counts = {key.removeprefix("by_"): count for key, count in row.items() if key.startswith("by_") and count}
    if full:
        return ", ".join(f"{stage} {count:,}" for stage, count in counts.items())
    return max(counts, key=counts.__getitem__, default="")


def _scientific(rate: float) -> str:
    return f"{rate:.1e}" if rate else "0"


def _bit_error_interval(row: Row) -> str:
    return f"{_scientific(row['bit_error_low'])} to {_scientific(row['bit_error_high'])}"


def _milliseconds(time: float) -> str:
    return f"{time:.2f}" if 0.1 <= time < 100 else f"{time:.3f}" if time < 0.1 else f"{time:,.0f}"


def _threshold(row: Row) -> list[str]:
    if row["value"] is None:
        return ["exceeded throughout" if row["outside"] == "always above" else "not reached", "-"]
    low, high = ("?" if row[end] is None else number(row[end]) for end in ("low", "high"))
    return [number(row["value"]), f"{low} to {high}"]
