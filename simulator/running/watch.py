"""How work in a worker says that it is alive, and which plug-in it is in."""

from collections.abc import Iterator
from contextlib import contextmanager

from unerase.plugins.base import describe_fault
from unerase.text.errors import InputError


class PluginFault(Exception):
    """A plug-in raised, hung, killed its process or broke its contract."""

    def __init__(self, culprit: str, problem: str) -> None:
        super().__init__(culprit, problem)
        self.culprit, self.problem = culprit, problem

    def __str__(self) -> str:
        return f"{self.culprit} failed: {self.problem}"


class Watch:
    """This one tells nobody; a worker's tells its parent."""

    loads = 0
    """Rises whenever machine code is compiled or loaded, which is not decoding time."""

    def pulse(self, who: str) -> None:
        """Call this at least once a sector. A hang or a crash is blamed on the latest `who`."""

    @contextmanager
    def blaming(self, who: str) -> Iterator[None]:
        self.pulse(who)
        try:
            yield
        except PluginFault:
            raise
        except (Exception, SystemExit) as error:
            # Text that does not suit the code ends the run. One decoder's complaint must not.
            if isinstance(error, InputError) and not who.startswith("decoder "):
                raise
            raise PluginFault(who, describe_fault(error)) from error
