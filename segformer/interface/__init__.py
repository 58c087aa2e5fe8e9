"""The functions and classes that `import segformer` offers."""

from segformer.corpus.errors import UserError
from segformer.corpus.values.record import Record
from segformer.interface.corpora import evaluate, read, write
from segformer.interface.results import Result, Segment, Sentence
from segformer.interface.segmenting import SegmentOptions, segment
from segformer.model.methods.evaluation import Evaluation
from segformer.model.methods.protocol import MethodError

__all__ = [
    "Evaluation",
    "MethodError",
    "Record",
    "Result",
    "Segment",
    "SegmentOptions",
    "Sentence",
    "UserError",
    "evaluate",
    "read",
    "segment",
    "write",
]
