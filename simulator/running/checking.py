"""Running the conformance checks in workers, so that a plug-in that hangs or crashes is only reported."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from unerase.plugins import Plugin, Registry
from unerase.plugins.conformance import checks_for, example_options
from unerase.plugins.registry import KINDS, UnknownPlugin
from unerase.simulator.running.pools import pack
from unerase.simulator.running.sandbox import Sandbox
from unerase.simulator.running.watch import PluginFault, Watch
from unerase.text.errors import InputError, suggest

TIMEOUT_S = 30.0
_ELSEWHERE = "same in another process"


class Finding(NamedTuple):
    plugin: str
    check: str
    problem: str = ""
    """Empty if the check passed."""

    def __str__(self) -> str:
        return f"{self.plugin}: {self.check}: {self.problem or 'ok'}"


def check(
    plugin: Plugin | type[Plugin] | str,
    options: Mapping[str, Any] | None = None,
    *,
    plugins: Iterable[Path | str] = (),
    timeout_s: float = TIMEOUT_S,
) -> list[Finding]:
    """Hold a decoder, channel or code to its contract; raise AssertionError, with the reasons, if it fails.

    Give an object, a class or a name. `plugins` are Python files in which to look for the name.
    """
    __tracebackhide__ = True
    registry = Registry.discover(plugins)
    findings = list(examine(candidates(plugin, options or {}, registry), timeout_s))
    if failed := [str(finding) for finding in findings if finding.problem]:
        raise AssertionError("\n".join(failed))
    return findings


def candidates(
    plugin: Plugin | type[Plugin] | str, options: Mapping[str, Any], registry: Registry
) -> list[Plugin]:
    """What to check. A name may belong to several kinds, as `none` does."""
    if isinstance(plugin, Plugin):
        if options:
            raise InputError(f"this {plugin.name!r} object has its options already. Give its class instead.")
        return [plugin]
    found = registry.named(plugin) if isinstance(plugin, str) else [plugin]
    if not found:
        names = {entry.plugin.name for kind in KINDS for entry in registry.of_kind(kind)}
        message = f"there is no decoder, channel or code named {plugin!r}. {suggest(str(plugin), names)}"
        raise UnknownPlugin("\n".join([message, *map(str, registry.problems)]))
    return [_example(one, options, registry) for one in found]


def examine(
    plugins: list[Plugin], timeout_s: float = TIMEOUT_S, on_compile: Callable[[], None] = lambda: None
) -> Iterator[Finding]:
    """Every check of each plug-in. After a hang, the plug-in's other checks are left out."""
    if not 0 < timeout_s <= 1e6:
        raise InputError(f"the timeout must be over 0 and at most a million seconds, not {timeout_s}.")
    packed = pack(_Examination(plugins))
    here, elsewhere = (Sandbox(packed, timeout_s, on_compile) for _ in range(2))
    with closing(here), closing(elsewhere):
        for place, plugin in enumerate(plugins):
            who, seen = _role(plugin), {}
            for name in checks_for(plugin):
                try:
                    seen[name] = here.run((place, name))
                    yield Finding(who, name)
                except PluginFault as fault:
                    yield Finding(who, name, fault.problem)
                    if here.has_hung(fault.culprit):
                        break
            if len(seen) == len(checks_for(plugin)):
                yield Finding(who, _ELSEWHERE, _difference(elsewhere, place, seen))


class _Examination(NamedTuple):
    plugins: list[Plugin]

    def work(self, task: tuple[int, str], watch: Watch) -> bytes | None:
        place, name = task
        plugin = self.plugins[place]
        try:
            with watch.blaming(_role(plugin)):
                seen = checks_for(plugin)[name](plugin)
        except InputError as error:
            raise PluginFault(_role(plugin), str(error)) from None
        return seen and hashlib.sha256(seen).digest()


def _difference(sandbox: Sandbox, place: int, seen: dict[str, bytes | None]) -> str:
    """In another order too, which shows up state that is carried from sector to sector."""
    try:
        same = all(sandbox.run((place, name)) == seen[name] for name in reversed(seen) if seen[name])
    except PluginFault as fault:
        return fault.problem
    return "" if same else "its answers differ. Look for state, unseeded randomness, or a loop over a set"


def _example(plugin: type[Plugin], options: Mapping[str, Any], registry: Registry) -> Plugin:
    if not (isinstance(plugin, type) and issubclass(plugin, Plugin)):
        raise InputError(
            f"{plugin!r} is not a plug-in. Give a subclass of Decoder, Channel or Code, or a name."
        )
    complaints = []
    for example in example_options(plugin):
        try:
            return registry.build_or_explain(plugin, example | dict(options))
        except InputError as error:
            complaints.append(str(error))
    raise InputError(f"{complaints[0]} Give the options to check it with, as in --set KEY=VALUE.")


def _role(plugin: Plugin) -> str:
    return f"{plugin.kind} {plugin.name!r}"
