from segformer.cli.segment_view import print_segments
from segformer.model.segmenting.best_gaps import best_gaps
from tests.annotations.examples import essay, proposal


def test_gaps_are_ranked_without_boundaries_unknown_ones_and_those_under_a_heading():
    probabilities = (0.1, 0.9, 0.8, 0.0, None, 0.7, 0.3)
    assert best_gaps(essay(headings=[2]), proposal(2, 6, probabilities=probabilities)) == [7, 1, 4]
    assert best_gaps(essay(), proposal(2)) == []


def test_the_command_says_when_there_is_no_boundary_and_names_the_best_gap(capsys):
    print_segments(essay(sentences=3), proposal(sentences=3, probabilities=(0.02, 0.11)))
    assert (
        "No boundary was found. The best gap is after sentence 2 (11%), before “Sentence 2" in capsys.readouterr().out
    )
    print_segments(essay(sentences=1), proposal(sentences=1, probabilities=()))
    assert capsys.readouterr().out.rstrip().endswith("No boundary was found.")
    print_segments(essay(), proposal(3))
    assert "No boundary" not in capsys.readouterr().out
