"""How long stored things are kept, and which of them are too old."""
