"""Measures how good the segmentations are. docs/experiments.md and the model cards have the results."""

from benchmarks.experiments import finetuning, model_scores
from benchmarks.harness.commands import run_command_line

run_command_line(
    __doc__,
    model_scores.scores,
    model_scores.short_essays,
    model_scores.outlines,
    finetuning.finetuning,
    finetuning.learning_curve,
)
