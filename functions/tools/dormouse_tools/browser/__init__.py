"""The browser: one page for each conversation, in one function.

Each tool passes its action to `lifecycle.run`, which finds or restores the conversation's `Tab`.
"""
