"""Run a pretrained model. Only this module needs the extra `embed`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from prebias.errors import InputError
from prebias.reading.images import read_image
from prebias.screening.embedding import eight_bits

_TOKENS, _SIDE = 256, 256
_SAFE = {"trust_remote_code": False}


def _picture(item: str | np.ndarray) -> Image.Image:
    pixels = item if isinstance(item, np.ndarray) else read_image(item, _SIDE)
    if isinstance(pixels, str):
        raise InputError(pixels)
    pixels = np.atleast_3d(eight_bits(pixels))
    picture = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", picture.size, "grey"), picture).convert("RGB")


class Encoder:
    """The weights load at the first `encode`. They are never unpickled, and no model's code runs.

    `identity` changes whenever the weights do.
    """

    def __init__(self, model: str, *, images: bool) -> None:
        self.name, self.images = model, images
        transformers.logging.set_verbosity_error()
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        with self._loading():
            self.config = transformers.AutoConfig.from_pretrained(model, **_SAFE)
        if hasattr(self.config, "vocab_size") == images:
            raise InputError(f"{model} is not a model of {'images' if images else 'text'}.")
        # On the hub, this folder is named for the model's commit.
        folder = Path(transformers.utils.cached_file(model, "config.json")).parent.resolve()
        weights = folder.glob("*.safetensors") if Path(model).is_dir() else []
        self.identity = repr([str(folder), *sorted(x.stat().st_mtime_ns for x in weights)]).encode()

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, ImportError) as error:
            cause = str(error).strip().splitlines()[0]
            raise InputError(f"Cannot load the model {self.name!r}: {cause}") from error

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        reader = transformers.AutoImageProcessor if self.images else transformers.AutoTokenizer
        with self._loading():
            model = transformers.AutoModel.from_pretrained(
                self.name, use_safetensors=True, dtype=torch.float32, **_SAFE
            )
            prepare = reader.from_pretrained(self.name, **_SAFE)
        if not self.images and prepare.pad_token is None:
            prepare.pad_token = prepare.eos_token
        model = model.get_encoder() if self.config.is_encoder_decoder else model
        return prepare, model.eval().to("cuda" if torch.cuda.is_available() else "cpu")

    def encode(self, items: Sequence[Any]) -> np.ndarray:
        """Vectors of length 1: the mean over a text's tokens, or an image's summary."""
        prepare, model = self._parts
        if self.images:
            inputs = prepare(images=[*map(_picture, items)], return_tensors="pt")
        else:
            length = min(_TOKENS, prepare.model_max_length)
            inputs = prepare(
                items, padding=True, truncation=True, max_length=length, return_tensors="pt"
            )
        with torch.inference_mode():
            states = model(**inputs.to(model.device)).last_hidden_state
        if not self.images:
            states = (states * inputs["attention_mask"][..., None]).sum(dim=1)
        else:  # A convolutional network gives a grid, and a transformer a token for the whole.
            states = states.mean(dim=(2, 3)) if states.ndim == 4 else states[:, 0]
        return torch.nn.functional.normalize(states).cpu().numpy()
