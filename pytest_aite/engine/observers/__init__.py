"""What watches commands from the side: screenshots, audits, diagnosis and the veto on clicks."""
