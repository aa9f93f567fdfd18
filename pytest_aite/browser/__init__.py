"""Chrome: its process, its debugging pipe, the bridge to the extension, tabs and trusted input."""
