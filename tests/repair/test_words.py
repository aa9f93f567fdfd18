import pytest

from pytest_aite.repair.words import Change, compare

PAIRS = {
    Change.NONE: ["Save/SAVE", "Delete…/Delete", "Next »/Next", "Tea & cake/Tea and cake"],
    Change.HARMLESS: [
        "Send/Send now",
        "Your orders/My orders",
        "Please sign in/Sign in",
        "Log in/Login",
        "E-mail/Email",
        "Recieve money/Receive money",
        "Change Pasword/Change Password",
        "Setings/Settings",
        "Delte/Delete",
        "Quantiy/Quantity",
        "Recipent/Recipient",
        "Surnmae/Surname",
        "Help/Help (opens in a new tab)",
    ],
    Change.REWORDED: [
        "Delete/Delete all",
        "Email/Email address",
        "Plan A/Plan",
        "Video/Videos",
        "Copy A to B/Copy B to A",
        "Send money/Lend money",
        "Start trial/Start trail",
    ],
    Change.UNRELATED: ["Show/Advanced", "Contract/Contact"],
    Change.OPPOSED: [
        "Enable alerts/Disable alerts",
        "Save/Don’t save",
        "Follow/Unfollow",
        "Log in/Log out",
        "Pay now/Pay later",
        "Pay 5/Pay 50",
        "Pay 1.5/Pay 15",
        "+1/-1",
        "Pay 5/Pay .5",
        "Maria/Mario",
        "Alice/Bob",
        "Message Jonn/Message John",
        "Alise/Alice",
        "Upgrade/Downgrade",
        "Pay $5/Pay €5",
        "Message Maria/Message Mario",
        "Message Alise/Message Alice",
        "👍/👎",
    ],
}


@pytest.mark.parametrize(("pair", "change"), [(pair, change) for change, pairs in PAIRS.items() for pair in pairs])
def test_what_a_change_of_words_amounts_to(pair, change):
    assert compare(*pair.split("/")).change is change
