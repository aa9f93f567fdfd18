"""The optional products. Each is one package."""
