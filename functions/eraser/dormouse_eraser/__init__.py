"""The eraser: shows what forgetting a text would remove, and removes it once a person has tapped."""
