"""The state of a run: everything needed to resume it, and the best weights so far."""

import pickle
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from segformer.corpus.errors import UserError
from segformer.model.training.validation import Validation


class State:
    """Starts from `file` when that exists."""

    def __init__(self, learner: nn.Module, optimizer: torch.optim.Optimizer, file: Path | None) -> None:
        self._learner = learner
        self._optimizer = optimizer
        self._file = file
        self._best_weights: dict[str, Tensor] = {}
        self.step = 0
        self.history: list[dict[str, Any]] = []
        """For each validation: the step, the loss and the fields of the `Validation`."""
        if file and file.exists():
            self._resume(file)

    @property
    def best_step(self) -> int:
        return self._best()["step"]

    @property
    def best(self) -> Validation:
        return Validation(**{name: value for name, value in self._best().items() if name not in ("step", "loss")})

    def validated(self, validation: Validation, loss: float | None, *, writes: bool) -> None:
        self.history.append({"step": self.step, "loss": loss, **asdict(validation)})
        if self.best_step == self.step:
            self._best_weights = self._weights()
        if self._file and writes:
            saved = {
                "history": self.history,
                "weights": self._weights(),
                "best_weights": self._best_weights,
                "optimizer": self._optimizer.state_dict(),
            }
            unfinished = self._file.with_suffix(".part")
            torch.save(saved, unfinished)
            unfinished.replace(self._file)

    def restore_best(self) -> None:
        self._learner.load_state_dict(self._best_weights, strict=False)

    def _best(self) -> dict[str, Any]:
        return min(self.history, key=lambda row: row["pk"])

    def _weights(self) -> dict[str, Tensor]:
        parameters = self._learner.named_parameters()
        return {name: each.detach().to("cpu", copy=True) for name, each in parameters if each.requires_grad}

    def _resume(self, file: Path) -> None:
        try:
            saved = torch.load(file, map_location="cpu", weights_only=True)
            self._learner.load_state_dict(saved["weights"], strict=False)
            self._optimizer.load_state_dict(saved["optimizer"])
            self.history, self._best_weights = saved["history"], saved["best_weights"]
        except (RuntimeError, ValueError, KeyError, EOFError, pickle.UnpicklingError) as error:
            raise UserError(f"{file} is damaged, so the run cannot be resumed: delete it to start again.") from error
        self.step = self.history[-1]["step"]
