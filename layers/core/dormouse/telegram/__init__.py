"""What we write to Telegram, and how it is sent."""
