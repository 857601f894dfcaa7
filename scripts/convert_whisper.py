"""Writes a Whisper model from the Hugging Face hub in whisper.cpp's format, for scripts/try-whisper.

Usage: convert_whisper.py MODEL_FOLDER OUTPUT
Needs numpy and safetensors.
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

MAGIC = 0x67676D6C
HALF_PRECISION = 1
DIMENSIONS = (
    "vocab_size",
    *("max_source_positions", "d_model", "encoder_attention_heads", "encoder_layers"),
    *("max_target_positions", "d_model", "decoder_attention_heads", "decoder_layers"),
    "num_mel_bins",
)
# Parts of a tensor's name, in the order in which they are replaced.
RENAMED = {
    "model.": "",
    "layers": "blocks",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "final_layer_norm": "mlp_ln",
    "_layer_norm": "_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
}


def read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))


def numbers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def vocabulary(ids: dict[str, int]) -> Iterator[bytes]:
    """In the file, a byte that does not print is written as a character from U+0100 on."""
    hidden = [*range(33), *range(127, 161), 173]
    to_byte = {256 + place: byte for place, byte in enumerate(hidden)}
    yield numbers(len(ids))
    for token in sorted(ids, key=ids.__getitem__):
        raw = token.translate(to_byte).encode("latin-1")
        yield numbers(len(raw)) + raw


def tensor(name: str, values: NDArray[Any]) -> bytes:
    for old, new in RENAMED.items():
        name = name.replace(old, new)
    is_half = values.ndim > 1 and "positional" not in name
    if "conv" in name and values.ndim == 1:
        values = values[:, None]
    head = numbers(values.ndim, len(name), is_half, *reversed(values.shape))
    return bytes(head + name.encode() + values.astype("<f2" if is_half else "<f4").tobytes())


def main() -> None:
    source, output = map(Path, sys.argv[1:])
    config = read_json(source / "config.json")
    filters = np.array(read_json(source / "preprocessor_config.json")["mel_filters"], "<f4")
    with output.open("wb") as file:
        file.write(numbers(MAGIC, *(config[key] for key in DIMENSIONS), HALF_PRECISION))
        file.write(numbers(*filters.shape) + filters.tobytes())
        file.writelines(vocabulary(read_json(source / "vocab.json")))
        file.writelines(tensor(*named) for named in load_file(source / "model.safetensors").items())


if __name__ == "__main__":
    main()
