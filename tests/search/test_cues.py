import pytest

CUES = ["the customer wants their money back", "src/billing/**", "退款很慢"]


@pytest.mark.parametrize("query", ["money back", '"wants their money"', "src/billing", "退款"])
def test_a_memory_is_found_by_its_cues_and_shown_by_its_text(memjog, query):
    memjog.save("Refunds take five days.", name="refunds", cues=CUES)
    memjog.save("The office is closed on Fridays.", name="office")
    assert [(hit.name, hit.snippet) for hit in memjog.search(query)] == [("refunds", "Refunds take five days.")]


def test_cues_and_text_add_up(memjog):
    memjog.save("Refunds take five days.", name="a")
    memjog.save("Refunds need a receipt.", name="b", cues=["an angry customer"])
    memjog.save("Coupons never expire.", name="c", cues=["an angry customer"])
    first = memjog.search("refunds for an angry customer", explain=True)[0]
    assert (first.name, sum(first.explanation.values())) == ("b", pytest.approx(first.score, abs=0.001))
