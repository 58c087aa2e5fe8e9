"""A node parser for LlamaIndex. It needs `pip install llama-index-core`."""

import pickle
from collections.abc import Callable, Sequence
from typing import Any

from llama_index.core.node_parser import NodeParser
from llama_index.core.node_parser.node_utils import build_nodes_from_splits
from llama_index.core.schema import BaseNode, Document, MetadataMode
from pydantic import Field, field_serializer

from segformer.integrations.chunking import CHUNK_SIZE, checked_options, metadata_of
from segformer.interface.segmenting import chunks_of_texts


class SegFormerNodeParser(NodeParser):
    """Cuts documents where their topics change, into nodes of at most `chunk_size`, as `length_function` measures it.

    The other options are those of `segformer.segment`, such as `min_size`, or `model` for a fine-tuned model's folder.
    A node has its document's metadata with any `headings` and `label`, and `start_char_idx` and `end_char_idx`.
    """

    options: dict[str, Any] = Field(default_factory=dict)

    def __init__(
        self,
        chunk_size: int = CHUNK_SIZE,
        chunk_overlap: int = 0,
        length_function: Callable[[str], int] | None = None,
        **options: Any,
    ) -> None:
        fields = {name: options.pop(name) for name in type(self).model_fields if name in options}
        if isinstance(fields.get("id_func"), dict):  # `to_dict` keeps only the function's name.
            del fields["id_func"]
        chosen = {"max_size": chunk_size, "length": length_function, **fields.pop("options", {}), **options}
        super().__init__(options=checked_options(chosen, chunk_overlap), **fields)

    @classmethod
    def class_name(cls) -> str:
        return "SegFormerNodeParser"

    @field_serializer("options")
    def _plain_options(self, options: dict[str, Any]) -> dict[str, Any]:
        """An ingestion pipeline keys its cache on this."""
        plain = str | int | float | None
        return {name: value if isinstance(value, plain) else str(value) for name, value in options.items()}

    def __getstate__(self) -> dict[str, Any]:
        # Fails where LlamaIndex would drop options that cannot be pickled, and the size limit with them.
        pickle.dumps(self.options)
        return super().__getstate__()

    def _parse_nodes(self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any) -> list[BaseNode]:
        texts = [node.get_content(MetadataMode.NONE) for node in nodes]
        parsed = []
        for node, chunks in zip(nodes, chunks_of_texts(texts, self.options), strict=True):  # type: ignore[arg-type]
            parts = build_nodes_from_splits([chunk.text for chunk in chunks], node, id_func=self.id_func)
            for part, chunk in zip(parts, chunks, strict=True):
                part.start_char_idx, part.end_char_idx = chunk.start_char, chunk.end_char
                part.metadata = metadata_of(chunk) | node.metadata if self.include_metadata else {}
            parsed += parts
        return parsed

    def _postprocess_parsed_nodes(self, nodes: list[BaseNode], parent_doc_map: dict[str, Document]) -> list[BaseNode]:
        """LlamaIndex finds offsets by searching for the text, which goes wrong where a text repeats itself."""
        offsets = [(node.start_char_idx, node.end_char_idx) for node in nodes]
        nodes = super()._postprocess_parsed_nodes(nodes, parent_doc_map)
        for node, (start, end) in zip(nodes, offsets, strict=True):
            node.start_char_idx, node.end_char_idx = start, end
        return nodes
