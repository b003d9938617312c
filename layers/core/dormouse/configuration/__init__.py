"""The settings that the owner can change without a deploy. Each module defines documents of the config table."""
