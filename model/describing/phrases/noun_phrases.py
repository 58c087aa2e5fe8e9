"""Finds a sentence's noun phrases from the function words around them, without a trained parser."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise

from segformer.model.describing.phrases.dictionary import is_english_adjective, is_english_verb, is_listed
from segformer.model.describing.phrases.signposts import connectives
from segformer.model.segmenting.stop_words import stop_words

Phrase = tuple[str, ...]
"""Words as they are written."""

TOKEN = re.compile(r"\b[cdjlmnst]['’](?=\w)|\bqu['’](?=\w)|\w+(?:[-'’]\w+)*|\S", re.IGNORECASE)
MOST_WORDS = 3


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH_DETERMINERS = _words(
    "a an the this these those my your his her its our their each every some any no all both many most more much few "
    "several other another such two three four five six ten one"
)
ENGLISH_OPENERS = ENGLISH_DETERMINERS | _words(
    "single main real new good best great large small long early different important little first last same own whole "
    "of in on at by for from with without about against among between during into over under through like than as "
    'near when while because if although since and or but that , ; : ( “ " — –'
)
ENGLISH_OBJECTS = ENGLISH_DETERMINERS | _words("it them him us me you itself themselves how what up out off down")
ENGLISH_SINGULARS = _words("a an this one each every another")
ENGLISH_CLAUSE_OPENERS = _words(', ; : ( “ " — – and or but that by') | {""}
ENGLISH_AFTER_NOUNS = _words("of is are was were has have had can will may")
ENGLISH_CLOSERS = _words(". , ; : ) ? ! of and or are were have had can will may that who which")
FRENCH_LINKS = _words("de d' du des")
FRENCH_OPENERS = FRENCH_LINKS | _words(
    "le la les l' un une au aux ce cet cette ces son sa ses leur leurs notre nos votre vos mon ma mes chaque plusieurs "
    "quelques en par avec dans sur grand grande grands grandes petit petite petits petites premier première premiers "
    "premières nouveau nouvelle nouveaux nouvelles bon bonne nombreux nombreuses bons bonnes mauvais "
    "mauvaise mauvaises vieux vieille vieilles vrai vraie vrais vraies long longue longs longues beau belle beaux "
    "belles gros grosse prochain prochaine prochains prochaines principal principale principaux principales excellent "
    "excellente meilleur meilleure meilleurs meilleures dernier dernière derniers dernières"
)
FRENCH_PRONOUNS = _words("le la les l' en leur")
FRENCH_SUBJECTS = _words("je j' tu il elle on nous vous ils elles ne n' qui se s' me m'")
FRENCH_ADJECTIVE = re.compile(r"\w{2,}(ique|ale?|aux|el|elle|aire|eux|euse|if|ive|ienne|able|ible|aise?|oise?)s?")
FRENCH_INFINITIVE = re.compile(r"\w+([^i]er|[^o]ir)")
GERMAN_ADJECTIVE = re.compile(r"[a-zäöüß]{3,}(isch|lich|al|bar|iv|är|ell)e")
VAGUE = {
    "en": "thing things way ways lot lots kind kinds example examples fact time times year years day days people "
    "week weeks month months "
    "number case cases end today conclusion reason reasons course place new good best better great large small long "
    "later earlier hundred hundreds thousand thousands million millions dozen half rest addition result finally early "
    "different important little seven total single main real near began begun bought brought built came caught chose "
    "drew drawn fell felt fought found gave given got grew grown held kept knew known led left lost meant met paid ran "
    "rose said saw seen sent shown sold spent stood taken taught thought told took went won wrote written include "
    "includes including makes takes gives needs means gets comes goes says like according instead maybe having "
    "despite unlike plus anyway okay yes right wrong bit everybody somebody anybody forever underneath afterward "
    "afterwards yesterday tomorrow dear opinion paragraph percent going soon inside spite appears seems depends "
    "feels sounds presents remains requires ones contains know broke anymore nowadays away sorry alive contrast "
    # Contractions typed without an apostrophe, which the spelling check accepts once they recur.
    "dont doesnt didnt cant couldnt wont wouldnt shouldnt isnt arent wasnt werent havent thats theres whats theyre "
    "youre ive alot",
    "de": "beispiel teil ende anfang art weise menschen prozent millionen hälfte mal meinung schluss grund gründe "
    "gründen gegenteil gegensatz regel reihe besonderes weiteren",
    "fr": "exemple partie fois an ans année années chose choses façon cas fin début nombre jour jours gens plupart "
    "millions milliers moitié beaucoup conclusion avis contre faire condition revanche lieu",
    "zh": "时候 方面 问题 人们 部分 情况 方式 时间 地方 东西",
}


def noun_phrases(sentence: str, language: str) -> list[Phrase]:
    if language == "zh":
        return list(_chinese(sentence))
    if language == "ja":
        return [(run,) for run in re.findall(r"[一-鿿]{2,6}|[ァ-ヺー]{3,12}", sentence)]
    find = {"en": _english, "de": _german, "fr": _french}.get(language, _any_language)
    return [phrase for phrase in find(TOKEN.findall(sentence), language) if 0 < len(phrase) <= MOST_WORDS]


@cache
def _ignored_words(language: str) -> frozenset[str]:
    own = _words(VAGUE.get(language, "")) | (FRENCH_OPENERS if language == "fr" else set())
    return stop_words(language) | connectives(language) | own


def _plain(token: str) -> str:
    return token.lower().replace("’", "'")


def _is_content(token: str, language: str) -> bool:
    word = _plain(token)
    contraction = word.endswith(("n't", "'re", "'ve", "'ll", "'d", "'m"))
    is_word = 2 < len(word) < 30 and word[0].isalpha() and not contraction
    return is_word and word.removesuffix("'s") not in _ignored_words(language)


def _runs(tokens: list[str], language: str) -> Iterator[tuple[str, list[str], str]]:
    """Each run of content words, between the tokens before and after it."""
    padded, start = ["", *map(_plain, tokens), ""], 0
    for content, group in groupby(tokens, lambda token: _is_content(token, language)):
        run = list(group)
        if content:
            yield padded[start], run, padded[start + len(run) + 1]
        start += len(run)


def _english(tokens: list[str], language: str) -> Iterator[Phrase]:
    for before, run, after in _runs(tokens, language):
        if after in ENGLISH_OBJECTS and run[-1].islower():
            run = run[:-1]  # A word before an object is a verb.
        opened = not before or before in ENGLISH_OPENERS or before[0].isdigit()
        if run and not opened and run[0].islower():
            run = run[1:]  # So is a word after "to", "can" or "they".
        elif run and before in ENGLISH_CLAUSE_OPENERS and _opens_as_verb(run, after):
            run = run[1:]
        phrase: list[str] = []
        for place, word in enumerate(run, 1):
            is_verb = word.endswith("ed") or (place < len(run) and is_english_verb(word))
            if word.endswith("ly") or (phrase and word.islower() and is_verb):
                if _ends_in_s(word) and before not in ENGLISH_SINGULARS and is_english_verb(run[place]):
                    phrase = []  # Either could be the verb: "brown patches spread", "society needs change".
                break
            phrase.append(word)
            if _ends_in_s(word):
                break  # A plural ends its phrase.
        following = after if len(phrase) == len(run) else ""
        if len(phrase) > 1 and _closes_as_verb(phrase, before, following):
            phrase.pop()
        if phrase and _is_english_noun(phrase, before, after):
            yield tuple(phrase)


def _opens_as_verb(run: list[str], after: str) -> bool:
    """As in "Consider farms" and "Removing wolves", but not in "Work is hard"."""
    is_subject = len(run) == 1 and after in ENGLISH_AFTER_NOUNS
    return not is_subject and not _ends_in_s(run[0]) and (_ends_in_ing(run[0]) or is_english_verb(run[0]))


def _closes_as_verb(phrase: list[str], before: str, after: str) -> bool:
    """As in "the Moon pulls", "armies arriving" and "a company wants", but not in "free parking"."""
    *_, previous, last = phrase
    if not last.islower() or after in ENGLISH_AFTER_NOUNS or is_english_adjective(previous):
        return False
    if _ends_in_ing(last):
        return after not in ENGLISH_CLOSERS
    if not _ends_in_s(last):
        return False
    is_singular = before in ENGLISH_SINGULARS or (before == "the" and previous.istitle())
    return is_singular or is_english_verb(last)


def _is_english_noun(phrase: list[str], before: str, after: str) -> bool:
    """Whether the phrase is a noun. A word that is usually a verb needs context: "of trust", "the meeting"."""
    word = phrase[-1]
    if re.search(r"([^e]ed|ful|ous|less|ible|able|ier|[^r]est|['’]s)$", word) or is_english_adjective(word):
        return False
    if len(phrase) > 1 or before in ENGLISH_DETERMINERS or after in ENGLISH_AFTER_NOUNS:
        return True
    after_preposition = before in ENGLISH_OPENERS and before not in ENGLISH_CLAUSE_OPENERS
    return not _ends_in_ing(word) and (after_preposition or not is_english_verb(word))


def _ends_in_ing(word: str) -> bool:
    return re.search(r"[aeiouy]\w*ing$", word.lower()) is not None


def _ends_in_s(word: str) -> bool:
    return word[1:].islower() and re.search(r"[^su'’]s$", word) is not None


def _german(tokens: list[str], language: str) -> Iterator[Phrase]:
    for place, token in enumerate(tokens[1:], 1):
        is_noun = token[0].isupper() and not token.rpartition("-")[2].islower()
        if is_noun and _is_content(token, language) and tokens[place - 1] not in ':„»"':
            before = tokens[place - 1]
            # "Der digitale Wandel" would lose the article that its adjective's ending depends on.
            declined = place > 1 and tokens[place - 2].lower() in ("der", "das", "dieser", "dieses")
            joins = not declined and GERMAN_ADJECTIVE.fullmatch(before.lower() if place > 1 else before)
            yield (before, token) if joins else (token,)


def _french(tokens: list[str], language: str) -> Iterator[Phrase]:
    def is_noun(word: str, before: str) -> bool:
        verb = _plain(before) in ("de", "d'", "en") and (FRENCH_INFINITIVE.fullmatch(word) or word.endswith("ant"))
        opened = _plain(before) in FRENCH_OPENERS or word.istitle()
        return opened and _is_content(word, language) and not verb and not _is_french_verb(word, _plain(before))

    padded = ["", *tokens, "", ""]
    for subject, before, word, second, third in zip(*(padded[shift:] for shift in range(5)), strict=False):
        if not is_noun(word, before) or (before.istitle() and _is_content(before, language)):
            continue
        if _plain(subject) in FRENCH_SUBJECTS and _plain(before) in FRENCH_PRONOUNS:
            continue  # "On les entend".
        if _is_content(second, language) and (FRENCH_ADJECTIVE.fullmatch(second) or second.istitle()):
            yield word, second
        elif _plain(second) in FRENCH_LINKS and is_noun(third, second):
            yield word, second, third
        else:
            yield (word,)


def _is_french_verb(word: str, before: str) -> bool:
    """Recognises a verb by its ending, or an infinitive by its conditional being listed ("prendre", "prendrait")."""
    if re.fullmatch(r"[a-zà-ÿ]{3,}(ez|era|ira|aient)", word):
        return True
    is_infinitive = word.endswith(("er", "ir", "re")) and is_listed(word.removesuffix("e") + "ait", "fr")
    return is_infinitive and before in FRENCH_PRONOUNS | {"de", "d'"} and not is_listed(word + "s", "fr")


def _chinese(sentence: str) -> Iterator[Phrase]:
    import rjieba

    def is_noun(tagged: tuple[str, str]) -> bool:
        word, tag = tagged
        if word in _ignored_words("zh"):
            return False
        return (tag.startswith("n") or tag == "vn") and re.fullmatch(r"\w+[^\W于在了]", word) is not None

    for nouns, group in groupby(rjieba.tag(sentence, hmm=False), is_noun):  # The HMM would invent words.
        if nouns:
            words = [word for word, _ in group]
            yield from zip(words)
            yield from pairwise(words)


def _any_language(tokens: list[str], language: str) -> Iterator[Phrase]:
    return ((token,) for token in tokens if len(token) > 3 and _is_content(token, language))
