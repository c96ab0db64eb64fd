"""The processes that share a run, their devices, and what to lower when those run out of memory."""

import atexit
import copy
import gc
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta
from importlib import import_module
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.utils import DistributedDataParallelKwargs, InitProcessGroupKwargs
from torch import Tensor, nn

from engine.errors import SortieError
from engine.evaluation.cards import read_card
from engine.models.common.backbone import Trainable
from engine.models.common.tensors import has_bf16, has_vnni
from train.recipes import Recipe
from train.runs.processes import is_one_of_several
from train.workers import usable_cores

# The others wait while the first labels, validates or saves.
_LONGEST_WAIT = timedelta(hours=6)
_MOST_LOADERS = 6

_SMALL_BACKBONES = ("compact", "field-infusing")
_OUT_OF_MEMORY = ("can't allocate memory", "not enough memory", "out of memory", "ALLOC_FAILED")


class Team:
    """Through accelerate. One process is a team of one."""

    def __init__(self, precision: str) -> None:
        has_gpu = torch.cuda.is_available()
        torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each length, and few batches share one
        # A step may have no template to write, and an ablation leaves parts idle.
        handlers = [
            DistributedDataParallelKwargs(find_unused_parameters=True),
            InitProcessGroupKwargs(timeout=_LONGEST_WAIT),
        ]
        if is_one_of_several():
            # Imported once there is a process group, it would hold that for ever, in its default arguments.
            import_module("torch.distributed.nn.functional")
        # The network applies bf16 itself, to its backbone alone.
        self.accelerator = Accelerator(cpu=not has_gpu, mixed_precision="no", kwargs_handlers=handlers)
        self.device: torch.device = self.accelerator.device
        self.size: int = self.accelerator.num_processes
        self.rank: int = self.accelerator.process_index
        is_fast = has_bf16(self.device) if has_gpu or precision == "fastest" else False
        if precision == "bf16" and has_gpu and not is_fast:
            raise SortieError("recipe", "This GPU has no bf16. Set `precision` to fp32.")
        self.bf16 = precision == "bf16" or (precision != "fp32" and is_fast)
        self.int8 = precision == "fastest" and not (has_gpu or self.bf16) and has_vnni()
        # They come by the tokenizer and the tables through forking, which is safe on Linux alone.
        self.loaders = 0
        if has_gpu and sys.platform == "linux":
            cores = usable_cores() // min(self.size, torch.cuda.device_count())
            self.loaders = max(0, min(_MOST_LOADERS, cores - 1))

    def __str__(self) -> str:
        device = torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else "CPU"
        processes = "" if self.size == 1 else f", {self.size} processes"
        return f"{device}, {'bf16' if self.bf16 else 'int8' if self.int8 else 'fp32'}{processes}"

    def prepare(self, backbone: Trainable, checkpointing: bool) -> None:
        backbone.prepare_to_train(self.device, bf16=self.bf16, int8=self.int8, checkpointing=checkpointing)

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def alone(self) -> "Team":
        """The leader without the others, for work that they have left to it."""
        leader = copy.copy(self)
        leader.size = 1
        return leader

    def leader_first(self) -> AbstractContextManager[None]:
        """The others enter the block once the leader has left it."""
        first: AbstractContextManager[None] = self.accelerator.main_process_first()
        return first

    def shared(self, module: nn.Module) -> nn.Module:
        """The module, with its gradients averaged over the team."""
        prepared: nn.Module = module if self.size == 1 else self.accelerator.prepare(module)
        return prepared

    def accumulating(self, module: nn.Module, is_last: bool) -> AbstractContextManager[None]:
        """Gradients cross between processes only with the last part of a batch."""
        return nullcontext() if is_last or self.size == 1 else self.accelerator.no_sync(module)

    def total(self, own: Tensor) -> Tensor:
        summed: Tensor = own if self.size == 1 else self.accelerator.reduce(own.to(self.device), "sum")
        return summed.cpu()

    def follows(self, decision: bool) -> bool:
        """The leader's decision. Every process must ask, and waits for the leader."""
        return bool(self.total(torch.tensor(int(decision and self.leads))))

    def agrees(self, own: int) -> bool:
        return not self.total((self.total(torch.tensor(own)) != own * self.size).long())

    def disband_at_exit(self) -> None:
        """Call it after work that went well. A process that failed must end without waiting for the others."""
        if self.size > 1:
            atexit.register(self._disband)

    def _disband(self) -> None:
        """A thread of the process group that outlives the interpreter aborts the process."""
        self.accelerator.free_memory()
        gc.collect()  # the shared modules hold the group, and with it its threads
        self.accelerator.state.destroy_process_group()


@contextmanager
def explaining_memory(recipe: Recipe, base: Path | None = None) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if not isinstance(error, (MemoryError, torch.OutOfMemoryError)) and not any(
            s in str(error) for s in _OUT_OF_MEMORY
        ):
            raise
        raise SortieError("limit", f"Out of memory. {_memory_advice(recipe, base)}") from error


def _memory_advice(recipe: Recipe, base: Path | None) -> str:
    held = recipe.examples_at_once
    is_new = not recipe.base and "name" in recipe.backbone
    is_pretrained = is_new or (
        base is not None and read_card(str(base)).settings.get("backbone") not in _SMALL_BACKBONES
    )
    remedies = {
        f"lower `micro_batch_size` from {held} to {held // 2}, which leaves the batch as it is": held > 1,
        "set `gradient_checkpointing`": is_pretrained and not recipe.gradient_checkpointing,
        "lower the backbone's `context`": is_new,
        "give the backbone `lora = 8`": is_new and not recipe.backbone.get("lora"),
        f"lower `beta` from {recipe.beta}": recipe.beta > 1 and not recipe.writes_free_text,
        "choose a smaller model or less data": True,
    }
    return f"In a new run, {'; or '.join(remedy for remedy, applies in remedies.items() if applies)}."
