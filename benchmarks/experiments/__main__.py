"""Measures how good the segmentations are. docs/experiments.md and the model cards have the results."""

from benchmarks.experiments import ablations, advertisements, finetuning, labels, methods, model_scores, splitting
from benchmarks.harness.commands import command_line, run

app = command_line(
    __doc__,
    *(model_scores.scores, model_scores.outlines),
    *(finetuning.finetuning, finetuning.learning_curve, finetuning.teacher),
    *(labels.labels, labels.label_keys),
    *(methods.methods, methods.texts_and_topics, ablations.ablations, advertisements.advertisements),
    splitting.splitting,
)

if __name__ == "__main__":
    run(app)
