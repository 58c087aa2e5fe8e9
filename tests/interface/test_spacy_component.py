import spacy
from spacy.tokens import DocBin

import segformer
import segformer.spacy_component
from tests.interface.test_segmenting import TEXT

OPTIONS = {"method": "c99", "max_sentences": 4}


def test_spans_are_the_segments_and_outlive_saving(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("segformer", config={"spans_key": "topics", "options": OPTIONS})
    nlp.to_disk(tmp_path / "pipeline")
    texts = ["", "  🐝 " + TEXT.replace("\n", "\r\n"), " \n", "One sentence."]
    saved = DocBin(docs=spacy.load(tmp_path / "pipeline").pipe(texts, batch_size=3)).to_bytes()
    groups = [(doc, doc.spans["topics"]) for doc in DocBin().from_bytes(saved).get_docs(nlp.vocab)]
    assert [len(spans) for _, spans in groups[::2]] == [0, 0]
    for doc, spans in groups[1::2]:
        segments = segformer.segment(doc.text, language="en", **OPTIONS).segments
        assert [(each.start_char, each.end_char) for each in spans] == [(s.start_char, s.end_char) for s in segments]
        assert list(spans.attrs["probabilities"]) == [each.probability for each in segments]


def test_spans_never_overlap_where_a_token_holds_several_sentences():
    nlp = spacy.blank("xx")
    nlp.add_pipe("segformer", config={"options": {"method": "c99", "max_sentences": 1}})
    doc = nlp("蜜蜂采集花蜜。它们酿造蜂蜜。火山喷发。 岩浆流出地面。")
    assert [token.i for span in doc.spans["segments"] for token in span] == list(range(len(doc)))
