"""The training loop. It runs through Accelerate, so a CPU, a GPU and many of either share this code."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs

from segformer.corpus.errors import UserError
from segformer.model.encoding.precision import best_device
from segformer.model.segmenting.grouping import in_groups
from segformer.model.training.corpora import Corpus, examples_of
from segformer.model.training.learner import Learner
from segformer.model.training.recipe import Recipe
from segformer.model.training.sampler import Sample, Sampler, shard
from segformer.model.training.state import State
from segformer.model.training.validation import Validation, validate
from segformer.model.training.validation_sets import ValidationSet

PROCESS_TIMEOUT = timedelta(days=2)
"""The timeout for one process to wait for another, which may be encoding a corpus."""


@dataclass(frozen=True)
class Report:
    """Sent after every step, and for step 0 if the starting model is validated."""

    step: int
    steps: int
    loss: float | None
    validation: Validation | None


def fit(
    learner: Learner,
    training: Sequence[Corpus],
    validation: Sequence[ValidationSet],
    recipe: Recipe,
    on_report: Callable[[Report], None] | None = None,
    state_file: Path | None = None,
) -> State:
    """Trains `learner` in place, and leaves it with the weights that were best on `validation`, or else the last.

    `on_report` may raise to cancel. `state_file` is written at every validation, and a run that finds it resumes.
    """
    if not examples_of(training):
        raise UserError("Training needs at least one essay to learn from.")
    accelerator = accelerator_for(recipe)
    sampler = Sampler(training, recipe, learner.network.config.learns_scales)
    model, optimizer = accelerator.prepare(learner, _optimizer(learner, recipe))
    state = State(learner, optimizer, state_file)
    checks = {round(sampler.steps * (index + 1) / recipe.validations) for index in range(recipe.validations)}

    def report(loss: float | None, validates: bool) -> None:
        result = validate(learner, validation, recipe) if validates and validation else None
        if result:
            state.validated(result, loss, writes=accelerator.is_main_process)
        if on_report:
            on_report(Report(state.step, sampler.steps, loss, result))

    if recipe.keep_start and not state.history:
        report(None, validates=True)
    while state.step < sampler.steps:
        learner.train()
        learner.encoder.train(recipe.encoder_dropout)
        torch.manual_seed(hash((recipe.seed, state.step, accelerator.process_index)))
        for group in optimizer.param_groups:
            group["lr"] = group["full_rate"] * rate_factor(state.step, sampler.steps, recipe)
        loss = _backward(accelerator, model, learner, sampler.samples(state.step), recipe)
        if recipe.clip:
            accelerator.clip_grad_norm_(model.parameters(), recipe.clip)
        optimizer.step()
        optimizer.zero_grad()
        state.step += 1
        report(loss, validates=state.step in checks)
    state.restore_best()
    learner.eval()
    accelerator.wait_for_everyone()
    return state


def accelerator_for(recipe: Recipe) -> Accelerator:
    device = best_device().type
    precision: str = recipe.precision
    if precision == "auto":
        precision = "bf16" if device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False) else "no"
    # cuDNN replans its attention for every new shape, and each batch here has a different one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    handlers = [DistributedDataParallelKwargs(broadcast_buffers=False), InitProcessGroupKwargs(timeout=PROCESS_TIMEOUT)]
    accelerator = Accelerator(cpu=device == "cpu", mixed_precision=precision, kwargs_handlers=handlers)
    if recipe.batch_size < accelerator.num_processes:
        raise UserError(f"A batch of {recipe.batch_size} is too small for {accelerator.num_processes} processes.")
    return accelerator


def rate_factor(step: int, steps: int, recipe: Recipe) -> float:
    warm_steps = round(recipe.warm_up * steps)
    if step < warm_steps:
        return (step + 1) / warm_steps
    return (steps - step) / (steps - warm_steps) if recipe.decay else 1.0


def _optimizer(learner: Learner, recipe: Recipe) -> torch.optim.Optimizer:
    head = dict(learner.network.named_parameters())
    embeddings = [head.pop(name) for name in ("input.scale.weight", "input.cues.weight") if name in head]
    tagger, blend = ([head.pop(name) for name in list(head) if name.startswith(each)] for each in ("tagger.", "blend."))
    rates = (
        (tagger, recipe.tagger_rate or recipe.head_rate),
        (blend, recipe.blend_rate),
        (head.values(), recipe.head_rate),
        (learner.encoder.parameters(), recipe.encoder_rate),
        (embeddings, recipe.granularity_rate),
    )
    groups = [
        {"params": trained, "full_rate": rate}
        for parameters, rate in rates
        if (trained := [parameter for parameter in parameters if parameter.requires_grad])
    ]
    return torch.optim.AdamW(groups, weight_decay=recipe.weight_decay)


def _backward(
    accelerator: Accelerator, model: torch.nn.Module, learner: Learner, essays: list[list[Sample]], recipe: Recipe
) -> float:
    """Takes the gradient of this process's share of the batch, and returns the loss of the whole batch."""
    totals = learner.totals([sample for samples in essays for sample in samples])
    own = shard(essays, accelerator.num_processes)[accelerator.process_index]
    parts = list(in_groups(own, recipe.sentences_at_once))
    loss = torch.zeros((), device=accelerator.device)
    for part in parts:
        with nullcontext() if part is parts[-1] else accelerator.no_sync(model):
            share = model(part, totals, recipe)
            # Gradients are averaged over processes, but the shares must be summed.
            accelerator.backward(share * accelerator.num_processes)
        loss += share.detach()
    total = accelerator.reduce(loss, "sum")
    if not total.isfinite():
        raise UserError("Training diverged (the loss is not a number): lower the rates or the mixed precision.")
    return float(total)
