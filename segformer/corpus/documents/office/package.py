"""What Word, Excel and OpenDocument files share: each is a ZIP archive of XML."""

import io
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import Any

from lxml import etree

from segformer.corpus import limits
from segformer.corpus.source import Source, parsing


class Package:
    """Unpacks parts on demand, and limits their total size."""

    def __init__(self, source: Source) -> None:
        self.file = io.BytesIO(limits.Meter(None, "The file", demo=source.options.demo).gathered(source.chunks()))
        with parsing("office document"):
            self._archive = zipfile.ZipFile(self.file)
        self.names = self._archive.namelist()
        limits.check(len(self.names), limits.FILE_COUNT, "files", "The document")
        self._meter = source.meter("Unpacked, the document")

    def xml(self, name: str) -> Any:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(self._meter.gathered(self._chunks(name)), parser)

    def measure(self, name: str) -> int:
        """Returns the unpacked size of a part, so that it can be checked before a library unpacks it."""
        return sum(len(self._meter.add(chunk)) for chunk in self._chunks(name))

    def _chunks(self, name: str) -> Iterator[bytes]:
        with self._archive.open(name) as part:
            yield from iter(partial(part.read, limits.MB), b"")


def tag_of(element: Any) -> str:
    """The tag without its namespace, which differs between versions of a format. For None it is empty."""
    return str(getattr(element, "tag", "")).rpartition("}")[2]
