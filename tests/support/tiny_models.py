"""Models with random weights, small enough to make in a test."""

import string

GPT2 = "distilbert/distilgpt2"
CHAT = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}assistant:"


def ask(model, requests):
    return [reply for _, reply in sorted(model.ask(requests), key=lambda pair: pair[0])]


def letter_tokenizer(template):
    """One token for each letter. Among so few, rounding all but never moves a draw to the next token."""
    import tokenizers
    import transformers

    letters = tokenizers.models.BPE({letter: number for number, letter in enumerate(string.printable)}, [])
    tokenizer = tokenizers.Tokenizer(letters)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, chat_template=template)


def tiny_model(folder, kind, template=CHAT, auto="AutoModelForCausalLM", **settings):
    """A model of some architecture with random weights, a chat template, and GPT-2's tokens or 100 letters."""
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    usual = {"vocab_size": 50257, "eos_token_id": 50256, "initializer_range": 0.5}
    config = transformers.AutoConfig.for_model(kind, **usual | sizes | settings)
    getattr(transformers, auto).from_config(config).save_pretrained(folder)
    if config.vocab_size == len(string.printable):
        letter_tokenizer(template).save_pretrained(folder)
    else:
        transformers.AutoTokenizer.from_pretrained(GPT2, chat_template=template).save_pretrained(folder)
    return str(folder)
