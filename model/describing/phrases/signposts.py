"""Finds signposts: opening words that signal a turn in the argument, such as "However" or "Finally"."""

import re
from functools import cache

from segformer.corpus.values.essay import Essay

# An entry that ends in a comma is a signpost only before one: "First, ..." but not "First aid ...".
_SIGNPOSTS = {
    "en": """first,|firstly|first of all|first off|to begin with|to begin,|to start with|to start,|in the first place
        |second,|secondly|second of all|third,|thirdly|fourth,|fourthly|fifth,|next,|last,|lastly|last but not least
        |finally|also|furthermore|moreover|additionally|in addition|besides|what is more|what's more|on top of that
        |another|one reason|the first reason|the second reason|the third reason|the last reason|the final reason
        |my first reason|my second reason|my third reason|my last reason|most importantly|more importantly|above all
        |similarly|likewise|meanwhile|turning to|as for|when it comes to|with regard to|moving on|now,
        |however|nevertheless|nonetheless|yet|still,|even so|that said|on the other hand|on the one hand|in contrast
        |by contrast|on the contrary|conversely|alternatively|admittedly|granted,|of course|some people say
        |some people argue|critics argue|opponents argue|therefore|thus|hence|consequently|accordingly|as a result
        |for these reasons|in conclusion|to conclude|in summary|to summarize|to summarise|to sum up|in sum|in short
        |in closing|in the end|all in all|overall|ultimately""",
    "de": """erstens|zweitens|drittens|viertens|zunächst|zuerst|als erstes|als nächstes|zum einen|zum anderen|zuletzt
        |schließlich|schliesslich|außerdem|ausserdem|zudem|ferner|weiterhin|des weiteren|darüber hinaus|überdies
        |hinzu kommt|dazu kommt|ein weiterer|eine weitere|ein weiteres|ebenso|nicht zuletzt|am wichtigsten
        |einerseits|andererseits|auf der anderen seite|allerdings|jedoch|doch|dennoch|trotzdem|dagegen|hingegen
        |im gegensatz dazu|demgegenüber|zwar|deshalb|daher|folglich|somit|aus diesen gründen
        |zusammenfassend|abschließend|abschliessend|zum schluss|insgesamt|alles in allem|letztlich|letztendlich
        |fazit""",
    "fr": """premièrement|deuxièmement|troisièmement|d'abord|tout d'abord|en premier lieu|en second lieu
        |en deuxième lieu|en dernier lieu|pour commencer|dans un premier temps|dans un second temps|ensuite|enfin
        |finalement|de plus|en plus|en outre|par ailleurs|d'ailleurs|de même|d'une part|d'autre part|un autre
        |une autre|quant à|quant au|quant aux|en ce qui concerne|surtout|cependant|toutefois|néanmoins|pourtant
        |en revanche|par contre|au contraire|à l'inverse|d'un côté|d'un autre côté|certes|or,|ainsi,|donc
        |par conséquent|c'est pourquoi|en conclusion|pour conclure|pour finir|pour terminer|en résumé|en somme
        |en définitive|bref""",
    "zh": """首先|其次|再次，|再者|最后|第一，|第二，|第三，|第四，|其一|其二|其三|此外|另外|除此之外|不仅如此|与此同时
        |同时，|同样，|更重要的是|最重要的是|一方面|另一方面|至于|接下来|然而|但是|不过|可是|相反|尽管如此|当然|诚然
        |有人说|有人认为|因此|所以|由此可见|总之|总而言之|综上所述|总的来说|最後|與此同時|不過|總之|綜上所述""",
}


def signposts(essay: Essay) -> dict[int, str]:
    """Maps each sentence that opens with a signpost to its text up to the signpost's end. Skips `essay.asides`."""
    pattern = _pattern(essay.language)
    if pattern is None:
        return {}
    matches = enumerate(map(pattern.match, essay.sentences))
    return {number: match[0] for number, match in matches if match and number not in essay.asides}


def connectives(language: str) -> frozenset[str]:
    """The one-word signposts, which are never part of a key phrase."""
    return frozenset(entry.rstrip(",，") for entry in _entries(language) if " " not in entry)


def _entries(language: str) -> list[str]:
    return [entry.strip() for entry in _SIGNPOSTS.get(language, "").split("|") if entry]


@cache
def _pattern(language: str) -> re.Pattern[str] | None:
    longest_first = "|".join(sorted(_entries(language), key=len, reverse=True))
    choices = re.sub("[,，]", "(?=[,，、:：])", longest_first).replace(" ", r"\s+").replace("'", "['’]")
    word_ends = "" if language == "zh" else r"(?![\w-])"
    return re.compile(rf"\W*(?:{choices}){word_ends}", re.IGNORECASE) if choices else None
