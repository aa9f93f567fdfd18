"""The phones and tablets that `device` knows. Each viewport is what the device's own browser leaves for a page."""

from __future__ import annotations

from dataclasses import dataclass, replace

from pytest_aite.support.text import did_you_mean, quote

_LANDSCAPE = " landscape"


@dataclass(frozen=True)
class Device:
    name: str
    viewport: tuple[int, int]
    screen: tuple[int, int]
    pixel_ratio: float
    android: str | None = None
    """The system's version. Without one, it is Apple's."""

    @property
    def model(self) -> str:
        return self.name.removesuffix(_LANDSCAPE)

    @property
    def is_phone(self) -> bool:
        return min(self.screen) < 600

    def user_agent(self, chrome_version: str) -> str:
        if self.android:
            browser = f"Chrome/{chrome_version}{' Mobile' * self.is_phone} Safari/537.36"
            system = f"Linux; Android {self.android}; {self.model}"
            return f"Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) {browser}"
        system = "iPhone; CPU iPhone OS" if self.is_phone else "iPad; CPU OS"
        browser = "Version/18.0 Mobile/15E148 Safari/604.1"
        return f"Mozilla/5.0 ({system} 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) {browser}"

    def turned(self) -> Device:
        width, height = self.screen
        bars = min(height - self.viewport[1], 52)
        return replace(self, name=self.name + _LANDSCAPE, viewport=(height, width - bars), screen=(height, width))


UPRIGHT_DEVICES = (
    Device("Pixel 5", (393, 727), (393, 851), 2.75, "11"),
    Device("Pixel 7", (412, 839), (412, 915), 2.625, "14"),
    Device("Pixel 8", (412, 839), (412, 915), 2.625, "14"),
    Device("Galaxy S8", (360, 740), (360, 740), 3, "7.0"),
    Device("Galaxy S9+", (320, 658), (320, 658), 4.5, "8.0.0"),
    Device("Galaxy S24", (360, 780), (360, 780), 3, "14"),
    Device("Galaxy Tab S4", (712, 1138), (712, 1138), 2.25, "8.1.0"),
    Device("Galaxy Tab S9", (640, 1024), (640, 1024), 2.5, "14"),
    Device("iPhone SE", (320, 568), (320, 568), 2),
    Device("iPhone 8", (375, 667), (375, 667), 2),
    Device("iPhone 11", (414, 715), (414, 896), 2),
    *(Device(f"iPhone {name}", (390, 664), (390, 844), 3) for name in ("12", "12 Pro", "13", "13 Pro", "14")),
    *(Device(f"iPhone {name}", (393, 659), (393, 852), 3) for name in ("14 Pro", "15", "15 Pro", "16")),
    *(Device(f"iPhone {name} Pro Max", (430, 739), (430, 932), 3) for name in ("14", "15")),
    Device("iPad Mini", (768, 1024), (768, 1024), 2),
    Device("iPad (gen 7)", (810, 1080), (810, 1080), 2),
    Device("iPad Pro 11", (834, 1194), (834, 1194), 2),
)
_BY_NAME = {device.name.lower(): device for upright in UPRIGHT_DEVICES for device in (upright, upright.turned())}


def device_named(name: str) -> Device:
    """Raises ValueError."""
    if device := _BY_NAME.get(" ".join(name.lower().split())):
        return device
    hint = (
        did_you_mean(name, [device.name for device in _BY_NAME.values()]) or 'try "Pixel 7", "iPhone 15" or "iPad Mini"'
    )
    hint = "leave it out for a desktop" if "desktop" in name.lower() else hint
    raise ValueError(f"{quote(name)} is no known device: {hint}")
