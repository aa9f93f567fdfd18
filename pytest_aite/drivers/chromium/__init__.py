"""Chrome, Chromium and Electron, over the DevTools protocol (CDP) and the extension's bridge."""
