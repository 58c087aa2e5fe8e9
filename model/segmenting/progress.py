"""The callback by which long tasks report their progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with what is being done ("Reading sentences"), how much of it is done, and how much there is in all."""
