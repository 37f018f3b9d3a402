"""The models and their inputs."""

import argparse
import functools
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
import torch

from examples import llama, resnet

CHECKPOINTS = {
    "bert": "google-bert/bert-base-uncased",
    "resnet": resnet.MODEL,
    "llama": llama.MODEL,
}
TITLES = {"bert": "BERT-base", "resnet": "ResNet-50", "llama": "SmolLM2-135M"}
#: Batch by tokens; batch by side; and the prompt's tokens plus those that are decoded.
CASES = {"bert": ("1x128", "8x128", "1x512"), "resnet": ("1x224",), "llama": ("32+32",)}
_DENSE = ("bfloat16", "float32")
DTYPES = {"bert": _DENSE, "resnet": _DENSE, "llama": ("bfloat16", "bfloat8_b")}
PROMPT = (
    "Sunlight holds every colour, and the air scatters its short waves far more than its long "
    "ones. So on a clear day, when you look up and away from the sun, the sky above you is"
)
_SMOLLM2 = {
    "vocab_size": 49152,
    "hidden_size": 576,
    "intermediate_size": 1536,
    "num_hidden_layers": 30,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "tie_word_embeddings": True,
}


def load(name: str, random_weights: bool) -> Any:
    """Return a transformers model in float32."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    kind, sizes, options = {
        "bert": (transformers.BertModel, {}, {"add_pooling_layer": False}),
        "resnet": (transformers.ResNetForImageClassification, {"num_labels": 1000}, {}),
        "llama": (transformers.LlamaForCausalLM, _SMOLLM2, {}),
    }[name]
    torch.manual_seed(0)
    if random_weights:
        model = kind(kind.config_class(**sizes), **options)
    else:
        model = kind.from_pretrained(CHECKPOINTS[name], dtype=torch.float32, **options)
    return model.eval().requires_grad_(False)


_loaded = functools.lru_cache(maxsize=1)(load)


def tokenizer() -> Any:
    import transformers

    return transformers.AutoTokenizer.from_pretrained(CHECKPOINTS["llama"])


class Forward(torch.nn.Module):
    """A transformers model as a function from tensors to its first output."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.model(*inputs)[0]


@dataclass(frozen=True)
class Workload:
    name: str
    case: str
    dtype: str
    random_weights: bool = False

    def __str__(self) -> str:
        return f"{TITLES[self.name]} {self.case} {self.dtype}"

    @property
    def model(self) -> Any:
        return _loaded(self.name, self.random_weights)

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(int, self.case.replace("+", "x").split("x")))

    def inputs(self) -> tuple[torch.Tensor, ...]:
        seeded = torch.Generator().manual_seed(0)
        if self.name == "resnet":
            batch, side = self.sizes
            return (torch.randn(batch, 3, side, side, generator=seeded),)
        if self.name == "bert":
            ids = torch.randint(2000, 20_000, self.sizes, generator=seeded)
            return ids, torch.ones_like(ids)
        if self.random_weights:
            return (torch.randint(20_000, (1, self.sizes[0]), generator=seeded),)
        return (torch.tensor([tokenizer().encode(PROMPT)[: self.sizes[0]]]),)

    def exported(self, suffix: str, write: Callable[[Path], object]) -> Path:
        """Return a file of this model in the user's cache, and write it first if it is missing."""
        source = "random" if self.random_weights else "pretrained"
        folder = platformdirs.user_cache_path("ttnn_ops") / "benchmarks"
        path = folder / f"{self.name}-{source}-{suffix}"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder) as staging:
                write(staged := Path(staging, path.name))
                staged.replace(path)
        return path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that `selected` reads."""
    parser.add_argument("--model", action="append", choices=CHECKPOINTS)
    parser.add_argument(
        "--case", action="append", choices=[c for each in CASES.values() for c in each]
    )
    parser.add_argument("--dtype", action="append", choices=[*_DENSE, "bfloat8_b"])


def selected(options: argparse.Namespace) -> list[Workload]:
    workloads = [
        Workload(name, case, dtype, options.random_weights)
        for name in options.model or CHECKPOINTS
        for case in CASES[name]
        for dtype in DTYPES[name]
        if case in (options.case or [case]) and dtype in (options.dtype or [dtype])
    ]
    if not workloads:
        raise SystemExit("no model matches the selection")
    return workloads
