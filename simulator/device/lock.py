"""Waiting one's turn."""

from collections import deque

import simpy


class Lock:
    """First come, first served, like `simpy.Resource`, but a place that is free costs no events.

    That halves the cost of a simulated read. Use it as: `if turn := lock.take(): yield turn`.
    """

    __slots__ = ("_env", "_free", "_waiting")

    def __init__(self, env: simpy.Environment, places: int = 1) -> None:
        self._env, self._free = env, places
        self._waiting: deque[simpy.Event] = deque()

    def take(self) -> simpy.Event | None:
        """None if the caller has a place at once; otherwise the event of its getting one."""
        if self._free:
            self._free -= 1
            return None
        self._waiting.append(turn := simpy.Event(self._env))
        return turn

    def release(self) -> None:
        if self._waiting:
            self._waiting.popleft().succeed()
        else:
            self._free += 1
