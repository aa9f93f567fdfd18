"""What every part needs, and that needs no other part."""
