"""Repairs a history for a new stretch, so that the model's API cannot reject it."""

from dormouse_agent.turn.markup import notice, text_block
from dormouse_agent.turn.steps import Block, Message


def repair(messages: list[Message]) -> list[Message]:
    """Returns the messages with every tool call paired with one result.

    It drops empty text, and thinking, which is bound to the old prompt.
    """
    repaired: list[Message] = []
    for message in messages:
        content = [_without_tool_references(block) for block in message["content"] if _is_portable(block)]
        if repaired and repaired[-1]["role"] == message["role"]:
            repaired[-1]["content"].extend(content)
        elif content:
            repaired.append({"role": message["role"], "content": content})
    if repaired and repaired[-1]["role"] == "assistant" and _call_ids(repaired[-1]):
        repaired.append({"role": "user", "content": []})
    for index, message in enumerate(repaired):
        if message["role"] == "user":
            message["content"] = _paired(_call_ids(repaired[index - 1]) if index else [], message["content"])
    return repaired


def _is_portable(block: Block) -> bool:
    if block.get("type") == "text":
        return bool(block.get("text", "").strip())
    return block.get("type") in ("image", "document", "tool_use", "tool_result")


def _without_tool_references(block: Block) -> Block:
    """Replaces tool references with text. A reference to a tool that the new stretch lacks would be rejected."""
    if block["type"] != "tool_result" or not isinstance(block.get("content"), list):
        return block
    names = [part["tool_name"] for part in block["content"] if part["type"] == "tool_reference"]
    return {**block, "content": [text_block(f"Found: {', '.join(names)}")]} if names else block


def _call_ids(message: Message) -> list[str]:
    return [block["id"] for block in message["content"] if block["type"] == "tool_use"]


def _paired(call_ids: list[str], content: list[Block]) -> list[Block]:
    found = {block["tool_use_id"]: block for block in content if block["type"] == "tool_result"}
    lost = {"type": "tool_result", "content": "The result of this call was lost.", "is_error": True}
    results = [found.get(id_, {**lost, "tool_use_id": id_}) for id_ in call_ids]
    rest = [block for block in content if block["type"] != "tool_result"]
    return results + rest or [notice("A message here was lost.")]
