"""Whatever the order of events, a request is sent at most once and gets exactly one outcome."""

from concurrent.futures import Future

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_aite.browser.errors import ConnectionLost
from pytest_aite.browser.exchange import Exchange
from pytest_aite.browser.messages import Answer, Presence

AGENTS = st.sampled_from(["a", "b"])
EVENTS = st.one_of(
    st.tuples(st.sampled_from(["request", "request", "joined", "left", "abandon"]), AGENTS),
    st.tuples(st.sampled_from(["answer", "gone", "give up"]), st.integers(0, 12)),
    st.tuples(st.sampled_from(["connect", "disconnect"]), st.none()),
)


@given(st.lists(EVENTS, max_size=40))
@settings(max_examples=500)
def test_each_request_has_one_outcome(events):
    exchange, sent, outcomes, answered = Exchange(), [], [], set()
    for kind, value in [("connect", None), ("joined", "a"), *events, ("disconnect", None)]:
        match kind:
            case "request":
                # A Future refuses a second outcome.
                outcomes.append(Future())
                exchange.request(value, "click", len(outcomes) - 1, outcomes[-1])
            case "joined" | "left":
                exchange.receive(Presence(type=kind, agent=value))
            case "abandon":
                exchange.abandon(value)
            case "answer" | "gone":
                request = next((one for one in sent if one["id"] == value), {"params": "unasked"})
                if request in sent and kind == "answer" and not outcomes[request["params"]].done():
                    answered.add(request["params"])
                exchange.receive(
                    Answer(
                        type="answer", id=value, result=request["params"], error=None if kind == "answer" else "gone"
                    )
                )
            case "give up" if value < len(outcomes):
                outcomes[value].cancel()
            case "connect":
                exchange.connect(sent.append)
            case "disconnect":
                exchange.disconnect()

    assert len({request["params"] for request in sent}) == len({request["id"] for request in sent}) == len(sent)
    for number, outcome in enumerate(outcomes):
        assert outcome.done()
        if number in answered:
            assert outcome.result() == number
        elif not outcome.cancelled():
            assert isinstance(outcome.exception(), ConnectionLost)
