"""The registry's entry for the language model. Importing this is quick: `openai` loads at the first request."""

from collections.abc import Iterable
from functools import partial

from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.model.methods.cost import Cost
from segformer.model.methods.llm.endpoint import LLM, Endpoint, where_text_goes
from segformer.model.methods.llm.kept_answers import KeptAnswers
from segformer.model.methods.llm.prompt import Guidance, prompts_for
from segformer.model.methods.llm.windows import tokens_in
from segformer.model.methods.protocol import Method, Segmenter
from segformer.model.segmenting.body import Body
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

TITLE = "Language model"
ANSWER_TOKENS_PER_SENTENCE = 4


def llm_method(guidance: Guidance | None = None) -> Method:
    guidance = guidance or Guidance()
    return Method(
        name=LLM,
        title=TITLE,
        description="A large language model reads the essay, and names its segments.",
        factory=partial(_segmenter, guidance),
        remote=where_text_goes(),
        options=frozenset({"granularity", "sensitivity", "segments", "paragraphs", "levels"}),
        cost=partial(_cost, guidance),
    )


def _segmenter(
    guidance: Guidance, language: str, model: str | None, progress: Progress | None, *, disk_cache: bool
) -> Segmenter:
    if model:
        raise UserError(f"The method {LLM} uses no SegFormer model.")
    endpoint = Endpoint.from_environment()
    from segformer.model.methods.llm.segmenter import LanguageModelSegmenter

    return LanguageModelSegmenter(endpoint, guidance, disk_cache=disk_cache)


def _cost(guidance: Guidance, essays: Iterable[Essay], options: Options, *, disk_cache: bool) -> Cost:
    kept = KeptAnswers(Endpoint.from_environment(), on_disk=disk_cache)
    requests = sent = sentences = answered = 0
    for essay in essays:
        for window, prompt in prompts_for(Body(essay), options, guidance).items():
            if kept.get(prompt) is None:
                requests += 1
                sent += sum(tokens_in(message["content"]) for message in prompt.messages)
                sentences += len(window)
            else:
                answered += 1
    return Cost(requests, sent, ANSWER_TOKENS_PER_SENTENCE * sentences, answered)
