"""examples/python/gpt2.py against transformers. It downloads the model once."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from checking import IS_LONG

import tilewright as tw

pytestmark = pytest.mark.foreign


@pytest.fixture(scope="module")
def example():
    path = Path(__file__).parents[3] / "examples" / "python" / "gpt2.py"
    return SimpleNamespace(**runpy.run_path(str(path)))


@pytest.fixture(scope="module")
def folder(example):
    return example.find_folder(example.NAME)


def test_logits_and_greedy_tokens_are_those_of_transformers(example, folder):
    from transformers import GPT2LMHeadModel

    tw.set_platform("CPU")
    ours, theirs = example.Gpt2(folder), GPT2LMHeadModel.from_pretrained(folder)
    prompt = ours.tokenizer.encode(example.PROMPT).ids
    with torch.no_grad():
        logits = theirs(torch.tensor([prompt])).logits[0].numpy()
        text = theirs.generate(torch.tensor([prompt]), max_new_tokens=12, do_sample=False)

    assert np.abs(ours.logits(ours.hidden_states(prompt, 0)) - logits).max() < 1e-3
    ours.lay_out_for_generation()
    assert prompt + list(ours.generate(prompt, 12)) == text[0].tolist()


@pytest.mark.parametrize("soc", ["Ascend910B1", "Ascend950PR_9599"][: 1 + IS_LONG])
def test_a_forward_pass_on_the_model(example, folder, soc, capsys):
    model = example.Gpt2(folder)
    if not IS_LONG:
        model.cache = model.cache[:1]
        model.weights["wte.weight"] = model.weights["wte.weight"][:1000]
    example.check_on_model(model, list(range(32)), soc)
    kernels = [line.split()[0] for line in capsys.readouterr().out.splitlines()[1:6]]
    assert sorted(kernels) == ["add", "attention", "embedding", "layer_norm", "matmul"]
