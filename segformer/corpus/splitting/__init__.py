"""From a text to an essay: a layout pass, spaCy, and rules that repair what spaCy gets wrong."""

from segformer.corpus.splitting.essays import Warn, check_text, report_pictures, split_essay, split_passages
from segformer.corpus.splitting.layout import Passage

__all__ = ["Passage", "Warn", "check_text", "report_pictures", "split_essay", "split_passages"]
