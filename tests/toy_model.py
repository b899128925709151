"""A GGUF file that llama.cpp loads in a moment. It is no language model: whatever it reads, it writes "a" for ever."""

import gguf
import numpy as np

# Like SmolLM3's first template, it prints only `content`, and knows the definitions only as `xml_tools`.
TEMPLATE = """{%- for tool in xml_tools or [] %}{{ tool | tojson }}
{% endfor -%}
{%- for message in messages %}[{{ message.role }}]
{{ message.content }}[end]
{% endfor -%}
{%- if add_generation_prompt %}[assistant]
{% if not enable_thinking %}<think></think>{% endif %}{% endif -%}"""
WIDTH = 32


def write_toy(path, architecture="smollm3", layers=1):
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_context_length(8192)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(layers)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.UNKNOWN, *[gguf.TokenType.CONTROL] * 2, *[gguf.TokenType.BYTE] * 256])
    writer.add_chat_template(TEMPLATE)

    output = np.zeros((len(tokens), WIDTH), np.float32)
    output[tokens.index("<0x61>")] = 1
    writer.add_tensor("output.weight", output)
    writer.add_tensor("token_embd.weight", np.ones_like(output))
    writer.add_tensor("output_norm.weight", np.ones(WIDTH, np.float32))
    for layer in range(layers):
        for name in ("attn_norm", "ffn_norm"):
            writer.add_tensor(f"blk.{layer}.{name}.weight", np.ones(WIDTH, np.float32))
        for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
            writer.add_tensor(f"blk.{layer}.{name}.weight", np.zeros((WIDTH, WIDTH), np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
