"""The methods paragraph of a paper. Each sentence is written only if the project's data bear it out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Literal

from segformer.corpus.counting import counted, some_named
from segformer.corpus.findings.reliability import Reliability
from segformer.corpus.measures.agreement import Agreement
from segformer.corpus.measures.bootstrap import FEWEST_ESSAYS, RESAMPLES, Estimate, if_reliable
from segformer.corpus.values.annotation import CLASSIFIER, DESCRIPTIONS
from segformer.corpus.values.language import language_name
from segformer.corpus.values.placed import PlacedSegment
from segformer.corpus.values.proposal import EXTERNAL, IMPORTED, PARAGRAPHS
from segformer.corpus.values.record import Maker

Way = Literal["assisted", "blind", "unassisted", "seen", "copy", "imported"]
_WAYS: dict[Way, str] = {
    "assisted": "made with proposed boundaries in view",
    "blind": "assigned blind, so that the annotator saw no proposal",
    "unassisted": "made without proposed boundaries, though not assigned blind",
    "seen": "made without proposed boundaries in the editor, but after seeing a method’s elsewhere",
    "copy": "begun as a copy of somebody else’s work",
    "imported": "imported from files that do not record the procedure",
}
_REFERENCES = {
    "Bai et al., 2023": "Bai, H., Wang, P., Zhang, R., & Su, Z. (2023). SegFormer: A topic segmentation model with "
    "controllable range of attention. Proceedings of the AAAI Conference on Artificial Intelligence, 37, 12545–12552. "
    "https://doi.org/10.1609/aaai.v37i11.26477",
    "Choi, 2000": "Choi, F. Y. Y. (2000). Advances in domain independent linear text segmentation. Proceedings of the "
    "1st Meeting of the North American Chapter of the Association for Computational Linguistics, 26–33.",
    "Fournier, 2013": "Fournier, C. (2013). Evaluating text segmentation using boundary edit distance. Proceedings of "
    "the 51st Annual Meeting of the Association for Computational Linguistics, 1702–1712.",
    "Hearst, 1997": "Hearst, M. A. (1997). TextTiling: Segmenting text into multi-paragraph subtopic passages. "
    "Computational Linguistics, 23(1), 33–64.",
    "Krippendorff, 2004": "Krippendorff, K. (2004). Content analysis: An introduction to its methodology (2nd ed.). "
    "Sage.",
    "Labadié & Prince, 2008": "Labadié, A., & Prince, V. (2008). Finding text boundaries and finding topic boundaries: "
    "Two different tasks? Advances in Natural Language Processing (GoTAL 2008), 260–271.",
}
_METHODS = {
    "segformer": "SegFormer (Bai et al., 2023)",
    "transeg": "Transeg (Labadié & Prince, 2008) on sentence embeddings",
    "transeg-angular": "an angular variant of Transeg (Labadié & Prince, 2008)",
    "c99": "C99 (Choi, 2000)",
    "c99-lsa": "C99 (Choi, 2000) with latent semantic analysis",
    "texttiling": "TextTiling (Hearst, 1997)",
    "llm": "a large language model",
    PARAGRAPHS: "the essays’ paragraph breaks",
    IMPORTED: "imported files",
    EXTERNAL: "another tool",
}
_LABEL_PROPOSERS = {
    CLASSIFIER: "a classifier trained on the essays finished so far",
    DESCRIPTIONS: "a comparison with the labels’ descriptions",
}


@dataclass(frozen=True, order=True)
class Proposer:
    method: str
    model: str = ""
    model_hash: str = ""


@dataclass(frozen=True, kw_only=True)
class Work:
    """How one finished annotation came about."""

    id: int
    essay_id: int
    person_id: int
    way: Way
    proposers: frozenset[Proposer] = frozenset()
    proposed_labels: Sequence[tuple[str, bool]] = ()
    """Who proposed each label that the annotator decided on, and whether they kept it."""


@dataclass(frozen=True, kw_only=True)
class Text:
    """An essay, with the segmentation that the findings count."""

    language: str
    length: int
    maker: Maker
    work_id: int | None
    segments: Sequence[PlacedSegment]


@dataclass(frozen=True)
class Methods:
    paragraph: str
    references: Sequence[str]


def methods(
    texts: Sequence[Text], work: Sequence[Work], boundaries: Agreement | None, labels: Mapping[int, Reliability]
) -> Methods:
    """`work` and both agreements must be of these texts, of which there must be one at least.

    `work` is in the order in which it was finished, and `labels` is by level.
    """
    is_nested = any(segment.level > 1 for text in texts for segment in text.segments)
    paragraph = " ".join(
        (
            *_corpus(texts, is_nested),
            *_procedure(work),
            _sources(texts, work),
            *_agreement(boundaries, labels, work, is_nested),
            f"These figures were computed with SegFormer Studio {version('segformer-studio')}.",
        )
    )
    return Methods(paragraph, [reference for cited, reference in _REFERENCES.items() if cited in paragraph])


def _corpus(texts: Sequence[Text], is_nested: bool) -> Iterator[str]:
    languages = Counter(language_name(text.language) for text in texts)
    written = _joined(
        f"{count:,} in {name}" if len(languages) > 1 else f"in {name}" for name, count in languages.items()
    )
    segments = [segment for text in texts for segment in text.segments]
    levels = sorted(Counter(segment.level for segment in segments).items())
    divided = _joined(counted(count, "segment") + f" of level {level}" * is_nested for level, count in levels)
    sentences = counted(sum(text.length for text in texts), "sentence")
    essays = counted(len(texts), "essay") + (f" ({written})" if len(languages) > 1 else f" {written}")
    yield f"The corpus consists of {essays}, with {sentences} that were divided into {divided}."
    if used := Counter(segment.label for segment in segments if segment.label):
        some = "Every segment" if used.total() == len(segments) else f"Of these segments, {used.total():,}"
        names = some_named([label for label, _ in used.most_common()], most=16)
        yield f"{some} received {f'one of {len(used):,} labels' if len(used) > 1 else 'the label'} ({names})."


def _procedure(work: Sequence[Work]) -> Iterator[str]:
    if not work:
        return
    people, per_essay = len({each.person_id for each in work}), Counter(each.essay_id for each in work)
    if people == 1:
        yield f"One person annotated {counted(len(per_essay), 'essay')}."
    else:
        low, high = min(per_essay.values()), max(per_essay.values())
        each = f"{low:,}" if low == high else f"{low:,} to {high:,}"
        made = f"{len(work):,} annotations of {counted(len(per_essay), 'essay')}"
        yield f"In all, {people:,} annotators made {made}, {each} per essay."
    ways = Counter(each.way for each in work)
    if len(ways) == 1:
        yield f"{'Every' if len(work) > 1 else 'The'} annotation was {_WAYS[work[0].way]}."
    else:
        shares = (f"{_share(ways[way], len(work))} {_was(ways[way])} {_WAYS[way]}" for way in _WAYS if ways[way])
        yield f"Of the annotations, {'; '.join(shares)}."
    if proposers := sorted({one for each in work if each.way == "assisted" for one in each.proposers}):
        yield f"The proposed boundaries came from {_joined(_proposers(proposers))}."
    if offers := [offer for each in work for offer in each.proposed_labels]:
        names = (name for name, _ in Counter(name for name, _ in offers).most_common())
        by = _joined(_LABEL_PROPOSERS.get(name) or _METHODS.get(name, f"“{name}”") for name in names)
        kept = sum(was_kept for _, was_kept in offers)
        yield f"Labels were proposed by {by}."
        yield f"Of {counted(len(offers), 'proposed label')}, {_share(kept, len(offers))} {_was(kept)} accepted."


def _proposers(proposers: Sequence[Proposer]) -> Iterator[str]:
    for method in dict.fromkeys(each.method for each in proposers):
        own = [each for each in proposers if each.method == method and each.model]
        models = [f"“{each.model}”" + f" (hash {each.model_hash[:8]})" * bool(each.model_hash) for each in own]
        using = f" with the model{'s' * (len(models) > 1)} {_joined(models)}" if models else ""
        yield _METHODS.get(method, f"the method “{method}”") + using


def _sources(texts: Sequence[Text], work: Sequence[Work]) -> str:
    kinds = Counter(text.maker.kind for text in texts)
    validators = len({text.maker.name for text in texts if text.maker.kind == "gold"})
    latest = set({each.essay_id: each.id for each in work}.values())
    is_latest = len(latest) < len(work) and all(
        each.work_id in latest for each in texts if each.maker.kind == "annotator"
    )
    names = {
        "gold": f"the gold standard, settled by {counted(validators, 'validator')}",
        "annotator": "the most recently finished annotation" if is_latest else "a single annotator’s segmentation",
        "imported": "an imported segmentation whose author is not recorded",
    }
    if len(kinds) == 1:
        return f"For each essay, the analysis uses {names[texts[0].maker.kind]}."
    parts = (f"for {counted(count, 'essay')} {names[kind]}" for kind, count in kinds.most_common())
    return f"The analysis uses {'; '.join(parts)}."


def _agreement(
    boundaries: Agreement | None, labels: Mapping[int, Reliability], work: Sequence[Work], is_nested: bool
) -> Iterator[str]:
    reported: list[Estimate] = []
    if boundaries:
        essays = len(boundaries.essays)
        reported += (if_reliable(each, essays) for each in (boundaries.boundary_similarity, boundaries.fleiss_pi))
        pi = "" if reported[1].value is None else f", and Fleiss’ π, its chance-corrected form, {_stated(reported[1])}"
        yield (
            f"On the {counted(essays, 'essay')} that two or more annotators segmented, boundary similarity "
            f"(Fournier, 2013){' over all levels' * is_nested} was {_stated(reported[0])}{pi}."
        )
    for level, each in labels.items():
        if each.alpha.value is not None:
            reported.append(each.alpha)
            yield (
                f"For the labels{f' of level {level}' * is_nested}, Krippendorff’s α (nominal; Krippendorff, 2004) was "
                f"{_stated(each.alpha)}, over the {counted(each.sentences, 'sentence')} in "
                f"{counted(each.essays, 'essay')} that two or more annotators labelled."
            )
    if not reported:
        yield "Agreement between annotators was not measured."
        return
    assisted = Counter(each.essay_id for each in work if each.way == "assisted" or each.proposed_labels)
    if shared := sum(count > 1 for count in assisted.values()):
        yield f"In {counted(shared, 'essay')} at least two annotators saw proposals, which can raise their agreement."
    if any(each.low is not None for each in reported):
        yield f"Intervals are percentile bootstrap intervals from {RESAMPLES:,} resamples of the essays."
    elif boundaries and len(boundaries.essays) < FEWEST_ESSAYS:
        yield "There were too few essays for confidence intervals."


def _stated(estimate: Estimate) -> str:
    interval = "" if estimate.low is None else f" (95% CI {estimate.low:z.2f} to {estimate.high:z.2f})"
    return f"{estimate.value:z.2f}{interval}"


def _share(part: int, whole: int) -> str:
    return f"{part:,} ({part / whole:.{0 if whole < 200 else 1}%})"


def _was(count: int) -> str:
    return "was" if count == 1 else "were"


def _joined(parts: Iterable[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last
