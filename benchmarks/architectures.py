"""Ask a tiny random model of each of transformers' architectures, and compare its replies with `generate`'s.

    .conda-models/bin/python benchmarks/architectures.py [MODEL_TYPE ...]

Seven greedy replies of uneven length go through a batch of three. Where one differs from `generate`'s, the plain
forward pass over the whole text decides which side is right. It prints a line for each architecture, then the counts.
"""

import argparse
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers.models.auto import modeling_auto

from asktwice.respondents.exchange import Request, RunStopped
from asktwice.respondents.local import LocalModel

CAUSAL = modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
SEQ2SEQ = modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES
CAPS = {
    "Is snow white?": 6,
    "Is snow": 9,
    "Is snow black?": 3,
    "Hi": 2,
    "Is an axe a tool?": 7,
    "2+2": 1,
    "Ho": 5,
}
MOST_WEIGHTS, END = 2e7, 2

# The settings that make a model small, under each of the names that configurations give them.
SMALL = {
    "vocab_size vocab_size_per_layer_input decoder_vocab_size": 260,
    "hidden_size d_model n_embd emb_dim embedding_size lru_width word_embed_proj_dim attention_hidden_size": 64,
    "intermediate_size ffn_dim d_ff dff encoder_ffn_dim decoder_ffn_dim ffn_hidden_size moe_intermediate_size "
    "shared_expert_intermediate_size shared_intermediate_size intermediate_size_mlp expert_ffn_hidden_size": 32,
    "num_hidden_layers num_layers n_layer n_layers encoder_layers decoder_layers num_decoder_layers "
    "num_encoder_layers depth": 4,
    "num_attention_heads n_head n_heads encoder_attention_heads decoder_attention_heads linear_num_value_heads": 4,
    "num_key_value_heads linear_num_key_heads num_experts_per_tok moe_topk moe_k": 2,
    "head_dim d_kv v_head_dim kv_lora_rank q_lora_rank global_head_dim linear_key_head_dim linear_value_head_dim "
    "mamba_d_state state_size ssm_state_size mamba_d_head mamba_head_dim hidden_size_per_layer_input": 16,
    "qk_rope_head_dim qk_nope_head_dim rotary_dim mamba_n_heads mamba_num_heads mamba_chunk_size chunk_size": 8,
    "num_experts num_local_experts n_routed_experts moe_num_experts": 4,
    "n_group topk_group n_groups mamba_n_groups first_k_dense_replace bos_token_id decoder_start_token_id": 1,
    "sliding_window attention_chunk_size": 24,
    "attn_layer_period": 2,
    "attn_layer_offset": 1,
    "initializer_range init_std": 0.2,
    "eos_token_id": END,
    "pad_token_id": 0,
}
SMALL = {name: value for names, value in SMALL.items() for name in names.split()}
# What some default configurations leave open, or tie to their number of layers.
LEFT_OPEN = (
    {},
    {"num_key_value_heads": 4, "head_dim": 16, "decoder_start_token_id": 1, "num_experts_per_tok": 2},
    {"attn_layer_indices": [1, 3], "mamba_d_ssm": 128, "attention_types": [[["global", "local"], 2]]},
    {"layer_types": ["linear_attention", "full_attention"] * 2},
    {"layer_types": ["conv", "full_attention"] * 2},
    {"layers_block_type": ["linear_attention", "hybrid"] * 2},
)


def byte_tokenizer() -> Any:
    """A tokenizer with one token for each byte."""
    tokens = ["<pad>", "<s>", "</s>", "<unk>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({token: number for number, token in enumerate(tokens)}, []))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(), decoders.ByteLevel()
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", eos_token="</s>"
    )


def shrunk(settings: dict, small: dict) -> dict:
    """A configuration's settings made small. A list with an entry for each layer keeps some from both ends."""
    layers, changed = settings.get("num_hidden_layers"), {}
    for name, value in settings.items():
        if isinstance(value, dict) and name != "per_layer_config":
            changed[name] = shrunk(value, small)
        elif name in small and value is not None:
            changed[name] = small[name]
        elif name in ("per_layer_config", "num_kv_shared_layers"):
            changed[name] = type(value)()
        elif isinstance(value, list) and len(value) == layers and layers > 4:
            changed[name] = value[:3] + value[-1:]
    return settings | changed


def configurations(kind: str) -> Iterator[Any]:
    """Small configurations to try in turn, since architectures differ in what their sizes must satisfy."""
    usual = transformers.AutoConfig.for_model(kind)
    for other in ({}, {"num_key_value_heads": 4, "head_dim": 8, "qk_head_dim": 16}, {"num_heads": 8}):
        settings = shrunk(usual.to_dict(), SMALL | {"num_heads": 4} | other)
        if "kv_lora_rank" in settings:  # Latent attention has keys for every head.
            settings["num_key_value_heads"] = 4
        for unset in LEFT_OPEN:
            with suppress(Exception):
                yield type(usual).from_dict(settings | unset)


def generated(model: Any, ids: list[int], cap: int) -> list[int]:
    """The new tokens of `generate`, with none of the model's own penalties or forced tokens."""
    options = {
        "forced_eos_token_id": None,
        "forced_bos_token_id": None,
        "eos_token_id": END,
        "do_sample": False,
    }
    given = torch.tensor([ids])
    tokens = model.generate(given, attention_mask=torch.ones_like(given), max_new_tokens=cap, **options)
    return tokens[0, 1 if model.config.is_encoder_decoder else len(ids) :].tolist()


def forward(model: Any, ids: list[int], cap: int) -> list[int]:
    """The likeliest tokens by a forward pass over the whole text for each one."""
    new: list[int] = []
    while len(new) < cap and END not in new:
        inputs = {"input_ids": ids + new}
        if model.config.is_encoder_decoder:
            start = model.generation_config.decoder_start_token_id
            inputs = {"input_ids": ids, "decoder_input_ids": [1 if start is None else start, *new]}
        logits = model(**{name: torch.tensor([row]) for name, row in inputs.items()}, use_cache=False).logits
        new.append(int(logits[0, -1].argmax()))
    return new


def tiny(kind: str, prompts: list[list[int]]) -> tuple[Any, list[list[int]]] | None:
    """The first small model on which `generate` runs, with its replies."""
    auto = transformers.AutoModelForSeq2SeqLM if kind in SEQ2SEQ else transformers.AutoModelForCausalLM
    with suppress(Exception):
        for config in configurations(kind):
            with suppress(Exception):
                with torch.device("meta"):
                    if auto.from_config(config).num_parameters() > MOST_WEIGHTS:
                        continue
                torch.manual_seed(0)
                model = auto.from_config(config, dtype=torch.float32).eval()
                return model, [generated(model, *asked) for asked in zip(prompts, CAPS.values(), strict=True)]
    return None


def outcome(kind: str) -> tuple[str, str]:
    """How an architecture fares, and the kind of batch that it got or the words of its refusal."""
    tokenizer = byte_tokenizer()
    prompts = [tokenizer.encode(text) for text in CAPS]
    if (made := tiny(kind, prompts)) is None:
        return "no tiny model", ""
    model, expected = made
    with tempfile.TemporaryDirectory() as folder:
        try:
            model.save_pretrained(folder)
            local = LocalModel(folder, batch_size=3)
            local.tokenizer = tokenizer
            replies = dict(local.ask([Request(text, cap) for text, cap in CAPS.items()]))
        except RunStopped as refusal:
            return "refused", str(refusal).replace(folder, kind)
        except Exception as error:
            return "crashed", repr(error)[:200]
    texts = [replies[row].text for row in range(len(CAPS))]
    route = ", then ".join(stage.route.name for stage in getattr(local, "stages", []))
    if texts == tokenizer.batch_decode(expected, skip_special_tokens=True):
        return "same as generate", route
    model.set_attn_implementation("eager")
    with suppress(Exception):
        expected = [forward(model, *asked) for asked in zip(prompts, CAPS.values(), strict=True)]
    same = texts == tokenizer.batch_decode(expected, skip_special_tokens=True)
    return "same as the forward pass, which generate is not" if same else "different", route


def main() -> None:
    """Try each architecture."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", metavar="MODEL_TYPE", default=sorted({*CAUSAL, *SEQ2SEQ}))
    args = parser.parse_args()
    transformers.logging.set_verbosity(transformers.logging.CRITICAL)
    transformers.logging.disable_progress_bar()
    warnings.simplefilter("ignore")
    counts: Counter[str] = Counter()
    for kind in args.kinds:
        with torch.no_grad():
            result, detail = outcome(kind)
        counts[result] += 1
        print(kind, result, detail, sep="\t", flush=True)
    print(*(f"{count} {result}" for result, count in counts.most_common()), sep="\n")
    if counts["different"] or counts["crashed"]:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
