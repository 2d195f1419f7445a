"""A real `llama-server` on the loopback, with a model that is small enough for tests and too weak for use.

The first run fetches the server from conda-forge and the model from Hugging Face, into the download cache.
"""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection

import gguf
import numpy as np
import safetensors
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from kgstore import Settings
from kgstore.downloads.conda import fetch_environment
from kgstore.downloads.hub import HubFiles, fetch_files
from kgstore.progress import silent

MODEL = HubFiles(
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    None,
    ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"],
)
CONTEXT = 4096


@contextmanager
def llama_server(log):
    """Yields the URL of a server that always picks the likeliest token."""
    cache = Settings().cache
    programs = fetch_environment(cache / "llama.cpp-9222", "llama.cpp", "llama.cpp ==9222 cpu*", silent)
    model = fetch_files(cache / "SmolLM2-135M-Instruct-gguf", MODEL, silent, None, _convert) / "model.gguf"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [programs / "bin" / "llama-server", "-m", model, "--host", "127.0.0.1", "--port", port]
    # One thread: llama.cpp's threads spin while they wait for each other, which is slow on a busy machine.
    command += ["-c", CONTEXT, "--temp", 0, "--threads", 1]
    # On a CPU, replies come several times faster this way.
    command += ["--flash-attn", "off", "--cache-type-k", "f32", "--cache-type-v", "f32"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
    with (
        log.open("wb") as output,
        subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, env=environment) as server,
    ):
        try:
            _wait_until_loaded(server, port, log)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@retry(retry=retry_if_exception_type(OSError), wait=wait_fixed(0.1), stop=stop_after_delay(120), reraise=True)
def _wait_until_loaded(server, port, log):
    assert server.poll() is None, log.read_text(errors="replace")
    connection = HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        connection.request("GET", "/health")
        if connection.getresponse().status != 200:
            raise ConnectionError("The model is still loading.")
    finally:
        connection.close()


def _convert(checkpoint, folder):
    """Writes a Llama checkpoint as GGUF. llama.cpp's own converter needs torch."""
    config = json.loads((checkpoint / "config.json").read_bytes())
    writer = gguf.GGUFWriter(folder / "model.gguf", "llama")
    for add, name in {
        writer.add_context_length: "max_position_embeddings",
        writer.add_block_count: "num_hidden_layers",
        writer.add_embedding_length: "hidden_size",
        writer.add_feed_forward_length: "intermediate_size",
        writer.add_head_count: "num_attention_heads",
        writer.add_head_count_kv: "num_key_value_heads",
        writer.add_layer_norm_rms_eps: "rms_norm_eps",
        writer.add_rope_freq_base: "rope_theta",
    }.items():
        add(config[name])
    _add_vocabulary(writer, checkpoint)
    _add_weights(writer, checkpoint, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_vocabulary(writer, checkpoint):
    tokenizer = json.loads((checkpoint / "tokenizer.json").read_bytes())
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(kinds)
    gguf.SpecialVocab(checkpoint, load_merges=True).add_to_gguf(writer)


def _add_weights(writer, checkpoint, config):
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    # Rotary embeddings pair each row of a head with the one half a head on. llama.cpp pairs neighbours.
    interleaved = np.arange(head_size).reshape(2, -1).T.ravel()
    for source, tensor in safetensors.deserialize((checkpoint / "model.safetensors").read_bytes()):
        name = names.get_name(source, try_suffixes=[".weight"])
        raw = np.frombuffer(tensor["data"], np.uint8)
        weights = gguf.dequantize(raw, gguf.GGMLQuantizationType[tensor["dtype"]]).reshape(tensor["shape"])
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            weights = np.vstack([head[interleaved] for head in np.split(weights, len(weights) // head_size)])
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim > 1 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)
