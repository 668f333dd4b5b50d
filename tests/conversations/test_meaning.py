"""With the real model, which is downloaded on the first run."""

from tests.search.test_semantic import QUESTION, folder  # noqa: F401 - a fixture


def test_with_semantic_on_a_conversation_is_found_by_its_meaning(memjog, found, talk, folder):  # noqa: F811
    talk("pets", "Our office dog is a beagle named Biscuit.", "> Noted.")
    talk("hosting", "We deploy to Vercel from the main branch.", "> Noted.", day=1)
    assert found(QUESTION) == []
    memjog.configure("semantic", True)
    memjog.configure("semantic_model", folder)
    assert found(QUESTION) == ["pets"]


def test_without_the_model_keywords_serve_and_that_is_said(memjog, talk):
    talk("pets", "Our office dog is a beagle.")
    memjog.configure("semantic", True)
    memjog.configure("semantic_model", "./missing")
    found = memjog.conversations.search("beagle")
    assert (len(found.results), found.notes[0].startswith("Keywords served alone.")) == (1, True)
