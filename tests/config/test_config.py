import pytest

from pytest_aite.config import AiteConfig, ConfigError, load_config
from pytest_aite.support.hosts import Hosts

JSON = '{\n  "base_url": "http://shop.test",\n  "allow": ["https://Bücher.test:8443/x", "*.cdn.test"]\n}\n'


@pytest.mark.parametrize("data", [JSON.encode(), JSON.encode("utf-8-sig"), JSON.replace("\n", "\r\n").encode("utf-16")])
def test_json_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "aite.config.json").write_bytes(data)
    config = load_config(tmp_path)
    assert (config.base_url, config.allow) == ("http://shop.test", ["xn--bcher-kva.test", "*.cdn.test"])


def test_pyproject_holds_the_same_keys(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.aite]\ntestid_attribute = "data-qa"\nchrome = "bin/chrome"\n')
    assert load_config(tmp_path) == AiteConfig(testid_attribute="data-qa", chrome=str(tmp_path / "bin/chrome"))


def test_no_config_is_needed(tmp_path):
    assert load_config(tmp_path) == AiteConfig()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"baseurl": "x"}', 'unknown key "baseurl": did you mean "base_url"?'),
        ('{"profiles": {"a": {"acount": "x"}}}', 'did you mean "account"?'),
        ('{"base_url": "localhost:8000"}', "not a URL"),
        ('{"timeout": 30000}', "counts seconds, and not milliseconds"),
        ('{"server": {"command": "x", "url": "http://a.test", "resue": true}}', 'did you mean "reuse"?'),
        ('{"variants": {"phone": {"device": "Pixel7"}}}', 'did you mean "Pixel 7"?'),
        ('{"browser_options": {"timezone": "Tokyo"}}', 'did you mean "Asia/Tokyo"?'),
        ('{"browser_options": {"permissions": ["notification"]}}', 'did you mean "notifications"?'),
        ('{"browser_options": {"colorScheme": "dark"}}', 'did you mean "color_scheme"?'),
        ('{"browser_options": {"httpAuth": {}}}', 'did you mean "http_auth"?'),
        ('{"browser_options": {"http_auth": {"user": "a", "password": "b"}}}', "in password_env"),
        ('{"browser_options": {"proxy": "http://a:b@proxy.test"}}', "must hold no credential"),
        ('{"browser_options": {"headers": {"A": "b\\nHost: c"}}}', "has a line break"),
        ('{"allow": "shop.test"}', "allow: Input should be a valid list"),
        ('{"allow": ["*"]}', "not a host"),
        ('{"allow": [], "allow": []}', "stands twice"),
        ('{"allow": [],}', "line 1"),
        ('{"chrome": "\\udc00"}', "udc00, which is half of a character"),
        ("[1]", "one object"),
        (" " * 2_000_000, "1 MB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_config_names_the_cause(tmp_path, text, words):
    (tmp_path / "aite.config.json").write_text(text)
    with pytest.raises(ConfigError, match=r"aite\.config\.json") as raised:
        load_config(tmp_path)
    assert words in str(raised.value)


def test_two_configs_are_refused(tmp_path):
    (tmp_path / "aite.config.json").write_text("{}")
    (tmp_path / "pyproject.toml").write_text("[tool.aite]\n")
    with pytest.raises(ConfigError, match="keep one"):
        load_config(tmp_path)


@pytest.mark.parametrize(
    ("url", "is_refused"),
    [
        ("http://localhost:1/", False),
        ("http://[::1]/", False),
        ("https://shop.test/", False),
        ("https://a.b.cdn.test/", False),
        ("about:blank", False),
        ("https://www.shop.test/", True),
        ("https://evilcdn.test/", True),
        ("https://shop.test@evil.test/", True),
        ("https://evil.test\\@shop.test/", True),
        ("blob:https://evil.test/1", True),
        ("file:///etc/passwd", True),
    ],
)
def test_only_allowed_hosts_are_read(url, is_refused):
    assert Hosts().including(["shop.test", "*.cdn.test"]).refuses(url) is is_refused
