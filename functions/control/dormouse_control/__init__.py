"""The control function: runs chat commands such as /help, and sends the bot's own notices.

Neither needs the model, and neither ever waits behind a turn.
"""
