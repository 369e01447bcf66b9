"""examples/python/gpt2.py against transformers. It downloads the model once."""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from checking import IS_LONG

import tilewright as tw

pytestmark = pytest.mark.foreign

EXAMPLE = Path(__file__).parents[3] / "examples" / "python" / "gpt2.py"
# In a process of its own, where no module of these tests passes for a package that it looks for.
TRANSFORMERS = """
import sys, numpy, torch, transformers

model = transformers.GPT2LMHeadModel.from_pretrained(sys.argv[1])
prompt = torch.tensor([[int(token) for token in sys.argv[3:]]])
with torch.no_grad():
    tokens = model.generate(prompt, max_new_tokens=12, do_sample=False)
    numpy.savez(sys.argv[2], logits=model(prompt).logits[0].numpy(), tokens=tokens[0].numpy())
"""


@pytest.fixture(scope="module")
def example():
    return SimpleNamespace(**runpy.run_path(str(EXAMPLE)))


@pytest.fixture(scope="module")
def folder(example):
    return example.find_folder(example.NAME)


def test_logits_and_greedy_tokens_are_those_of_transformers(example, folder, tmp_path):
    tw.set_platform("CPU")
    model = example.Gpt2(folder)
    prompt = model.tokenizer.encode(example.PROMPT).ids
    saved = tmp_path / "expected.npz"
    subprocess.run(
        [sys.executable, "-c", TRANSFORMERS, folder, saved, *map(str, prompt)], check=True
    )
    expected = np.load(saved)

    assert np.abs(model.logits(model.hidden_states(prompt, 0)) - expected["logits"]).max() < 1e-3
    assert prompt + list(model.generate(prompt, 12)) == expected["tokens"].tolist()


def run_example(*words):
    command = [sys.executable, EXAMPLE, *words]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_command_continues_a_text(folder):
    result = run_example("The capital of France is", "--tokens", "7", "--model", folder)
    assert result.stdout == "The capital of France is the capital of the French Republic,\n"


def test_the_command_explains_a_folder_without_a_model(tmp_path):
    result = run_example("--model", tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith(f"error: {tmp_path}: ")
    assert "config.json" in result.stderr


def test_a_variant_that_computes_otherwise_is_refused(example, tmp_path):
    config = {"model_type": "gpt2", "activation_function": "gelu_new"}
    config |= {"scale_attn_by_inverse_layer_idx": True}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(ValueError, match="scale_attn_by_inverse_layer_idx"):
        example.Gpt2(tmp_path)


@pytest.mark.parametrize("soc", ["Ascend910B1", "Ascend950PR_9599"][: 1 + IS_LONG])
def test_a_forward_pass_on_the_model(example, folder, soc, capsys):
    model = example.Gpt2(folder)
    example.check_on_model(model, list(range(32)), soc)
    kernels = [line.split()[0] for line in capsys.readouterr().out.splitlines()[1:6]]
    assert sorted(kernels) == ["add", "attention", "embedding", "layer_norm", "matmul"]
