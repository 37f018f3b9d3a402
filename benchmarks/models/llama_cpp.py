"""llama.cpp, through its own programs."""

import json
import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy
import torch

from benchmarks.models.contender import Contender, Unavailable
from benchmarks.models.workloads import Workload, tokenizer
from benchmarks.processes import unbound
from benchmarks.timing import SelfTimed

#: Q8_0 has one scale for 32 bytes, and bfloat8_b one exponent for 16.
FORMATS = {"bfloat16": "BF16", "bfloat8_b": "Q8_0"}


def _describe(writer: Any, config: Any) -> None:
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    words = tokenizer()
    merges = json.loads(words.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(words.convert_ids_to_tokens(range(config.vocab_size)))
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_bos_token_id(config.bos_token_id)
    writer.add_eos_token_id(config.eos_token_id)
    writer.add_add_bos_token(False)


def _write(model: Any, format_name: str, path: Path) -> None:
    try:
        import gguf
    except ImportError:
        raise Unavailable("gguf is not installed; it is in the `peers` extra") from None
    writer, kind = gguf.GGUFWriter(path, "llama"), gguf.GGMLQuantizationType[format_name]
    _describe(writer, model.config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, model.config.num_hidden_layers)
    for name, values in model.named_parameters():
        if "q_proj" in name or "k_proj" in name:
            # llama.cpp rotates neighbouring channels, where transformers rotates a head's halves.
            halves = values.unflatten(0, (-1, 2, model.config.head_dim // 2))
            values = halves.transpose(1, 2).flatten(0, 2)
        theirs = names.get_name(name, try_suffixes=(".weight",))
        if values.ndim == 1:
            writer.add_tensor(theirs, values.numpy())
        else:
            writer.add_tensor(theirs, gguf.quantize(values.numpy(), kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@unbound()
def _run(program: str, model: Path, *arguments: object) -> str:
    common = ["-m", model, "-t", torch.get_num_threads(), "-ngl", 0]
    command = [program, *map(str, [*common, *arguments])]
    # It has its own OpenMP runtime, and runs on its own defaults.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise RuntimeError(f"{program} failed: {done.stderr[-500:]}")
    return done.stdout


def _seconds(model: Path, prompt: int, count: int) -> float:
    """Return the time of the decoded tokens, with flash attention or without, whichever wins."""
    sizes = "-p", 0, "-d", prompt, "-n", count
    report = json.loads(_run("llama-bench", model, *sizes, "-fa", "0,1", "-r", 1, "-o", "json"))
    return float(min(test["avg_ns"] for test in report)) / 1e9


def contender(workload: Workload, place: str) -> Contender:
    if place != "cpu" or workload.name != "llama" or workload.random_weights:
        raise Unavailable("it is timed on the CPU's pretrained decoder only")
    if not (shutil.which("llama-bench") and shutil.which("llama-debug")):
        raise Unavailable("llama-bench and llama-debug are not on PATH")
    format_name = FORMATS[workload.dtype]
    model = workload.exported(f"{format_name}.gguf", partial(_write, workload.model, format_name))
    prompt = workload.inputs()[0][0].tolist()
    with tempfile.TemporaryDirectory() as folder:
        text = tokenizer().decode(prompt)
        _run("llama-debug", model, "-p", text, "--save-logits", "--logits-output-dir", folder)
        logits = numpy.fromfile(Path(folder, f"llamacpp-{model.stem}.bin"), numpy.float32)
    run = SelfTimed(partial(_seconds, model, *workload.sizes))
    return Contender(format_name, run, torch.from_numpy(logits)[None], prompt)
