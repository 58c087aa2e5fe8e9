"""A text splitter for LangChain. It needs `pip install langchain-text-splitters`."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter

from segformer.integrations.chunking import CHUNK_SIZE, checked_options, metadata_of
from segformer.interface.segmenting import chunks_of_texts


class SegFormerTextSplitter(TextSplitter):
    """Cuts texts where their topics change, into chunks of at most `chunk_size`, as `length_function` measures it.

    The other options are those of `segformer.segment`, such as `min_size`, or `model` for a fine-tuned model's folder.
    A chunk's metadata is its document's, with `start_index`, `end_index`, and any `headings` and `label`.
    """

    def __init__(
        self,
        chunk_size: int = CHUNK_SIZE,
        chunk_overlap: int = 0,
        length_function: Callable[[str], int] = len,
        add_start_index: bool = True,
        **options: Any,
    ) -> None:
        self._options = checked_options({"max_size": chunk_size, "length": length_function, **options}, chunk_overlap)
        super().__init__(chunk_size, chunk_overlap, length_function, add_start_index=add_start_index)

    def split_text(self, text: str) -> list[str]:
        return [chunk.text for chunk in chunks_of_texts([text], self._options)[0]]

    def create_documents(self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None) -> list[Document]:
        """All the texts share the encoder's batches."""
        documents = []
        for chunks, given in zip(chunks_of_texts(texts, self._options), metadatas or [{}] * len(texts), strict=True):
            for chunk in chunks:
                metadata = metadata_of(chunk) | deepcopy(given)
                if self._add_start_index:
                    metadata |= {"start_index": chunk.start_char, "end_index": chunk.end_char}
                documents.append(Document(page_content=chunk.text, metadata=metadata))
        return documents
