"""A tiny language model with random weights, and a text for it. Nothing is downloaded."""

import functools
import os
import random
from types import SimpleNamespace
from unittest import mock

import torch

from tests.commands import command

MARKUP = "<img src=x onerror=alert(1)> {code|bold}"
SUBJECTS = ("The gardener", "Her brother", "A stranger", "The captain", "Zanzibar", "Our neighbour")
VERBS = ("painted", "carried", "admired", "followed", "repaired", "forgot")
THINGS = ("the letter", "a carriage", "the window", "some apples", "an umbrella", "the ladder")
TIMES = ("before breakfast", "after dinner", "in the rain", "on a cold morning", "with great care")


def story(sentences, seed=0):
    """Sentences of a small grammar, and now and then some markup."""
    choose = random.Random(seed).choice
    told = [f"{choose(SUBJECTS)} {choose(VERBS)} {choose(THINGS)} {choose(TIMES)}." for _ in range(sentences)]
    return "\n".join(each if i % 12 else f"{each} {MARKUP}" for i, each in enumerate(told))


def save_tiny_model(folder, width=16):
    """A GPT-2 of two layers, with a tokenizer that was fitted to `story`."""
    import tokenizers
    import transformers

    pieces = tokenizers.ByteLevelBPETokenizer()
    pieces.train_from_iterator([story(200).replace("\n", " ")], 500, special_tokens=["<s>"], show_progress=False)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, bos_token="<s>")
    config = transformers.GPT2Config(
        vocab_size=len(tokenizer), n_embd=width, n_layer=2, n_head=2, n_positions=128, bos_token_id=0, eos_token_id=0
    )
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@functools.cache
def tiny_dictionary(root):
    """What `aeviz words` makes of these two in a few steps, in a home of its own. Tests must leave it as it is."""
    made = SimpleNamespace(home=root / "words-home", text=root / "secret-diary.txt", steps=30)
    made.model, made.folder = save_tiny_model(root / "secret-network"), made.home / "models" / "tiny"
    made.text.write_text(story(330))
    with mock.patch.dict(os.environ, AEVIZ_HOME=str(made.home)), mock.patch("aeviz.words.run.MIN_STEPS", made.steps):
        made.said = command("words", made.model, made.text, "--name", "tiny", check=True).stdout
    return made
