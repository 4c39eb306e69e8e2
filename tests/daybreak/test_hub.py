import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import save

from daybreak.setup import hub as client
from daybreak.setup import models, small_models
from memory.errors import DaybreakError
from tests.support.hub import Hub, sha256
from tools.model.ollama import ollama_server
from tools.model.small import encoder
from tools.model.small.catalog import SmallModel

CHUNK = client.CHUNK_BYTES
CONTENT = random.Random(1).randbytes(4 * CHUNK + 5)


@pytest.fixture
def hub(site, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"{site.url}/")
    monkeypatch.delenv("LOCAL_ONLY")
    monkeypatch.setattr(client, "PAUSE_SECONDS", (0, 0))
    return Hub(site)


@pytest.fixture
def file(hub):
    return hub.publish("maker/model", {"model.bin": CONTENT})[0]


@pytest.mark.parametrize(
    ("faults", "starts"),
    [
        ([slice(CHUNK)] * 4, [0, 1, 2, 3, 4]),
        ([429, 503, slice(2 * CHUNK), 408, slice(0)], [0, 0, 0, 2, 2, 2]),
    ],
)
def test_a_cut_connection_or_a_busy_server_is_tried_again_from_where_it_stopped(hub, file, tmp_path, faults, starts):
    hub.faults = list(faults)
    client.download(file, tmp_path)
    assert (tmp_path / file.name).read_bytes() == CONTENT
    assert [start / CHUNK for _, start in hub.downloads] == starts


@pytest.mark.parametrize("knows_ranges", [True, False])
@pytest.mark.parametrize("left", [b"", CONTENT[:99], CONTENT, bytes(99), bytes(len(CONTENT)), CONTENT * 2], ids=len)
def test_whatever_was_left_the_file_ends_right(hub, file, tmp_path, left, knows_ranges):
    hub.knows_ranges = knows_ranges
    (tmp_path / file.name).write_bytes(left)
    client.download(file, tmp_path)
    assert (tmp_path / file.name).read_bytes() == CONTENT


@pytest.mark.parametrize(("faults", "tries", "cause"), [([503] * 9, 3, "HTTP 503"), ([403], 1, "HTTP 403")])
def test_a_refusal_ends_it_and_names_no_signed_address(hub, file, tmp_path, faults, tries, cause):
    hub.faults = list(faults)
    with pytest.raises(DaybreakError, match=cause) as error:
        client.download(file, tmp_path)
    assert len(hub.downloads) == tries and "SIGNED" not in str(error.value)


def test_a_server_that_starts_over_and_always_hangs_up_is_given_up(hub, file, tmp_path):
    hub.knows_ranges, hub.faults = False, [slice(CHUNK)] * 99
    with pytest.raises(DaybreakError, match=r"connection to 127\.0\.0\.1 failed"):
        client.download(file, tmp_path)
    assert len(hub.downloads) == 4


@pytest.mark.parametrize(("address", "cause"), [("http://127.0.0.1:{}", "connection"), ("127.0.0.1:{}", "HF_ENDPOINT")])
def test_offline_it_does_not_wait(file, tmp_path, monkeypatch, closed_port, address, cause):
    monkeypatch.setenv("HF_ENDPOINT", address.format(closed_port))
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=lambda seconds: pytest.fail("it waited")))
    with pytest.raises(DaybreakError, match=cause):
        client.download(file, tmp_path)


@pytest.mark.parametrize("served", [CONTENT[::-1], CONTENT * 3], ids=len)
def test_other_content_is_refused_and_removed(hub, file, tmp_path, served):
    hub.publish(file.repo, {file.name: served})
    with pytest.raises(DaybreakError, match="wrong checksum"):
        client.download(file, tmp_path)
    assert not (tmp_path / file.name).exists()


def test_no_login_is_sent_and_nothing_else_is_asked_for(hub, file, site, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login ada password hunter2\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    client.download(client.listing(file.repo)[file.name], tmp_path)
    assert [visit.headers["Authorization"] for visit in site.requests] == [None] * 3


def test_a_listing_is_read_to_its_last_page_without_names_that_leave_the_folder(hub, site):
    def entries(*names):
        return [{"type": "file", "path": name, "size": 1, "oid": ""} for name in names]

    more = site.add("/more", entries("sub/b.gguf", "../c.gguf", "/d.gguf", "C:e.gguf", "..\\f.gguf"))
    site.add("/api/models/a/b/tree/main", entries("a.gguf"), headers={"Link": f'<{more}>; rel="next"'})
    assert list(client.listing("a/b")) == ["a.gguf", "sub/b.gguf"]


@pytest.mark.parametrize("page", ["<html>Sign in to the Wi-Fi</html>", {"error": "no"}, [{}]])
def test_a_page_that_is_no_listing_is_named(hub, site, page):
    site.add("/api/models/a/b/tree/main", page)
    with pytest.raises(client.NoSuchRepo, match="no list of files"):
        client.listing("a/b")


@pytest.fixture
def tiny(hub, no_small_models, monkeypatch):
    """A BERT of one layer with random weights, as the only small model."""
    width, words, numbers = 8, 30_000, np.random.default_rng(1)
    matrices = {f"embeddings.{name}_embeddings": words for name in ("word", "position")}
    matrices |= {"embeddings.token_type_embeddings": 2, "pooler.dense": width, "classifier": 1}
    layer = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    matrices |= {f"encoder.layer.0.{name}": width for name in [*layer, "intermediate.dense", "output.dense"]}
    norms = [f"{at}.LayerNorm" for at in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output")]
    shapes = {name: (rows, width) for name, rows in matrices.items()} | dict.fromkeys(norms, (width,))
    tensors = {
        f"bert.{name}.{part}": numbers.standard_normal(size, np.float32)
        for name, shape in shapes.items()
        for part, size in [("weight", shape), ("bias", shape[0])]
    }
    config = {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2, "layer_norm_eps": 1e-12}
    pieces = {"type": "WordPiece", "unk_token": "?", "continuing_subword_prefix": "##", "max_input_chars_per_word": 99}
    tokenizer = {"version": "1.0", "added_tokens": [], "model": pieces | {"vocab": {"?": 0, "a": 1}}}
    files = {"model.safetensors": save(tensors), "config.json": json.dumps(config).encode()}
    files["tokenizer.json"] = json.dumps(tokenizer).encode()
    model = SmallModel(
        "testing", "maker/tiny", "abc", *((f.size, f.digest) for f in hub.publish("maker/tiny", files, "abc"))
    )
    monkeypatch.setattr(small_models, "SMALL_MODELS", [model])
    monkeypatch.setattr(small_models, "unpack_identifier", lambda: None)
    return model


def kept_beside(model):
    return {path.name for path in model.folder.parent.iterdir()} - {"download.lock", model.folder.name}


def test_after_ctrl_c_the_small_models_go_on_and_leave_nothing_behind(hub, tiny, monkeypatch):
    def interrupted(chunks, name, total):
        for count, chunk in enumerate(chunks):
            if count == 2:
                raise KeyboardInterrupt
            yield chunk

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(client.progress, "track", interrupted)
        small_models.ensure_small_models()
    assert not tiny.is_fetched
    (tiny.folder.parent / "tmp-my-work/notes").mkdir(parents=True)
    small_models.ensure_small_models()
    assert hub.downloads[3:] == [("model.safetensors", 2 * CHUNK)]
    assert encoder.load(tiny.folder).embed(["a"]).shape == (1, 8) and kept_beside(tiny) == {"tmp-my-work"}


def test_two_starts_at_once_download_once(hub, tiny):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: small_models.ensure_small_models(), range(2)))
    assert len(hub.downloads) == 3 and small_models.works(tiny)


@pytest.mark.parametrize("damage", [lambda whole: whole[:-99], lambda whole: whole[:999].ljust(len(whole), b"\0")])
def test_a_damaged_model_is_fetched_again(hub, tiny, damage):
    small_models.ensure_small_models()
    whole = (tiny.folder / "model.bin").read_bytes()
    encoder._loaded.cache_clear()
    (tiny.folder / "model.bin").write_bytes(damage(whole))
    small_models.ensure_small_models()
    assert (tiny.folder / "model.bin").read_bytes() == whole


@pytest.fixture
def full_disk(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1000))


def test_a_full_disk_is_named_before_the_small_models_download(tiny, site, full_disk):
    with pytest.raises(DaybreakError, match=r"needs \d\.\d MB .* 1\.0 kB is free"):
        small_models.ensure_small_models()
    assert not site.requests


@pytest.fixture
def repos(hub, scripted):
    """Repos for an Ollama that converts no safetensors."""
    for repo in ("maker/Chat", "maker/Plain", models.FALLBACK_EMBEDDER):
        hub.publish(repo, {"model.safetensors": b"weights", "config.json": b"{}"})
    hub.publish("maker/Chat-GGUF", {"chat-f16.gguf": b"wide", "chat-q4_k_m.gguf": CONTENT, "mmproj.gguf": b"eyes"})
    hub.publish(models.GGUF_COPIES[models.FALLBACK_EMBEDDER], {"m-Q4_K_M.gguf": b"coarse", "m-Q8_0.gguf": CONTENT})
    scripted.site.add("/api/tags", {"models": []})
    scripted.site.add("/api/version", {"version": "0.40.6"})
    scripted.site.add(f"/api/blobs/sha256:{sha256(CONTENT)}", "")
    scripted.site.add("/api/create", scripted.events({"status": "success"}))
    return hub


@pytest.mark.parametrize(
    ("repo", "name", "file"),
    [("maker/Chat", "chat", "chat-q4_k_m.gguf"), (models.FALLBACK_EMBEDDER, "all-minilm-l6-v2", "m-Q8_0.gguf")],
)
def test_todays_ollama_gets_gguf_and_a_broken_download_goes_on(repos, scripted, home, capsys, repo, name, file):
    repos.faults = [slice(CHUNK), 404]
    with pytest.raises(DaybreakError, match="will go on"):
        models.add(ollama_server(), repo)
    assert "1.0 MB" in capsys.readouterr().out
    assert models.add(ollama_server(), repo) == name
    created = scripted.site.requests[-1].json
    assert list(created["files"]) == [file] and "quantize" not in created
    assert repos.downloads[-1] == (file, CHUNK) and not list((home / "downloads").iterdir())


def test_safetensors_go_to_an_ollama_that_converts_them(repos, scripted):
    scripted.site.add("/api/version", {"version": "0.24.0"})
    for content in (b"weights", b"{}"):
        scripted.site.add(f"/api/blobs/sha256:{sha256(content)}", "")
    models.add(ollama_server(), "maker/Plain")
    assert list(scripted.site.requests[-1].json["files"]) == ["model.safetensors", "config.json"]


@pytest.mark.parametrize(("repo", "said"), [("maker/Plain", "only safetensors"), ("maker/Chat", "1.0 kB is free")])
def test_what_cannot_be_imported_is_refused_before_the_download(repos, cli, full_disk, repo, said):
    assert said in cli("model", "add", repo).err and not repos.downloads
