"""Methods for tests. A server gets one through SEGFORMER_METHODS, as `tests.methods:every_third`."""

from segformer.model.methods.protocol import Method
from segformer.model.methods.registry import BUILT_IN


def register(monkeypatch, name, segmenter):
    method = Method(name=name, title=name, description="", factory=lambda *_, **__: segmenter)
    monkeypatch.setitem(BUILT_IN, name, method)


def every_third(sentences, paragraph_starts):
    """Cuts after every three sentences."""
    return range(0, len(sentences), 3)


def fails_on_lava(sentences, paragraph_starts):
    print("Looking for lava")
    if any("Lava" in sentence for sentence in sentences):
        raise ValueError("too hot")
    return [1]


def outline(sentences, paragraph_starts):
    return [{"start": 2, "level": 2}, {"start": 5, "label": "End", "title": "Last"}]


def far_away(sentences, paragraph_starts):
    return [1]


far_away.title, far_away.remote = "Far away", "the lab's server"
