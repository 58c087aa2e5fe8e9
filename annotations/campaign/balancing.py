"""Choosing who gets which essay, so that the load and the pairs of annotators come out even."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from segformer.corpus.values.annotation import Role


@dataclass
class Staffing:
    """The ids of the people who work on one essay."""

    essay_id: int
    sentence_count: int
    blind: bool = False
    people: dict[Role, set[int]] = field(default_factory=lambda: {"annotator": set(), "validator": set()})
    begun: dict[Role, set[int]] = field(default_factory=lambda: {"annotator": set(), "validator": set()})
    barred: set[int] = field(default_factory=set)
    informed: set[int] = field(default_factory=set)
    """The people who have seen a method's boundaries for the essay."""

    @property
    def is_fresh(self) -> bool:
        """Whether nobody is assigned to the essay yet."""
        return not (self.people["annotator"] or self.people["validator"] or self.blind)

    def free(self, candidates: Iterable[int], role: Role) -> list[int]:
        """The candidates who can take this role: those not on the essay, who have not started it in the other role."""
        barred = self.barred | self.people["annotator"] | self.people["validator"]
        barred |= self.begun["validator" if role == "annotator" else "annotator"]
        return [person for person in candidates if person not in barred]


class Balance:
    """Each person's load in sentences, and how many essays each pair of annotators shares."""

    def __init__(self, essays: Iterable[Staffing]) -> None:
        self.load: Counter[tuple[Role, int]] = Counter()
        self.shared: Counter[frozenset[int]] = Counter()
        for essay in essays:
            for role, people in essay.people.items():
                counted: set[int] = set()
                for person in people:
                    self._count(essay, role, person, counted)
                    counted.add(person)

    def add_one(self, essay: Staffing, role: Role, candidates: Iterable[int]) -> int | None:
        """Adds the best candidate to the essay and returns them, or None if nobody is free.

        Prefers somebody who has started it, then whoever shares the fewest essays with its other annotators, then
        whoever has the least load. A blind essay goes to somebody who has seen its proposals only as a last resort.
        """
        partners = essay.people[role]

        def rank(person: int) -> tuple[bool, bool, int, int, int]:
            shared_essays = sum(self.shared[frozenset((person, partner))] for partner in partners)
            saw_proposal = essay.blind and person in essay.informed
            return saw_proposal, person not in essay.begun[role], shared_essays, self.load[role, person], person

        chosen = min(essay.free(candidates, role), key=rank, default=None)
        if chosen is not None:
            self._count(essay, role, chosen, partners)
            partners.add(chosen)
        return chosen

    def fill(
        self, essay: Staffing, wanted: int, annotators: Collection[int], validators: Collection[int]
    ) -> list[tuple[Role, int]]:
        """Brings the essay up to `wanted` annotators and one validator, as far as there are people."""
        missing = wanted - len(essay.people["annotator"])
        free = essay.free(annotators, "annotator")
        chosen: list[tuple[Role, int | None]] = []
        # The validator comes first: someone with both roles may be the only one who can validate.
        if not essay.people["validator"]:
            spare = [person for person in validators if person not in free or len(free) > missing]
            chosen.append(("validator", self.add_one(essay, "validator", spare)))
        chosen += [("annotator", self.add_one(essay, "annotator", annotators)) for _ in range(missing)]
        return [(role, person) for role, person in chosen if person is not None]

    def _count(self, essay: Staffing, role: Role, person: int, partners: Iterable[int]) -> None:
        self.load[role, person] += essay.sentence_count
        if role == "annotator":
            self.shared.update(frozenset((person, partner)) for partner in partners)
