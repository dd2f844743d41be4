"""Putting fragments of text back in reading order when the page map is lost."""

from unerase.simulator.reassembly.order import MOST_FRAGMENTS, Link, reassemble

__all__ = ["MOST_FRAGMENTS", "Link", "reassemble"]
