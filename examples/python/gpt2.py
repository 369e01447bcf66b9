"""GPT-2, with every operation on a tensor done by tw.ops.

    python gpt2.py "The capital of France is" --tokens 20
    python gpt2.py --device model

It needs the packages huggingface_hub, safetensors and tokenizers, and no PyTorch.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from tokenizers import Tokenizer

import tilewright as tw
from tilewright import ops

Array: TypeAlias = NDArray[Any]

NAME = "openai-community/gpt2"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
# Other values of these load just as well, and would give wrong logits.
SETTINGS = {
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "tie_word_embeddings": True,
}
PROMPT = (
    "A tile kernel reads small blocks of a tensor, computes on them in fast memory, and writes them"
    " back. The compiler plans that memory, and so"
)


def find_folder(model: str) -> Path:
    """The folder itself, or a copy of the model of that name on Hugging Face."""
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import hf_hub_download

    paths = [Path(hf_hub_download(model, file)) for file in FILES]
    return paths[0].parent


class Gpt2:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_text())
        if (config.get("model_type"), config.get("activation_function")) != ("gpt2", "gelu_new"):
            raise ValueError("this is another kind of model than GPT-2")
        for name, value in SETTINGS.items():
            if config.get(name, value) != value:
                raise ValueError(f"this example needs a model whose {name} is {value}")
        self.heads: int = config["n_head"]
        self.width: int = config["n_embd"]
        self.positions: int = config["n_positions"]
        self.epsilon: float = config["layer_norm_epsilon"]
        self.end_token: int = config["eos_token_id"]
        self.tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))

        stored = safetensors.numpy.load_file(folder / "model.safetensors")
        self.weights = {name.removeprefix("transformer."): each for name, each in stored.items()}
        # The projection writes each position's query, key and value straight into this cache.
        shape = config["n_layer"], self.positions, 3 * self.width
        self.cache = np.empty(shape, self.weights["wte.weight"].dtype)

    def layer(self, name: str) -> tuple[Array, Array]:
        return self.weights[name + ".weight"], self.weights[name + ".bias"]

    def by_head(self, x: Array) -> Array:
        return x.reshape(len(x), -1, self.width // self.heads).swapaxes(0, 1)

    def hidden_states(self, tokens: Sequence[int], start: int) -> Array:
        """Of tokens that follow the first `start` positions, which must be in the cache."""
        end, heads = start + len(tokens), self.heads
        if not start < end <= self.positions:
            raise ValueError(f"the model takes 1 to {self.positions} tokens, not {end}")
        x = ops.embedding(np.array(tokens), self.weights["wte.weight"])
        x = ops.add(x, self.weights["wpe.weight"][start:end])
        mixed = np.empty_like(x)
        for index, cache in enumerate(self.cache):
            block = f"h.{index}."
            y = ops.layer_norm(x, *self.layer(block + "ln_1"), self.epsilon)
            ops.matmul(y, *self.layer(block + "attn.c_attn"), out=cache[start:end])
            qkv = self.by_head(cache[:end])
            q, k, v = qkv[:heads, start:], qkv[heads : 2 * heads], qkv[2 * heads :]
            ops.attention(q, k, v, causal=True, out=self.by_head(mixed))
            x = ops.add(x, ops.matmul(mixed, *self.layer(block + "attn.c_proj")))

            y = ops.layer_norm(x, *self.layer(block + "ln_2"), self.epsilon)
            y = ops.matmul(y, *self.layer(block + "mlp.c_fc"), activation="gelu_tanh")
            x = ops.add(x, ops.matmul(y, *self.layer(block + "mlp.c_proj")))
        return x

    def logits(self, states: Array) -> Array:
        states = ops.layer_norm(states, *self.layer("ln_f"), self.epsilon)
        return ops.matmul(states, self.weights["wte.weight"].T)

    def generate(self, prompt: Sequence[int], count: int) -> Iterator[int]:
        """The likeliest token, `count` times or until the text or the positions end."""
        tokens, start = prompt, 0
        for _ in range(count):
            token = int(ops.argmax(self.logits(self.hidden_states(tokens, start)[-1])))
            yield token
            tokens, start = [token], start + len(tokens)
            if token == self.end_token or start == self.positions:
                return


def write_text(model: Gpt2, prompt: list[int], count: int) -> None:
    tokens, times = list(prompt), []
    for token in model.generate(prompt, count):
        tokens.append(token)
        times.append(time.perf_counter())
    print(model.tokenizer.decode(tokens))
    # The first two steps compile their kernels.
    if len(times) > 2:
        print(f"{(len(times) - 2) / (times[-1] - times[1]):.1f} tokens per second", file=sys.stderr)


def check_on_model(model: Gpt2, prompt: list[int], soc: str | None) -> None:
    """One forward pass, in which a finding or a warning raises KernelError."""
    tw.set_platform("Model", soc, strict=True)
    profiler, start = tw.profiling.Profiler(), time.perf_counter()
    with profiler.profile():
        logits = model.logits(model.hidden_states(prompt, 0))
    seconds = time.perf_counter() - start

    tasks = profiler.last_result.tasks
    calls, cycles = Counter(task.name for task in tasks), Counter[str]()
    for task in tasks:
        cycles[task.name] += task.cycles
    print(f"{'kernel':<12}{'launches':>10}{'estimated cycles':>18}")
    for name, count in [*cycles.most_common(), ("all", cycles.total())]:
        print(f"{name:<12}{calls.get(name, len(tasks)):>10}{count:>18,}")

    tw.set_platform("CPU")
    error = np.abs(logits - model.logits(model.hidden_states(prompt, 0))).max()
    print(f"{len(prompt)} tokens in {seconds:.1f} s, with no finding")
    print(f"The logits are within {error:.1e} of the cpu's")
    if not error < 1e-3:
        sys.exit("error: the devices disagree")


def main() -> None:
    parser = argparse.ArgumentParser(description="Continues a text with GPT-2, greedily.")
    parser.add_argument("prompt", nargs="?", default=PROMPT)
    parser.add_argument("--model", default=NAME, help="a name on Hugging Face, or a folder")
    parser.add_argument("--tokens", type=int, default=40, help="how many to add")
    parser.add_argument(
        "--device",
        choices=["cpu", "model", "npu"],
        default="cpu",
        help="model checks one forward pass, and prints its estimated cycles",
    )
    parser.add_argument("--soc", help="the Ascend chip")
    options = parser.parse_args()
    try:
        tw.set_platform(options.device, options.soc)
        model = Gpt2(find_folder(options.model))
        prompt = model.tokenizer.encode(options.prompt).ids
        if options.device == "model":
            check_on_model(model, prompt, options.soc)
        else:
            write_text(model, prompt, options.tokens)
    except tw.Error as error:
        sys.exit(str(error))
    except (OSError, ValueError, safetensors.SafetensorError) as error:
        sys.exit(f"error: {options.model}: {error}")
    except KeyError as error:
        sys.exit(f"error: {options.model}: the model lacks {error}")


if __name__ == "__main__":
    main()
