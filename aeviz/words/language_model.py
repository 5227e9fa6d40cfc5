"""A causal language model from Hugging Face, with one layer that can be read and changed."""

import contextlib
import importlib.util
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from aeviz.devices import using
from aeviz.errors import AevizError, first_line
from aeviz.words.text import fingerprint

CONTEXT = 64  # tokens in a passage
TEMPERATURE, LIKELIEST = 0.8, 40  # a continuation is drawn from so many of the likeliest tokens

Edit = Callable[[Tensor], Tensor]  # of the layer's activations, (passages, tokens, width)


class _Reached(Exception):
    """Ends a forward pass at the layer."""


class LanguageModel:
    """`layer` counts blocks from 1: its activations are the residual stream after that block.

    Every passage is run behind a start token. A transformer gives its first position activations that are tens of
    times larger than the rest, whatever the token; so they fall on that one, which is never read or changed.
    """

    def __init__(self, name: str, network: Any, tokenizer: Any, layer: int) -> None:
        self.name, self.network, self.tokenizer, self.layer = name, network.eval(), tokenizer, layer
        self.layers = _layers(network.config)
        lists = (each for each in network.base_model.modules() if isinstance(each, nn.ModuleList))
        self.blocks = next((each for each in lists if len(each) == self.layers), nn.ModuleList())
        if not self.blocks:
            raise AevizError(f"{name} does not keep its {self.layers} layers in one list, so aeviz cannot reach them.")
        if len(tokenizer) > network.get_input_embeddings().num_embeddings:
            raise AevizError(f"The tokenizer of {name} has more tokens than the model: they do not belong together.")
        special = (tokenizer.bos_token_id, tokenizer.eos_token_id, *self.tokens(".")[:1], 0)
        self.start = next(token for token in special if token is not None)
        positions = getattr(network.config.get_text_config(), "max_position_embeddings", None) or 0
        self.context = min(CONTEXT, positions - 1) if positions > 1 else CONTEXT
        self._lock = threading.Lock()  # a hook would act on every thread's pass
        self.width = self.activations(torch.tensor([[self.start]])).shape[-1]

    @classmethod
    def load(cls, name: str, layer: int | None, device: torch.device, download: bool = True) -> "LanguageModel":
        """The model of this name or folder, read at `layer` or else at the middle one. None of its own code is run."""
        if not importlib.util.find_spec("transformers"):
            raise AevizError("Language models need the extra `words`. Run `pip install transformers`.")
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if os.path.exists(folder := os.path.expanduser(name)):
            if not Path(folder, "config.json").is_file():
                raise AevizError(f"{name} is not a model's folder: it holds no config.json.")
            name = os.path.abspath(folder)
        safely = {"trust_remote_code": False, "local_files_only": not download}
        with _explained(name, download):
            config = transformers.AutoConfig.from_pretrained(name, **safely)
        _require_causal(name, config)
        layer = max(1, _layers(config) // 2) if layer is None else layer
        if not 1 <= layer <= _layers(config):
            raise AevizError(f"{name} has no layer {layer}. Its layers are 1 to {_layers(config)}.")
        if getattr(config, "activation_function", None) == "gelu_new":
            config.activation_function = "gelu_pytorch_tanh"  # the same function, in one operation
        with _explained(name, download):
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, **safely)
            # The attention is named here, since a config may name a kernel to download and run.
            network, found = transformers.AutoModelForCausalLM.from_pretrained(
                name,
                config=config,
                dtype=torch.float32,
                attn_implementation="eager",
                output_loading_info=True,
                **safely,
            )
        network.generation_config = transformers.GenerationConfig()  # its own may have penalties, or beams
        if missing := sorted(found["missing_keys"]):
            raise AevizError(f"{name} lacks weights that a causal language model has, such as {missing[0]}.")
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise AevizError(f"{name} has no tokenizer. Save one beside the weights, with save_pretrained.")
        with using(device):
            return cls(name, network.to(device), tokenizer, layer)

    def untrained(self) -> "LanguageModel":
        """The same network as it was before training: every weight is random."""
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(2025)
            network = type(self.network)(self.network.config)
        with using(self.device):
            return LanguageModel(self.name, network.to(self.device), self.tokenizer, self.layer)

    @property
    def device(self) -> torch.device:
        return self.network.device

    @property
    def nbytes(self) -> int:
        return sum(weight.nbytes for weight in self.network.parameters())

    @property
    def fingerprint(self) -> str:
        """Of the start of each weight matrix."""
        return fingerprint(*(weight.detach().flatten()[:256].cpu() for weight in self.network.parameters()))

    def tokens(self, text: str) -> list[int]:
        """The text's tokens. One that spells out a special token is only text."""
        return self.tokenizer(text, add_special_tokens=False, split_special_tokens=True)["input_ids"]

    def text(self, tokens: list[int]) -> str:
        return self.tokenizer.decode(tokens, clean_up_tokenization_spaces=False)

    def spelling(self, token: int) -> str:
        """A token as it reads inside a text, with its space. Some tokenizers drop that from the first of a list."""
        return self.text([self.start, token]).removeprefix(self.text([self.start]))

    def activations(self, passages: Tensor) -> Tensor:
        """(P, T) tokens -> (P, T, width) on the CPU. The later layers are not run."""
        found = []

        def keep(h: Tensor) -> Tensor:
            found.append(h[:, 1:].float().cpu())
            raise _Reached

        with self._editing(self.layer, keep), contextlib.suppress(_Reached):
            self.network.base_model(self._started(passages), use_cache=False)
        return found[0]

    def loss(self, passages: Tensor, activations: Tensor) -> float:
        """The cross-entropy of each next token, in nats, with these activations spliced in for the layer's own."""
        with self._editing(self.layer, lambda h: torch.cat([h[:, :1], activations[:, :-1].to(h)], 1)):
            logits = self.network(self._started(passages[:, :-1]), use_cache=False).logits[:, 1:]
            return float(F.cross_entropy(logits.flatten(0, 1), passages[:, 1:].flatten().long().to(self.device)))

    def promoted(self, directions: Tensor, among: Tensor, count: int) -> Tensor:
        """(N, count) places in `among`: the tokens that each direction favours most, if no later layer changed it."""
        origin = self._final(torch.zeros_like(directions[:1]))
        with using(self.device):
            unembedding = self.network.get_output_embeddings().weight.detach()[among.to(self.device)].cpu()
        logits = ((self._final(some) - origin) @ unembedding.T for some in directions.split(4 * CONTEXT))
        return torch.cat([each.topk(min(count, len(among))).indices for each in logits])

    def continuations(self, prompt: list[int], pushes: Tensor, length: int, seed: int) -> Tensor:
        """(N, length): the prompt continued once for each of the (N, width) `pushes`, which is added at every token.

        All rows draw with the same Gumbel noise, so they differ only where a push changes the draw. No pair of
        tokens comes twice, since a small model soon stutters.
        """
        generator = torch.Generator().manual_seed(seed)
        started = self._started(torch.tensor([prompt] * len(pushes), dtype=torch.long))

        def push(h: Tensor) -> Tensor:
            first = int(h.shape[1] > 1)  # a later step has only the newest token, and no start
            return torch.cat([h[:, :first], h[:, first:] + pushes[:, None].to(h)], 1)

        def perturbed(_written: Tensor, scores: Tensor) -> Tensor:
            logits = scores.float().cpu() / TEMPERATURE
            logits[:, self.tokenizer.all_special_ids] = logits[:, len(self.tokenizer) :] = -torch.inf
            logits[logits < logits.topk(min(LIKELIEST, logits.shape[1])).values[:, -1:]] = -torch.inf
            return (logits - torch.empty(logits.shape[1]).exponential_(generator=generator).log()).to(scores)

        greedily: dict[str, Any] = {"do_sample": False, "max_new_tokens": length, "no_repeat_ngram_size": 2}
        greedily |= {"attention_mask": torch.ones_like(started)}
        with self._editing(self.layer, push):
            return self.network.generate(started, logits_processor=[perturbed], **greedily)[:, len(prompt) + 1 :].cpu()

    def _final(self, rows: Tensor) -> Tensor:
        """What the output layer is given if these rows come out of the last block."""
        with self._editing(self.layers, lambda h: rows[:, None].to(h)):
            starts = torch.full((len(rows), 1), self.start, device=self.device)
            return self.network.base_model(starts, use_cache=False)[0][:, 0].cpu()

    def _started(self, passages: Tensor) -> Tensor:
        return F.pad(passages.long(), (1, 0), value=self.start).to(self.device)

    @contextlib.contextmanager
    def _editing(self, layer: int, edit: Edit) -> Iterator[None]:
        """A block without gradients, in which the output of `layer` is replaced by `edit` of it."""

        def hook(_block: nn.Module, _given: object, output: Any) -> Any:
            return edit(output) if isinstance(output, Tensor) else (edit(output[0]), *output[1:])

        with self._lock, using(self.device), torch.no_grad(), self.blocks[layer - 1].register_forward_hook(hook):
            yield


def _layers(config: Any) -> int:
    return config.get_text_config().num_hidden_layers


def _require_causal(name: str, config: Any) -> None:
    """transformers would also load BERT as a causal model, with a head that was never trained for it."""
    from transformers.models.auto import modeling_auto

    causal = modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.get(config.model_type)
    is_masked = config.model_type in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
    if not causal or config.is_encoder_decoder or (is_masked and not getattr(config, "is_decoder", False)):
        kind = (config.architectures or [config.model_type])[0]
        raise AevizError(
            f"{name} is a {kind}, not a causal language model: one that predicts the next token, as "
            "distilbert/distilgpt2 does."
        )
    if getattr(config, "quantization_config", None):  # which may also download kernels
        raise AevizError(f"{name} is quantized. Give the model that it was made from.")


@contextlib.contextmanager
def _explained(name: str, download: bool) -> Iterator[None]:
    """Turn a failure to load into one line. transformers, the hub's client and the file readers each have their own."""
    try:
        yield
    except Exception as error:
        if "trust_remote_code" in str(error):
            raise AevizError(f"{name} needs code of its own to run, and aeviz never runs a model's code.") from error
        if os.path.isabs(os.path.expanduser(name)) and not os.path.exists(name):
            raise AevizError(f"There is no folder {name}.") from error
        if "couldn't connect" in str(error) and not download:
            raise AevizError(f"{name} is no longer on this computer. `aeviz words` downloads it again.") from error
        if "couldn't connect" in str(error):
            raise AevizError(
                f"{name} is not on this computer, and Hugging Face cannot be reached. Connect to the network, or give "
                "the folder of a model."
            ) from error
        raise AevizError(f"Cannot load {name}: {first_line(error)}.") from error
