"""Writes SmolLM2-135M-Instruct as a 16-bit GGUF file, for scripts/try-llama.

Usage: convert_smollm.py MODEL_FOLDER OUTPUT
Needs gguf, numpy and safetensors.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from numpy.typing import NDArray


def read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))


def add_dimensions(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    settings = read_json(folder / "tokenizer_config.json")
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {added["content"] for added in tokenizer["added_tokens"]}
    kind = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [kind.CONTROL if token in special else kind.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(ids[settings["bos_token"]])
    writer.add_eos_token_id(ids[settings["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings["chat_template"])


def widen(tensor: dict[str, Any]) -> NDArray[np.float32]:
    """numpy has no bfloat16, which is the upper half of a float32."""
    if tensor["dtype"] != "BF16":
        sys.exit(f"expected BF16 weights, found {tensor['dtype']}")
    bits = np.frombuffer(tensor["data"], dtype="<u2").astype(np.uint32) << 16
    return bits.view(np.float32).reshape(tensor["shape"])


def interleave(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring rows; the source pairs a head's two halves."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.transpose(0, 2, 1, 3).reshape(weights.shape)


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = dict(safetensors.deserialize((folder / "model.safetensors").read_bytes()))
    for source in sorted(tensors):
        name = names.get_name(source, try_suffixes=[".weight"])
        if name is None:
            sys.exit(f"llama.cpp has no name for the tensor {source}")
        weights = widen(tensors[source])
        if ".q_proj." in source:
            weights = interleave(weights, config["num_attention_heads"])
        elif ".k_proj." in source:
            weights = interleave(weights, config["num_key_value_heads"])
        # llama.cpp needs the norms in 32 bits.
        is_norm = weights.ndim == 1
        writer.add_tensor(name, weights if is_norm else weights.astype(np.float16))


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    config = read_json(folder / "config.json")
    writer = gguf.GGUFWriter(sys.argv[2], "llama")
    add_dimensions(writer, config)
    add_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
