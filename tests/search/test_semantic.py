"""With the real model, which is downloaded on the first run."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from memjog.index import model
from memjog.index.database import index_path
from memjog.search import semantic

HUB_HOME = os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")  # before HOME is scratch
NOTES = {
    "colours": "The user is colour-blind: avoid red and green in charts.",
    "hosting": "We deploy to Vercel from the main branch.",
    "payments": "Stripe webhooks must be verified with the signing secret.",
    "pets": "The office dog is a beagle named Biscuit.",
}
QUESTION = "which puppy breed lives at work?"


@pytest.fixture
def folder(home, monkeypatch):
    monkeypatch.setenv("HF_HOME", HUB_HOME)
    try:
        return model.fetch(str(home / "elsewhere"), model.DEFAULT_MODEL)
    except model.NoModelError as error:
        pytest.skip(str(error))


@pytest.fixture
def notes(memjog, user, write):
    for name, text in NOTES.items():
        write(user / f"{name}.md", text)
    memjog.configure("semantic", True)
    return memjog


@pytest.fixture
def embedded(monkeypatch, folder):
    """The texts that the model is given from now on."""
    texts, embed = [], model.Model.embed
    model.load(folder, model.mark(folder), briefly=False)
    monkeypatch.setattr(model.Model, "embed", lambda self, text: texts.append(text) or embed(self, text))
    return texts


def vector_count(memjog):
    with closing(sqlite3.connect(index_path(memjog.home))) as db:
        return db.execute("SELECT count(*) FROM vectors").fetchone()[0]


def test_search_finds_by_meaning_what_shares_no_word(folder, notes):
    (hit,) = notes.search(QUESTION, explain=True)
    assert (hit.name, list(hit.explanation)) == ("pets", ["meaning"])
    assert notes.search("xqzt vbnm") == []
    notes.configure("semantic", False)
    assert notes.search(QUESTION) == []


def test_reload_embeds_with_progress(folder, notes):
    heard = []
    assert notes.reload(progress=lambda *step: heard.append(step)).model == model.DEFAULT_MODEL
    assert len(heard) == vector_count(notes) == len(NOTES)
    assert heard[-1][1] == heard[-1][2]


def test_only_changed_passages_are_embedded_again_and_vectors_go_with_their_memory(notes, user, write, embedded):
    log = "".join(f"Line {number} of a long log of nothing much.\n" for number in range(70))
    write(user / "log.md", log)
    notes.reload()
    embedded.clear()
    write(user / "log.md", log + "The last word.")
    notes.reload()
    assert [text[-14:] for text in embedded] == ["The last word."]
    (user / "log.md").unlink()
    notes.configure("semantic", False)
    notes.reload()
    assert vector_count(notes) == len(NOTES)


def test_a_memory_that_waits_for_its_vectors_is_still_found_by_keywords(folder, notes, user, write, monkeypatch):
    notes.reload()
    monkeypatch.setattr(semantic, "_SEARCH_SECONDS", -1)
    write(user / "queue.md", "Kafka carries the shipment events.")
    assert notes.search("kafka")[0].name == "queue"
    assert vector_count(notes) == len(NOTES)


def test_a_folder_can_hold_the_model_and_a_change_of_model_embeds_anew(folder, notes, home, embedded):
    notes.reload()
    shutil.copytree(folder, home / "mine")
    notes.configure("semantic_model", "~/mine")
    embedded.clear()
    assert notes.reload().model == "~/mine"
    assert set(NOTES.values()) <= set(embedded)


def test_a_damaged_model_is_reported_and_keywords_serve(folder, notes, home, write):
    write(home / "mine" / "model.onnx", b"not a model")
    write(home / "mine" / "tokenizer.json", "{}")
    notes.configure("semantic_model", "~/mine")
    assert "cannot be loaded" in notes.reload().problems[0]
    assert notes.search("beagle")[0].name == "pets"


@pytest.mark.slow
def test_the_hook_jogs_by_meaning_without_the_shell_s_variables(folder, notes, hook, monkeypatch):
    prompt = "what breed of puppy do we keep at work?"
    notes.reload()
    monkeypatch.delenv("HF_HOME")
    assert not hook("UserPromptSubmit", prompt="thanks, carry on").text
    assert "pets" in hook("UserPromptSubmit", prompt=prompt).text


@pytest.mark.slow
def test_with_no_model_keywords_serve_nothing_is_downloaded_and_doctor_says_so(notes, run, hook, home, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(home / "hub"))
    monkeypatch.delenv("HF_HUB_CACHE", raising=False)
    assert "payments" in hook("UserPromptSubmit", prompt="handle the stripe refund webhook").text
    assert run("search", "beagle", "--json").json[0]["name"] == "pets"
    assert "keywords serve" in run("doctor", status=None).stdout
    assert not (home / "hub").exists()
    assert "keywords serve" in run("reload", env={"HF_HUB_OFFLINE": "1"}).stderr
