"""Converts ibm-granite/granite-4.0-350m (dense, bf16 safetensors) to a Q8_0 GGUF, without torch.

Usage: python to_gguf.py MODEL_DIR OUT.gguf
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np

Json = dict[str, Any]

Q8 = gguf.GGMLQuantizationType.Q8_0


def read_tensors(file: Path) -> Iterator[tuple[str, Any]]:
    raw = file.read_bytes()
    data = 8 + int.from_bytes(raw[:8], "little")
    header = json.loads(raw[8:data])
    header.pop("__metadata__", None)
    for name, tensor in header.items():
        start, end = (data + offset for offset in tensor["data_offsets"])
        weights = (np.frombuffer(raw[start:end], "<u2").astype("<u4") << 16).view("<f4").reshape(tensor["shape"])
        if "shared_mlp.input_linear" in name:
            gate, up = np.split(weights, 2)
            yield name.replace("shared_mlp.input_linear", "mlp.gate_proj"), gate
            yield name.replace("shared_mlp.input_linear", "mlp.up_proj"), up
        else:
            yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), weights


def add_architecture(writer: Any, config: Json) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["shared_intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def add_tokenizer(writer: Any, tokenizer: Json) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    added = {token["id"]: token["special"] for token in tokenizer["added_tokens"]}
    kinds = {True: gguf.TokenType.CONTROL, False: gguf.TokenType.USER_DEFINED, None: gguf.TokenType.NORMAL}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("dbrx")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([kinds[added.get(token)] for token in range(len(vocabulary))])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_add_bos_token(False)


def add_tensors(writer: Any, file: Path, config: Json) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in read_tensors(file):
        if heads := rotary_heads.get(name.split(".")[-2]):  # GGUF interleaves the two halves of each head.
            weights = weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        name = names.get_name(name, try_suffixes=(".weight",))
        if weights.ndim > 1:
            writer.add_tensor(name, gguf.quants.quantize(weights, Q8), raw_dtype=Q8)
        else:
            writer.add_tensor(name, weights)


def convert(model: Path, out: Path) -> None:
    config = json.loads((model / "config.json").read_text())
    writer = gguf.GGUFWriter(out, "granite")
    add_architecture(writer, config)
    add_tokenizer(writer, json.loads((model / "tokenizer.json").read_text()))
    writer.add_chat_template((model / "chat_template.jinja").read_text())
    add_tensors(writer, model / "model.safetensors", config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
