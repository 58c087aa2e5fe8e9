"""Gets a checked answer for one window: a kept one, else a new one, asking again where that can help."""

from dataclasses import dataclass

from segformer.corpus.values.segmentation import Segment
from segformer.model.methods.llm.answer import WrongAnswerError
from segformer.model.methods.llm.client import Client, NoAnswerError, TooLongError
from segformer.model.methods.llm.kept_answers import KeptAnswers
from segformer.model.methods.llm.prompt import Prompt
from segformer.model.methods.llm.windows import halves_of, joined, tokens_in


@dataclass(frozen=True)
class Asker:
    client: Client
    kept: KeptAnswers

    def segments(self, prompt: Prompt) -> list[Segment]:
        if (answer := self.kept.get(prompt)) is not None:
            return prompt.answer_format.read(answer)
        try:
            segments = self._asked(prompt)
        except TooLongError:
            segments = self._asked_for_less(prompt)
        self.kept.put(prompt, prompt.answer_format.write(segments))
        return segments

    def _asked(self, prompt: Prompt) -> list[Segment]:
        """After a wrong answer, the model is told what was wrong and gets a second try."""
        (*earlier, question), expected = prompt.messages, prompt.answer_format
        try:
            return expected.read(self.client.ask([*earlier, question], expected.schema))
        except WrongAnswerError as error:
            hint = f"Your last answer was wrong, because {error}. Answer again, with JSON alone."
        question = {**question, "content": f"{question['content']}\n\n{hint}"}
        try:
            return expected.read(self.client.ask([*earlier, question], expected.schema))
        except WrongAnswerError as error:
            raise NoAnswerError(f"the language model's answer was wrong twice, because {error}") from None

    def _asked_for_less(self, prompt: Prompt) -> list[Segment]:
        """Drops the examples if they are longer than the essay's own sentences, and else halves those."""
        _, *examples, question = (tokens_in(message["content"]) for message in prompt.messages)
        halves = halves_of(range(len(prompt.passage.sentences)))
        if examples and (sum(examples) > question or not halves):
            return self.segments(prompt.with_examples(()))
        if not halves:
            raise NoAnswerError(
                "even with a few sentences, the language model's context is too small or its answer is cut off"
            )
        return joined(halves, [self.segments(prompt.part(half)) for half in halves])
