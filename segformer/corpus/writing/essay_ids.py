"""The ids under which essays are exported: no two essays share one, and a file's name can be withheld."""

import hmac
import re
from collections import Counter
from collections.abc import Iterable

from segformer.corpus.values.essay import Essay, FileName

_PREFIX = "essay-"
_DIGITS = 12


def essay_pseudonym(secret: str, id: str, text_hash: str) -> str:
    """A keyed hash with the project's secret, so that nobody can test a guess at the file name against it."""
    return _PREFIX + hmac.digest(secret.encode(), f"{text_hash} {id}".encode(), "sha256").hex()[:_DIGITS]


def strip_duplicate_suffix(exported_id: str) -> str:
    """Strips the `~2` suffix that makes a duplicate id unique."""
    return re.sub(r"~\d+$", "", exported_id)


class EssayIds:
    """Of several essays with one id, the first keeps it and the others get `~2`, `~3` and so on."""

    def __init__(self, secret: str | None = None, essays: Iterable[tuple[str, str]] = ()) -> None:
        """`essays` is the (id, `text_hash`) of all the project's essays, so a partial export keeps the numbers."""
        self._secret = secret
        self._given: dict[tuple[str, str, str], str] = {}
        self._taken: set[str] = set()
        self._uses: Counter[str] = Counter()
        for id, text_hash in essays:
            self._distinct(id, id, text_hash)

    def own(self, essay: Essay) -> str:
        distinct = self._distinct(essay.id, essay.id, essay.text_hash)
        return FileName(distinct) if isinstance(essay.id, FileName) else str(distinct)

    def pseudonym(self, essay: Essay, published: Essay) -> str:
        """Without a project secret, the pseudonym is a hash of the published text, which reveals nothing more."""
        if self._secret is None:
            return self._distinct(_PREFIX + published.unspaced_hash[:_DIGITS], essay.id, essay.text_hash)
        return essay_pseudonym(self._secret, essay.id, essay.text_hash)

    def _distinct(self, wanted: str, id: str, text_hash: str) -> str:
        if (key := (wanted, id, text_hash)) not in self._given:
            name = wanted
            while name in self._taken:
                self._uses[wanted] += 1
                name = f"{wanted}~{self._uses[wanted] + 1}"
            self._taken.add(name)
            self._given[key] = name
        return self._given[key]
