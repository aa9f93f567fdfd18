"""call refill to:HANDLE has:N target:N reserve:N. The profile pays what the account lacks, but keeps its reserve."""

from pytest_aite.checks import Check


def check(test: Check) -> None:
    to, has, target, reserve = test.args["to"], *(int(test.args[name]) for name in ("has", "target", "reserve"))
    if (lack := target - has) <= 0:
        return
    funds = test.request("GET", "/api/me")["balance"]
    if funds - lack < reserve:
        message = f"the funding wallet is too low to send {lack} to {to} and keep {reserve}"
        test.pre_state(message, wanted=f"at least {lack + reserve}", found=funds)
    test.request("POST", "/api/payments", json={"to": to, "amount": lack})
