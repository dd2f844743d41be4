"""The report as one HTML page that needs no other file, no network and no script."""

import base64
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from unerase.simulator.report import verdicts
from unerase.simulator.report.passages import Passage, passages
from unerase.simulator.report.tables import all_tables
from unerase.simulator.report.wording import line, setting
from unerase.simulator.results.results import Results
from unerase.text.errors import printable
from unerase.text.saving import replacing

if TYPE_CHECKING:
    from unerase.simulator.report.plots import Picture

_MOST_PASSAGES = 12
_GLIMPSE = 160


def write_page(results: Results, pictures: "list[Picture]", path: Path) -> None:
    found = passages(results)
    ranked = sorted(range(len(found)), key=lambda place: found[place].interest(), reverse=True)
    chosen: list[Passage] = [found[place] for place in sorted(ranked[:_MOST_PASSAGES])]
    page = _render(
        "page.html",
        results,
        pictures=pictures,
        verdicts_title=verdicts.TITLE,
        verdicts=verdicts.verdicts(results),
        glimpse=found[ranked[0]].shortened(_GLIMPSE) if found else None,
        passages=chosen,
        scenario=dict(_flattened(results.scenario)),
    )
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def notebook_table(results: Results) -> str:
    return _render("notebook.html", results)


def _render(template: str, results: Results, **values: Any) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(line=line, prose=_prose, base64=lambda data: base64.b64encode(data).decode())
    return templates.get_template(template).render(
        results=results,
        setting=setting(results),
        tables=all_tables(results, full=True),
        remarks=verdicts.remarks(results),
        **values,
    )


def _prose(text: str) -> str:
    return printable(text.replace("\r", "").replace("\t", " "))


def _flattened(settings: Any, key: str = "") -> list[tuple[str, str]]:
    """Dotted keys, as `--set` takes them."""
    if isinstance(settings, list) and settings and all(isinstance(item, dict) for item in settings):
        return [
            (f"{key}.{place}", json.dumps(item, ensure_ascii=False)) for place, item in enumerate(settings)
        ]
    if not isinstance(settings, dict):
        return [(key, json.dumps(settings, ensure_ascii=False))]
    return [
        pair for name, item in settings.items() for pair in _flattened(item, f"{key}{'.' * bool(key)}{name}")
    ]
