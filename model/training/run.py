"""A whole training run: from segmented essays and a preset to a checkpoint in a folder."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from segformer.corpus.errors import UserError
from segformer.corpus.outputs import check_output, staging_folder
from segformer.model.checkpoints.archive import RECORD, files_of_a_model
from segformer.model.methods.segformer.scale import ODDS, PAPER_ODDS, shifted
from segformer.model.network.config import ModelConfig, threshold_name
from segformer.model.network.segformer import SCALES
from segformer.model.segmenting.progress import Progress
from segformer.model.training import shapes
from segformer.model.training.assembly import new_learner, write_checkpoint
from segformer.model.training.corpora import Corpus, examples_of, shares_of
from segformer.model.training.examples import Example
from segformer.model.training.loop import Report, accelerator_for, fit
from segformer.model.training.plan import Plan
from segformer.model.training.recipe import Recipe
from segformer.model.training.sampler import Sampler
from segformer.model.training.validation import Validation, validate
from segformer.model.training.validation_sets import validation_sets

STATE = "training-state.pt"
STARTED = "training-state.json"
"""The record of an unfinished run, by which --resume checks that the command is the same."""


def train(
    plan: Plan,
    training: Sequence[Corpus],
    validation: Sequence[Corpus],
    output: Path,
    *,
    sources: Mapping[str, Sequence[str]] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
    on_report: Callable[[Report], None] | None = None,
) -> Validation:
    """Writes the best model to `output` and returns its scores. `sources` names the files, for the record."""
    config, recipe = plan.config, plan.recipe
    accelerator = accelerator_for(recipe)
    mix = [
        {"name": corpus.name, "essays": len(corpus.examples), "share": round(100 * share, 1), "scale": corpus.scale}
        for corpus, share in zip(training, shares_of(training), strict=True)
    ]
    record: dict[str, Any] = {
        "preset": plan.preset,
        "started_from": plan.start.hash if plan.start else None,
        "teacher": plan.teacher.hash if plan.teacher else None,
        "data": {
            **(sources or {}),
            "essays": len(examples_of(training)),
            "corpora": mix,
            "hash": _hash_of(examples_of([*training, *validation]), config),
        },
        "recipe": asdict(recipe),
    }
    resumes = _resumes(output, record, resume=resume, overwrite=overwrite)
    accelerator.wait_for_everyone()
    if accelerator.is_main_process:
        output.mkdir(parents=True, exist_ok=True)
        _write_record(record, output / STARTED)
        if not resumes:
            (output / STATE).unlink(missing_ok=True)
    accelerator.wait_for_everyone()

    began = time.monotonic()
    training = [_with_unpunctuated(corpus, recipe) for corpus in training]
    sets = validation_sets(validation, config, recipe)
    shown, held_out = examples_of(training), examples_of(validation)
    if config.reader_layers or (plan.teacher and plan.teacher.config.reader_layers):
        # A reader's vectors depend on neighbouring sentences, so each augmented essay is encoded separately.
        shown = Sampler(training, recipe, config.learns_scales).examples()
        held_out = [example for each in sets for example in each.examples]
    on_cpu = accelerator.device.type == "cpu"
    learner = new_learner(
        config, recipe, shown, plan.start, progress, held_out=held_out, teacher=plan.teacher, disk_cache=on_cpu
    )
    # Auto is the default, so it selects the best step. The named scales are calibrated once, at the end.
    auto = [each for each in sets if each.examples[0].granularity == "auto"]
    named = [each for each in sets if each.examples[0].granularity != "auto"]
    state = fit(learner, training, auto, recipe, on_report, output / STATE)
    best = state.best
    if accelerator.is_main_process:
        if config.learns_scales:
            rest = validate(learner, named, recipe) if named else best
            best = replace(best, thresholds=best.thresholds | rest.thresholds, details=best.details | rest.details)
            config = replace(config, scale_thresholds=_for_every_scale(best.thresholds, recipe), sure=best.sure)
        else:
            other = replace(recipe, decoding="paper" if recipe.decoding == "peak" else "peak")
            thresholds = validate(learner, validation_sets(validation, config, other), other).thresholds
            config = replace(config, thresholds=best.thresholds | thresholds, scale_thresholds={})
        device = torch.cuda.get_device_name() if accelerator.device.type == "cuda" else accelerator.device.type
        record["hardware"] = {"device": device, "processes": accelerator.num_processes}
        record |= {"seconds": round(time.monotonic() - began), "best_step": state.best_step}
        history = [{name: value for name, value in row.items() if name != "details"} for row in state.history]
        with staging_folder(output, overwrite=True, earlier=files_of_a_model(output)) as draft:
            _write_record(record | {"validation": asdict(best), "history": history}, draft / RECORD)
            write_checkpoint(learner, config, draft, plan.start)
        for name in (STATE, STARTED):
            (output / name).unlink()
    accelerator.end_training()
    return best


def _with_unpunctuated(corpus: Corpus, recipe: Recipe) -> Corpus:
    bare = corpus.examples[: round(min(1, recipe.unpunctuated) * len(corpus.examples))]
    return replace(corpus, examples=[*corpus.examples, *map(shapes.unpunctuated, bare)])


def _for_every_scale(chosen: Mapping[str, float], recipe: Recipe) -> dict[str, float]:
    """The peak decoding threshold of every scale.

    One without validation essays is derived from the nearest that has.
    """
    thresholds = {}
    for granularity in SCALES:
        unlearned = shifted(chosen[threshold_name("auto", False)], ODDS.get(granularity, 1))
        without = chosen.get(threshold_name(granularity, False), unlearned)
        for shown in (True, False):
            name = threshold_name(granularity, shown)
            thresholds[name] = shifted(chosen.get(name, without), 1 / PAPER_ODDS if recipe.decoding == "paper" else 1)
    return thresholds


def _resumes(output: Path, record: Mapping[str, Any], *, resume: bool, overwrite: bool) -> bool:
    """Whether `output` holds a run to resume. Raises if the folder must not be written to."""
    if resume and (output / STARTED).exists():
        if json.loads((output / STARTED).read_bytes()) != json.loads(json.dumps(record)):
            raise UserError(f"The run in {output} had other essays or settings: resume it with the same command.")
        return True
    if (output / STARTED).exists() and not overwrite:
        raise UserError(f"{output} holds an unfinished run: add --resume, or choose another folder.")
    check_output(output, overwrite=overwrite)
    if output.is_file():
        raise UserError(f"{output} is a file, but a model needs a folder.")
    return False


def _write_record(record: Mapping[str, Any], file: Path) -> None:
    file.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


def _hash_of(examples: Sequence[Example], config: ModelConfig) -> str:
    digest = hashlib.sha256(repr(config).encode())
    for example in examples:
        digest.update(repr((example.starts, example.sentences)).encode())
    return digest.hexdigest()
