"""The method auto, as Labadié and Prince suggest: classify the kind of text, then choose a segmenter for it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.model.methods.protocol import Segmenter
from segformer.model.methods.segformer.scale import odds_factor, shifted
from segformer.model.methods.unsupervised.calibration import Calibration, Choice
from segformer.model.methods.unsupervised.kinds import kind_of
from segformer.model.methods.unsupervised.segmenter import UnsupervisedSegmenter
from segformer.model.methods.unsupervised.words import stems_of
from segformer.model.segmenting.body import Body
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress


@dataclass(frozen=True)
class AutoSegmenter:
    """A proposal's settings hold the `kind` of text and the method that was `chosen` for it."""

    calibration: Calibration
    segmenter_of: Callable[[str], Segmenter]
    """Returns the segmenter for a method's name."""

    def propose(
        self, essays: Iterable[Essay], options: Options, progress: Progress | None = None
    ) -> Iterator[Proposal]:
        for essay in essays:
            kind = kind_of(stems_of(Body(essay).sentences, essay.language), self.calibration.kind_weights)
            choice = self.calibration.choices[kind]
            proposal = self.follow(choice, essay, options, progress)
            yield replace(
                proposal, method="auto", settings={**proposal.settings, "kind": kind, "chosen": choice.method}
            )

    def follow(self, choice: Choice, essay: Essay, options: Options, progress: Progress | None = None) -> Proposal:
        """Runs the chosen method. A granularity or threshold from the user overrides the calibrated one."""
        segmenter = self.segmenter_of(choice.method)
        if choice.setting and isinstance(segmenter, UnsupervisedSegmenter):
            segmenter = replace(segmenter, settings={**segmenter.settings, "auto": choice.setting})
        if choice.threshold is not None and options.threshold is None and options.granularity == "auto":
            options = replace(options, granularity="medium", threshold=shifted(choice.threshold, odds_factor(options)))
        return next(segmenter.propose([essay], options, progress))
