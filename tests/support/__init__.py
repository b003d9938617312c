"""What the tests share: the harness, the stand-ins for outside services, and sample data."""
