"""Tiny base models with random weights, as Hugging Face stores them."""

import json

import numpy as np

from tests.helpers import own_rows

WIDTH, BLOCKS = 16, 2


def write_tokenizer(folder):
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=360, initial_alphabet=alphabet, special_tokens=["<|endoftext|>"], show_progress=False
    )
    tokenizer.train_from_iterator([f" {text}" for row in own_rows() for text in row.values()], trainer)
    tokenizer.save(str(folder / "tokenizer.json"))
    return tokenizer.get_vocab_size()


def llama(words):
    config = {
        "model_type": "llama", "vocab_size": words, "num_hidden_layers": BLOCKS, "num_attention_heads": 4,
        "num_key_value_heads": 2, "hidden_size": WIDTH, "intermediate_size": 32, "tie_word_embeddings": True,
        "rope_theta": 10_000, "rms_norm_eps": 1e-5,
    }  # fmt: skip
    block = {
        "input_layernorm": (WIDTH,), "post_attention_layernorm": (WIDTH,), "self_attn.q_proj": (WIDTH, WIDTH),
        "self_attn.k_proj": (8, WIDTH), "self_attn.v_proj": (8, WIDTH), "self_attn.o_proj": (WIDTH, WIDTH),
        "mlp.gate_proj": (32, WIDTH), "mlp.up_proj": (32, WIDTH), "mlp.down_proj": (WIDTH, 32),
    }  # fmt: skip
    shapes = {f"model.layers.{n}.{name}.weight": shape for n in range(BLOCKS) for name, shape in block.items()}
    return config, shapes | {"model.embed_tokens.weight": (words, WIDTH), "model.norm.weight": (WIDTH,)}


def gpt2(words):
    config = {
        "model_type": "gpt2", "vocab_size": words, "n_layer": BLOCKS, "n_head": 2, "n_embd": WIDTH,
        "resid_pdrop": 0.1, "n_positions": 128,
    }  # fmt: skip
    block = {
        "ln_1": (WIDTH,), "ln_2": (WIDTH,), "attn.c_attn": (WIDTH, 3 * WIDTH), "attn.c_proj": (WIDTH, WIDTH),
        "mlp.c_fc": (WIDTH, 4 * WIDTH), "mlp.c_proj": (4 * WIDTH, WIDTH),
    }  # fmt: skip
    layers = {f"h.{n}.{name}": shape for n in range(BLOCKS) for name, shape in block.items()} | {"ln_f": (WIDTH,)}
    shapes = {
        f"{name}.{part}": s if part == "weight" else s[-1:] for name, s in layers.items() for part in ("weight", "bias")
    }
    return config, shapes | {"wte.weight": (words, WIDTH), "wpe.weight": (128, WIDTH)}


def write_base(folder, family=llama, seed=0):
    from safetensors.numpy import save_file

    folder.mkdir()
    config, shapes = family(write_tokenizer(folder))
    (folder / "config.json").write_text(json.dumps(config))
    random = np.random.default_rng(seed)

    def start(name, shape):
        is_gain = len(shape) == 1 and name.endswith("weight")
        scale = 1.0 if "embed" in name or "wte" in name else 0.2
        return (is_gain + scale * random.standard_normal(shape)).astype("float32")

    save_file({name: start(name, shape) for name, shape in shapes.items()}, str(folder / "model.safetensors"))
    return str(folder)
