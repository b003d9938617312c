"""The webhook function: receives every Telegram message and other update, and puts it in an inbox.

The path of an update:

1. `handler` checks Telegram's secret token, and parses the body into the models of `updates`.
2. `routing` passes it on by its kind: to `messages`, `edits` or `presses`, or to `interactions` for the rest.
3. `update_context` works out who sent it and whether they are served; `message_content` extracts text and file,
   with `marked_text` for formatting, `rich_messages` for blocks and `descriptions` for the rest.
4. `UpdateContext.send_to_agent` adds it to the conversation's inbox and wakes the agent function.
   A command goes through `UpdateContext.send_command` to the control function instead.

Signed events from other services arrive here too, and go from `handler` to `signed_events`.
"""
