"""A model's files, on the hub or in a folder: what they say of the model, and loading them."""

import hashlib
import logging
from pathlib import Path
from typing import Any

from asktwice.data.sources import offline
from asktwice.errors import option
from asktwice.respondents.exchange import RunStopped


class Checkpoint:
    """A model's files. Creating one reads the configuration and pins the revision for all later loading."""

    def __init__(self, name: str, revision: str | None) -> None:
        self._name = name
        self._source = {"revision": revision, "local_files_only": offline(), "trust_remote_code": False}
        self.untrained: list[str] = []  # The weights that the files lack, once `network` has loaded them.
        self.config = self.load("AutoConfig")
        if Path(name).is_dir():
            self.revision = _folder_digest(Path(name))
        else:
            self.revision = self._source["revision"] = self.config._commit_hash

    def load(self, kind: str, **options: Any) -> Any:
        """Load the files with the transformers class named `kind`, such as "AutoTokenizer"."""
        import transformers

        transformers.logging.disable_progress_bar()
        logging.getLogger("transformers.modeling_utils").addFilter(_worth_showing)
        try:
            return getattr(transformers, kind).from_pretrained(self._name, **self._source, **options)
        except (OSError, ValueError, ImportError) as error:
            cause = str(error).strip().splitlines()[0]
            raise RunStopped(
                f"Cannot load the model {self._name}: {cause} "
                f"Check the name or the folder. For a model on a server, give {option('base_url')}."
            ) from None

    @property
    def dtype(self) -> str:
        """The half precision that the configuration states, or else float32. It is the same on every machine."""
        stated = str(self.config.dtype or self.config.get_text_config().dtype).removeprefix("torch.")
        return stated if stated in ("bfloat16", "float16") else "float32"

    @property
    def _writer(self) -> str | None:
        """The automatic class that gives this architecture a head that writes text, if there is one."""
        import transformers

        kinds = {
            "AutoModelForCausalLM": transformers.MODEL_FOR_CAUSAL_LM_MAPPING,
            "AutoModelForImageTextToText": transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING,
        }
        if self.config.is_encoder_decoder:
            del kinds["AutoModelForCausalLM"]
            kinds = {"AutoModelForSeq2SeqLM": transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING} | kinds
        return next((kind for kind, mapping in kinds.items() if type(self.config) in mapping), None)

    def network(self, dtype: str) -> Any:
        """Load the model. Weights that the files lack are set to NaN, so that any use of them is noticed."""
        import torch

        model, report = self.load(
            self._writer or "AutoModel", dtype=getattr(torch, dtype), output_loading_info=True
        )
        for name, weights in model.named_parameters():
            if name in report["missing_keys"]:
                weights.data.fill_(torch.nan)
                self.untrained.append(name)
        return model.eval()

    def other_purpose(self) -> str | None:
        """The class that the model was saved as, if that class cannot generate text. Otherwise None.

        Missing weights would not reveal a classifier, because a language-model head that is tied to the embeddings has
        no weights of its own. A model saved without any head may have been trained with such a tied head, so it is
        allowed.
        """
        import transformers

        saved = (self.config.architectures or [self.config.model_type])[0]
        kind = getattr(transformers, saved, None)
        headless = saved.endswith("Model")
        writes = headless or not hasattr(kind, "can_generate") or kind.can_generate()  # type: ignore[union-attr]
        return None if self._writer and writes else saved


def _worth_showing(record: logging.LogRecord) -> bool:
    """A log filter that drops the harmless warning about untied weights which every FLAN-T5 checkpoint causes."""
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
