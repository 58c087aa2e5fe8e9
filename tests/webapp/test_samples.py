from segformer.corpus.splitting import split_essay
from segformer.model.describing.figures.captions import caption
from segformer.model.methods.registry import segformer_for
from segformer.model.segmenting.options import Options
from segformer.webapp.samples import samples


def test_in_the_first_sample_a_later_step_finds_a_boundary_that_the_first_pass_missed():
    sample = samples()[0]
    essay = split_essay(sample.text, id="sample", language=sample.language)
    trace = segformer_for(sample.language).trace(essay, Options())
    first = trace.passes[0]
    missed = [
        (step, boundary)
        for step, each in enumerate(trace.passes)
        for boundary in each.added
        if first.probabilities[boundary - 1] <= first.threshold
    ]
    assert missed
    step, boundary = missed[0]
    assert boundary in essay.paragraph_starts
    assert f"the gap before sentence {boundary + 1} rises from" in caption(trace, step)
    assert "passes the threshold" in caption(trace, step)
