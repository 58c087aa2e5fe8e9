from pathlib import Path

from segformer.corpus.splitting import split_essay

ESSAYS = Path(__file__).parent
FIVE = sorted(ESSAYS.glob("five-*"))


def essay_in(*files):
    return split_essay("\n\n".join(file.read_text(encoding="utf-8") for file in files), id="x", language="en")
