"""A Hugging Face model on this machine, causal or encoder-decoder."""

import importlib.util
import logging
import re
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from datetime import date
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from asktwice.errors import json_option, option
from asktwice.respondents import thinking
from asktwice.respondents.chat_template import ChatTemplate
from asktwice.respondents.checkpoint import Checkpoint
from asktwice.respondents.exchange import LENGTH, NEXT_QUESTION, STOP, Reply, Request, RunStopped, Tokens

if TYPE_CHECKING:  # These need torch.
    from asktwice.respondents.batch import Stage
    from asktwice.respondents.memory import Width

log = logging.getLogger(__name__)

_SORTED_AT_ONCE = 8192  # Requests. A large study need not be tokenised in full before its first reply.
_NEXT_QUESTION = re.compile("|".join(NEXT_QUESTION))
_LONGEST_STOP = max(map(len, NEXT_QUESTION))  # In characters, and so at most that many tokens.


class LocalModel:
    """A Hugging Face model. Creating one reads its configuration, and the weights load when it is first asked.

    `template_args` go to the chat template, and `today` is the date for a template that writes one. The attribute
    `dtype` is the precision in use, with "auto" resolved. Without a `batch_size`, batches are sized from free memory.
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
        self.name, self.batch_size = model, batch_size
        self.template_args, self.today = dict(template_args or {}), today or date.today()
        self._shown: dict[int, bool] = {}
        self._checkpoint = Checkpoint(model, revision)
        self.config, self.revision = self._checkpoint.config, self._checkpoint.revision
        self.dtype = self._checkpoint.dtype if dtype == "auto" else dtype

    @cached_property
    def tokenizer(self) -> Any:
        """The model's tokenizer."""
        return self._checkpoint.load("AutoTokenizer")

    @cached_property
    def template(self) -> ChatTemplate:
        """The model's chat template, with the user's arguments."""
        return ChatTemplate(self.name, self.tokenizer, self.template_args, self.today)

    @cached_property
    def model(self) -> Any:
        """The network, on a GPU where there is one."""
        import torch

        gpu = torch.accelerator.current_accelerator(check_available=True)
        if gpu and self.dtype == "float32":
            log.warning(
                "%s will run on the GPU in float32. A new run with %s would take half the memory and should be faster.",
                self.name,
                option("dtype", "bfloat16" if self._checkpoint.dtype == "float32" else "auto"),
            )
        return self._checkpoint.network(self.dtype).to(gpu or "cpu")

    @cached_property
    def stages(self) -> list["Stage"]:
        """How this model is batched at each length. Each route has been checked against the plain forward pass."""
        import torch
        import transformers

        from asktwice.respondents.proof import SENTENCE, Proof
        from asktwice.respondents.routes import PLAIN, proven_stages

        if saved := self._checkpoint.other_purpose():
            self._refuse(f"it was saved as {saved}, which transformers does not load as a language model")
        model, text = self.model, tuple(self.tokenizer.encode(SENTENCE))
        with torch.inference_mode():
            proof = Proof(model, text)
            if not proof.gives_numbers():
                self._stop_at_nan()
            if not proof.is_causal:
                # Some layers lose their causal mask under fused attention, as Doge's and UMT5's do.
                for part in model.modules():
                    if isinstance(part, transformers.PreTrainedModel):
                        part.config._attn_implementation = "eager"
                proof = Proof(model, text)
            if not (proof.is_causal or self.config.is_encoder_decoder):
                self._refuse("it is an encoder, whose tokens also see those that follow them")
            stages = proven_stages(model, proof, self._window)
        if stages[0].route.name == PLAIN:
            log.warning(
                "%s will be slow: no batch gave its plain logits, so it reads the whole text for each token.",
                self.name,
            )
        return stages

    def _refuse(self, cause: str) -> NoReturn:
        raise RunStopped(
            f"{self.name} cannot answer questions: {cause}. Choose a causal or encoder-decoder language model, or ask "
            f"this one only for {option('tasks', 'vectors')}."
        )

    def _stop_at_nan(self) -> NoReturn:
        if untrained := self._checkpoint.untrained:
            raise RunStopped(
                f"The files of {self.name} lack weights that it needs, such as {untrained[-1]}, so that part was never "
                "trained. Choose a checkpoint of the whole language model."
            )
        wider = "bfloat16" if self.dtype == "float16" else "float32"
        way_out = "Check its files." if self.dtype == wider else f"Start again with {option('dtype', wider)}."
        raise RunStopped(f"In {self.dtype}, {self.name} gives NaN or infinity in place of numbers. {way_out}")

    def ask(
        self, requests: Sequence[Request], wrote: Callable[[int], None] = lambda tokens: None
    ) -> Generator[tuple[int, Reply], None, None]:
        """Each request's position and its reply, as they finish. The requests are all of one kind."""
        import torch

        from asktwice.respondents.drawing import NotANumber
        from asktwice.respondents.memory import is_lack_of_memory

        # As a decorator, inference mode is left whenever the generator hands over a reply.
        answer = torch.inference_mode()(self._embed if requests[0].embed else partial(self._answer, wrote))
        try:
            for first in range(0, len(requests), _SORTED_AT_ONCE):
                for position, reply in answer(requests[first : first + _SORTED_AT_ONCE]):
                    yield first + position, reply
        except NotANumber:
            self._stop_at_nan()
        except (RuntimeError, MemoryError) as error:
            if not is_lack_of_memory(error):
                raise
            halving = f"start again with {option('dtype', 'bfloat16')}, " if self.dtype == "float32" else ""
            raise RunStopped(
                f"There is too little memory for {self.name}, even for one request at a time. Free some and resume, "
                f"{halving}or serve the model and give {option('base_url')}."
            ) from None

    def _answer(
        self, wrote: Callable[[int], None], requests: Sequence[Request]
    ) -> Iterator[tuple[int, Reply]]:
        prompts = {}
        for number, prompt in enumerate(map(self._encode, requests)):
            if len(prompt) < self._window:
                prompts[number] = prompt
            else:
                yield (
                    number,
                    Reply(error=f"The prompt has {len(prompt)} tokens; the model takes {self._window}."),
                )
        replies = (
            self._weigh(prompts, requests)
            if requests[0].options
            else self._generate(prompts, requests, wrote)
        )
        for number, fields in replies:
            yield number, Reply(prompt_tokens=len(prompts[number]), **fields)

    @cached_property
    def _window(self) -> int:
        from asktwice.respondents.routes import UNLIMITED

        stated = getattr(self.config.get_text_config(), "max_position_embeddings", None) or 0
        return stated if stated > 0 else UNLIMITED

    def _width(self, token_bytes: int, prompt: int, whole: int) -> "Width":
        """The size of a batch whose rows have prompts of up to `prompt` tokens, and grow to `whole`."""
        from asktwice.respondents import memory

        return memory.Width(self.batch_size or memory.rows_that_fit(self.model, token_bytes, prompt, whole))

    def rendered(self, request: Request) -> str:
        """A request as the text that the model reads."""
        if request.system:
            self.template.check_system()
        return self.template.rendered(request)

    def _encode(self, request: Request) -> Tokens:
        text = self.template.rendered(request)  # A template writes its own special tokens.
        return tuple(self.tokenizer.encode(text, add_special_tokens=not self.template.exists))

    def _generate(
        self, prompts: Mapping[int, Tokens], requests: Sequence[Request], wrote: Callable[[int], None]
    ) -> Iterator[tuple[int, dict]]:
        from asktwice.respondents.decoding import Row, generate

        stages, stated = self.stages, self.model.generation_config.eos_token_id
        ends = {*(stated if isinstance(stated, list) else [stated]), self.tokenizer.eos_token_id}
        runs_on = [bool(request.examples) and not self.template.exists for request in requests]

        def ended(row: Row) -> bool:
            return row.written[-1] in ends or bool(
                runs_on[row.number] and _NEXT_QUESTION.search(self._decode(row.written[-_LONGEST_STOP:]))
            )

        def finished(row: Row) -> bool:
            return len(row.written) >= row.cap or row.length >= self._window or ended(row)

        def width(stage: "Stage", rows: Sequence[Row]) -> "Width":
            whole = max(len(row.prompt) + row.cap for row in rows)
            read = max(len(row.joining()) for row in rows)
            return self._width(stage.token_bytes, read, min(whole, stage.longest, self._window))

        apart = self.config.is_encoder_decoder
        rows = [
            Row(number, prompts[number], one.max_tokens, one.temperature or 0, one.seed, apart=apart)
            for number, one in enumerate(requests)
            if number in prompts
        ]
        for row in generate(stages, rows, width, finished, wrote):
            number, tokens = row.number, row.written
            text = self._decode(tokens[:-1] if tokens[-1] in ends else tokens)
            text = (
                _NEXT_QUESTION.split(text)[0] if runs_on[number] else self._opening(requests[number]) + text
            )
            yield (
                number,
                {"text": text, "finish": STOP if ended(row) else LENGTH, "completion_tokens": len(tokens)},
            )

    def _decode(self, tokens: list[int]) -> str:
        """Text without special tokens, other than those that mark thinking."""
        decode = self.tokenizer.decode
        for token in set(tokens) - self._shown.keys():
            text = decode([token])
            self._shown[token] = text == decode([token], skip_special_tokens=True) or thinking.is_marker(text)
        return decode([token for token in tokens if self._shown[token]])

    def _opening(self, request: Request) -> str:
        """The thinking tag with which the chat template ends the prompt, or "". It is stored as part of the reply."""
        return thinking.opened_by(self.template.rendered(request)) if self.template.exists else ""

    def _weigh(
        self, prompts: Mapping[int, Tokens], requests: Sequence[Request]
    ) -> Iterator[tuple[int, dict]]:
        from asktwice.respondents.routes import plain_stage
        from asktwice.respondents.weighing import Choice, weigh

        if opening := self._opening(requests[0]).strip():
            raise RunStopped(
                f"The chat template of {self.name} opens a thought ({opening}), so the next token is no answer. Leave "
                f"out {option('forced_choice')}, or give {json_option('template_args', thinking.HOW_TO_SWITCH_OFF)}."
            )

        def width(stage: "Stage", choices: Sequence[Choice]) -> "Width":
            # An ending of several tokens takes a row of its own.
            rows = max(sum(len(ending) > 1 for ending in choice.endings) for choice in choices)
            longest = max(len(choice.prompt) for choice in choices)
            return self._width(stage.token_bytes * max(rows, 1), longest, longest)

        spellings, choices = cache(self._spellings), []
        for number, prompt in prompts.items():
            endings = [tokens for answer in requests[number].options for tokens in spellings(answer)]
            choices.append(
                Choice(number, prompt, 1 if self.config.is_encoder_decoder else len(prompt), endings)
            )
        for choice, totals in weigh(self.stages, plain_stage(self.model), choices, width):
            total = dict(zip(choice.endings, totals, strict=True))
            logprobs = {
                answer: round(float(np.logaddexp.reduce([total[tokens] for tokens in spellings(answer)])), 4)
                for answer in requests[choice.number].options
            }
            yield choice.number, {"logprobs": logprobs}

    def _spellings(self, option: str) -> list[Tokens]:
        """An option as given, in lower case and capitalised. In running text it follows a space."""
        space = "" if self.template.exists or self.config.is_encoder_decoder else " "
        texts = [space + text for text in (option, option.lower(), option.capitalize())]
        return sorted({tuple(self.tokenizer.encode(text, add_special_tokens=False)) for text in texts})

    def _embed(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """The last hidden layer (of the encoder, where there is one), averaged over the text's tokens.

        Each text is read alone. They are few and short, and padding changes some architectures' states.
        """
        import torch

        tokenizer, encoder = self.tokenizer, self.config.is_encoder_decoder
        network = self.model.get_encoder() if encoder else self.model.base_model
        # A causal model's first position is a large outlier whatever the word, so a start token takes it.
        start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        for number, request in enumerate(requests):
            if encoder or start is None:
                row = tokenizer.encode(request.prompt)
            else:
                row = [start, *tokenizer.encode(request.prompt, add_special_tokens=False)]
            ids = torch.tensor([row], device=self.model.device)
            states = network(input_ids=ids, attention_mask=torch.ones_like(ids)).last_hidden_state[0].float()
            words = [place for place, token in enumerate(row) if token not in tokenizer.all_special_ids]
            mean = states[words or list(range(len(row)))].mean(dim=0).tolist()
            if not np.isfinite(mean).all():
                self._stop_at_nan()
            yield number, Reply(vector=[float(f"{x:.5g}") for x in mean], prompt_tokens=len(row))
