"""call post-has-link link:URL. The post that names the address marks it as a link, which a feed's look cannot prove.

It sets `gift` to the gift's id.
"""

from pytest_aite.checks import Check


def check(test: Check) -> None:
    link = test.args["link"]
    posts = [post for post in test.request("GET", "/api/posts")["posts"] if link in post["text"]]
    if len(posts) != 1:
        test.fail(f"{len(posts)} posts name {link}", wanted="1 post", found=f"{len(posts)} posts")
    text = posts[0]["text"].encode()
    marked = [(text[one["start"] : one["end"]].decode(errors="replace"), one["uri"]) for one in posts[0]["links"]]
    if (link, link) not in marked:
        found = ", ".join(f"{words} → {uri}" for words, uri in marked) or "bare text"
        test.fail("the address in the post is not a link to the gift", wanted=f"{link} → {link}", found=found)
    test.set("gift", link.rpartition("/")[2])
