"""Topic segmentation: `segformer.segment(text).segments`. What `__all__` lists is public, and nothing else is."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from segformer.interface import *  # noqa: F403
else:
    # spaCy imports this package for every pipeline that anybody builds, so the interface loads at its first use.
    def __getattr__(name: str) -> object:
        import segformer.interface as interface

        if name not in ("__all__", *interface.__all__):
            raise AttributeError(f"module 'segformer' has no attribute {name!r}")
        return getattr(interface, name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
