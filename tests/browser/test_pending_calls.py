"""Whatever the order of events, a request is numbered once and gets exactly one outcome."""

from concurrent.futures import Future

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_aite.browser.agent.messages import AgentAnswer
from pytest_aite.browser.agent.pending_calls import PendingCalls
from pytest_aite.browser.errors import ConnectionLost

EVENTS = st.tuples(
    st.sampled_from([*["request", "answer"] * 4, "fail", "give up", "open", "close"]), st.integers(0, 12)
)


@given(st.lists(EVENTS, max_size=40))
@settings(max_examples=500)
def test_each_request_has_one_outcome(events):
    exchange, sent, outcomes, answered, is_closed = PendingCalls("a"), [], [], set(), False
    for kind, value in [("open", 0), *events, ("close", 0)]:
        match kind:
            case "request":
                # A Future refuses a second outcome.
                outcomes.append(Future())
                request = exchange.request("click", len(outcomes) - 1, outcomes[-1])
                assert (request is None) == is_closed
                sent += [request] if request else []
            case "answer":
                request = next((one for one in sent if one["id"] == value), {"params": "unasked"})
                if request in sent and not outcomes[request["params"]].done():
                    answered.add(request["params"])
                exchange.receive(AgentAnswer(type="answer", agent="a", id=value, result=request["params"]))
                assert request not in exchange.unanswered()
            case "fail":
                exchange.fail(value)
            case "give up" if value < len(outcomes):
                outcomes[value].cancel()
            case "open":
                exchange.open()
            case "close":
                exchange.close()
                is_closed = True

    assert [request["id"] for request in sent] == list(range(1, len(sent) + 1))
    for number, outcome in enumerate(outcomes):
        assert outcome.done()
        if number in answered:
            assert outcome.result() == number
        elif not outcome.cancelled():
            assert isinstance(outcome.exception(), ConnectionLost)
