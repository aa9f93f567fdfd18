"""The optional config: `aite.config.json`, or `[tool.aite]` in pyproject.toml."""

from pytest_aite.config.apps import App, Model
from pytest_aite.config.loading import CONFIG_FILE, find_root, has_config, load_config
from pytest_aite.config.models import AiteConfig, ConfigError, GitLab, Profile, chrome_arguments, firefox_preferences
from pytest_aite.config.validators import checked_base_url, dns_server

__all__ = [
    "CONFIG_FILE",
    "AiteConfig",
    "App",
    "ConfigError",
    "GitLab",
    "Model",
    "Profile",
    "checked_base_url",
    "chrome_arguments",
    "dns_server",
    "find_root",
    "firefox_preferences",
    "has_config",
    "load_config",
]
