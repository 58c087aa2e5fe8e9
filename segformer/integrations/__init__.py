"""SegFormer as a chunker in other frameworks. Each needs its own library, which is imported at first use."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from segformer.integrations.langchain import SegFormerTextSplitter as SegFormerTextSplitter
    from segformer.integrations.llama_index import SegFormerNodeParser as SegFormerNodeParser
else:

    def __getattr__(name: str) -> object:
        modules = {"SegFormerTextSplitter": "langchain", "SegFormerNodeParser": "llama_index"}
        if name not in modules:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{modules[name]}"), name)
