"""A Hugging Face model on this machine, causal or encoder-decoder."""

import hashlib
import importlib.util
import inspect
import logging
import re
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from asktwice.data.sources import offline
from asktwice.errors import option
from asktwice.respondents import thinking
from asktwice.respondents.chat_template import ChatTemplate
from asktwice.respondents.exchange import LENGTH, NEXT_QUESTION, STOP, Reply, Request, RunStopped, Tokens

_SORTED_AT_ONCE = 8192  # Requests. A large study need not be tokenised in full before its first reply.
_NEXT_QUESTION = re.compile("|".join(NEXT_QUESTION))
_LONGEST_STOP = max(map(len, NEXT_QUESTION))  # In characters, and so at most that many tokens.


class LocalModel:
    """Making one reads the model's configuration. The weights load when it is first asked.

    `template_args` go to the chat template. One that writes the date into its prompts is told that it is `today`.
    The attribute `dtype` names the precision in use, which for "auto" is the one that the configuration states.
    """

    def __init__(
        self,
        model: str,
        *,
        revision: str | None = None,
        dtype: str = "float32",
        batch_size: int | None = None,
        template_args: Mapping[str, Any] | None = None,
        today: date | None = None,
    ) -> None:
        if not all(importlib.util.find_spec(package) for package in ("torch", "transformers")):
            raise RunStopped(
                f"Running {model} on this machine needs torch and transformers. Use `make run`, or install "
                f'them with `pip install ".[models]"`. For a model on a server, give {option("base_url")}.'
            )
        self.name, self.batch_size = model, batch_size or 32
        self.template_args, self.today = dict(template_args or {}), today or date.today()
        self._source = {"revision": revision, "local_files_only": offline(), "trust_remote_code": False}
        self._shown: dict[int, bool] = {}
        self.config = self._load("AutoConfig")
        self.dtype = _published_dtype(self.config) if dtype == "auto" else dtype
        if Path(model).is_dir():
            self.revision = _folder_digest(Path(model))
        else:
            self.revision = self._source["revision"] = self.config._commit_hash

    def _load(self, kind: str, **options: Any) -> Any:
        import transformers

        transformers.logging.disable_progress_bar()
        logging.getLogger("transformers.modeling_utils").addFilter(_worth_showing)
        try:
            return getattr(transformers, kind).from_pretrained(self.name, **self._source, **options)
        except (OSError, ValueError, ImportError) as error:
            cause = str(error).strip().splitlines()[0]
            raise RunStopped(
                f"Cannot load the model {self.name}: {cause} "
                f"Check the name or the folder. For a model on a server, give {option('base_url')}."
            ) from None

    @cached_property
    def tokenizer(self) -> Any:
        """The model's tokenizer."""
        return self._load("AutoTokenizer")

    @cached_property
    def template(self) -> ChatTemplate:
        """How its prompts are written."""
        return ChatTemplate(self.name, self.tokenizer, self.template_args, self.today)

    @cached_property
    def model(self) -> Any:
        """The network, on a GPU where there is one."""
        import torch

        from asktwice.respondents.cpu import speed_up

        kind = "AutoModelForSeq2SeqLM" if self.config.is_encoder_decoder else "AutoModelForCausalLM"
        model = self._load(kind, dtype=getattr(torch, self.dtype))
        if "past_key_values" not in inspect.signature(model.forward).parameters:
            raise RunStopped(
                f"{self.name} keeps no attention cache. Serve it, and give {option('base_url')}."
            )
        model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu").eval()
        speed_up(model)
        return model

    def ask(
        self, requests: Sequence[Request], wrote: Callable[[int], None] = lambda tokens: None
    ) -> Generator[tuple[int, Reply], None, None]:
        """Each request's position and its reply, as they finish. The requests are all of one kind."""
        import torch

        # As a decorator, inference mode is left whenever the generator hands over a reply.
        answer = torch.inference_mode()(self._embed if requests[0].embed else partial(self._answer, wrote))
        try:
            for first in range(0, len(requests), _SORTED_AT_ONCE):
                for position, reply in answer(requests[first : first + _SORTED_AT_ONCE]):
                    yield first + position, reply
        except torch.OutOfMemoryError:
            raise RunStopped(
                f"The GPU ran out of memory for {self.name}. Resume with a smaller {option('batch_size')}, or start "
                f"again with {option('dtype', 'bfloat16')}."
            ) from None

    def _answer(
        self, wrote: Callable[[int], None], requests: Sequence[Request]
    ) -> Iterator[tuple[int, Reply]]:
        from asktwice.respondents.decoding import empty_batch

        batch, prompts = empty_batch(self.model), [self._encode(request) for request in requests]
        order = []
        # Neighbours in a packed batch share their beginnings, and those in a padded one should share their length.
        for i in sorted(
            range(len(prompts)), key=lambda i: (0 if batch.refills else len(prompts[i]), prompts[i])
        ):
            if len(prompts[i]) < self._window:
                order.append(i)
            else:
                yield (
                    i,
                    Reply(error=f"The prompt has {len(prompts[i])} tokens; the model takes {self._window}."),
                )
        asked = (batch, [prompts[i] for i in order], [requests[i] for i in order])
        for row, fields in self._weigh(*asked) if requests[0].options else self._generate(*asked, wrote):
            yield order[row], Reply(prompt_tokens=len(prompts[order[row]]), **fields)

    @property
    def _window(self) -> int:
        return getattr(self.config.get_text_config(), "max_position_embeddings", None) or 10**9

    def rendered(self, request: Request) -> str:
        """A request as the text that the model reads."""
        if request.system:
            self.template.check_system()
        return self.template.rendered(request)

    def _encode(self, request: Request) -> Tokens:
        text = self.template.rendered(request)  # A template writes its own special tokens.
        return tuple(self.tokenizer.encode(text, add_special_tokens=not self.template.exists))

    def _generate(
        self, batch: Any, prompts: Sequence[Tokens], requests: Sequence[Request], wrote: Callable[[int], None]
    ) -> Iterator[tuple[int, dict]]:
        from asktwice.respondents.decoding import generate

        stated = self.model.generation_config.eos_token_id
        ends = {*(stated if isinstance(stated, list) else [stated]), self.tokenizer.eos_token_id}
        runs_on = [bool(request.examples) and not self.template.exists for request in requests]

        def ended(row: int, tokens: list[int]) -> bool:
            return tokens[-1] in ends or bool(
                runs_on[row] and _NEXT_QUESTION.search(self._decode(tokens[-_LONGEST_STOP:]))
            )

        for row, tokens in generate(
            batch, prompts, requests, width=self.batch_size, window=self._window, ended=ended, wrote=wrote
        ):
            text = self._decode(tokens[:-1] if tokens[-1] in ends else tokens)
            text = _NEXT_QUESTION.split(text)[0] if runs_on[row] else self._opening(requests[row]) + text
            finish = STOP if ended(row, tokens) else LENGTH
            yield row, {"text": text, "finish": finish, "completion_tokens": len(tokens)}

    def _decode(self, tokens: list[int]) -> str:
        """Text without special tokens, other than those that mark thinking."""
        decode = self.tokenizer.decode
        for token in set(tokens) - self._shown.keys():
            text = decode([token])
            self._shown[token] = text == decode([token], skip_special_tokens=True) or thinking.is_marker(text)
        return decode([token for token in tokens if self._shown[token]])

    def _opening(self, request: Request) -> str:
        """The mark with which some chat templates open the thinking. It belongs to the reply."""
        return thinking.opened_by(self.template.rendered(request)) if self.template.exists else ""

    def _weigh(
        self, batch: Any, prompts: Sequence[Tokens], requests: Sequence[Request]
    ) -> Iterator[tuple[int, dict]]:
        from asktwice.respondents.decoding import weigh

        if opening := self._opening(requests[0]).strip():
            raise RunStopped(
                f"The chat template of {self.name} opens a thought ({opening}), so the next token is no answer. Leave "
                f"out {option('forced_choice')}, or give {option('template_args')} {thinking.HOW_TO_SWITCH_OFF}."
            )
        for first in range(0, len(requests), self.batch_size):
            some = slice(first, first + self.batch_size)
            spellings = [
                (row, answer, tokens)
                for row, request in enumerate(requests[some])
                for answer in request.options
                for tokens in self._spellings(answer)
            ]
            totals = weigh(batch, prompts[some], [(row, tokens) for row, _, tokens in spellings])
            found: list[dict[str, float]] = [{} for _ in requests[some]]
            for (row, answer, _), total in zip(spellings, totals, strict=True):
                found[row][answer] = float(np.logaddexp(found[row].get(answer, -np.inf), total))
            for row, logprobs in enumerate(found, start=first):
                yield row, {"logprobs": {answer: round(value, 4) for answer, value in logprobs.items()}}

    def _spellings(self, option: str) -> list[Tokens]:
        """An option as given, in lower case and capitalised. In running text it follows a space."""
        space = "" if self.template.exists or self.config.is_encoder_decoder else " "
        texts = [space + text for text in (option, option.lower(), option.capitalize())]
        return sorted({tuple(self.tokenizer.encode(text, add_special_tokens=False)) for text in texts})

    def _embed(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """The last hidden layer (of the encoder, where there is one), averaged over the text's tokens."""
        from asktwice.respondents.padded import padded

        tokenizer, encoder = self.tokenizer, self.config.is_encoder_decoder
        network = self.model.get_encoder() if encoder else self.model.base_model
        # A causal model's first position is a large outlier whatever the word, so a start token takes it.
        start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        for first in range(0, len(requests), self.batch_size):
            texts = [request.prompt for request in requests[first : first + self.batch_size]]
            if encoder or start is None:
                rows = [tuple(tokenizer.encode(text)) for text in texts]
            else:
                rows = [(start, *tokenizer.encode(text, add_special_tokens=False)) for text in texts]
            ids, mask = padded(rows, self.model.device, left=False)
            states = network(input_ids=ids, attention_mask=mask).last_hidden_state.float()
            for i, row in enumerate(rows):
                words = [place for place, token in enumerate(row) if token not in tokenizer.all_special_ids]
                mean = states[i, words or list(range(len(row)))].mean(dim=0).tolist()
                yield first + i, Reply(vector=[float(f"{x:.5g}") for x in mean], prompt_tokens=len(row))


def _published_dtype(config: Any) -> str:
    """The half precision that a configuration states, or else float32. It is the same on every machine."""
    stated = str(config.dtype or config.get_text_config().dtype).removeprefix("torch.")
    return stated if stated in ("bfloat16", "float16") else "float32"


def _worth_showing(record: logging.LogRecord) -> bool:
    """Every FLAN-T5 checkpoint draws a warning about untied weights, which are loaded as they should be."""
    return "we will NOT tie them" not in record.getMessage()


def _folder_digest(folder: Path) -> str:
    """A folder's stand-in for a revision: a hash of samples from all along its settings and weights."""
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in {".json", ".jinja", ".safetensors", ".bin"} and path.is_file():
            with path.open("rb") as file:
                for offset in range(0, path.stat().st_size, 2**24):
                    file.seek(offset)
                    digest.update(file.read(2**17))
    return f"files-{digest.hexdigest()[:16]}"
