"""What a run of a method that is paid by the token is expected to take."""

from dataclasses import astuple, dataclass
from typing import Self

from segformer.corpus.counting import counted


@dataclass(frozen=True)
class Cost:
    requests: int
    tokens_in: int
    tokens_out: int
    kept_answers: int
    """How many answers from earlier runs it will reuse."""

    def times(self, factor: float) -> Self:
        return type(self)(*(round(factor * each) for each in astuple(self)))

    def __str__(self) -> str:
        if not self.requests:
            return "This takes no tokens, since nothing new has to be asked."
        kept = f" It also uses {counted(self.kept_answers, 'kept answer')}, at no cost." if self.kept_answers else ""
        return (
            f"This takes about {_to_two_digits(self.tokens_in):,} tokens in and {_to_two_digits(self.tokens_out):,} "
            f"out, in {counted(self.requests, 'request')}.{kept}"
        )


def _to_two_digits(number: int) -> int:
    return round(number, 2 - len(str(number)))
