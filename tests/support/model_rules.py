"""The model stand-in's rules: what the Messages API refuses, and how it counts tokens."""

import base64
import binascii
import hashlib
import json
import math
import re
from io import BytesIO

from jsonschema import Draft202012Validator, SchemaError
from PIL import Image

MODELS = {
    "claude-sonnet-5-6",
    "claude-sonnet-5-5",
    "claude-haiku-5-5",
    "claude-opus-5-6",
    "claude-fable-5-2",
    "claude-haiku-4-5",
    "claude-sonnet-4-6",
}
FIELDS = {"model", "max_tokens", "messages", "system", "tools", "thinking", "cache_control", "stream", "output_config"}
BLOCK_FIELDS = {
    "text": {"text", "citations"},
    "image": {"source"},
    "document": {"source", "title"},
    "thinking": {"thinking", "signature"},
    "tool_use": {"id", "name", "input", "caller"},
    "tool_result": {"tool_use_id", "content", "is_error"},
    "tool_reference": {"tool_name"},
}
ALLOWED_IN = {
    "user": {"text", "image", "document", "tool_result"},
    "assistant": {"text", "thinking", "tool_use"},
    "result": {"text", "image", "document", "tool_reference"},
}
SEARCH_TOOLS = {"web_search_20250305", "web_search_20260209", "web_search_20260318"}
SEARCH_FIELDS = {"type", "name", "max_uses", "allowed_domains", "blocked_domains", "user_location", "allowed_callers"}
MAX_REQUEST_BYTES = 32_000_000
CONTEXT_TOKENS = 1_000_000
MAX_IMAGE_TOKENS = 4784
IMAGE_SOURCE_FIELDS = {"base64": {"type", "media_type", "data"}, "url": {"type", "url"}}
BAD_SIGNATURE = (
    "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation. "
    'Remove the block, or set `thinking.block_binding.prefix_mismatch_behavior` to "drop_block".'
)


class Rejected(Exception):
    """The API's refusal of a request, with its HTTP status and error type."""

    def __init__(self, message, status=400, kind="invalid_request_error"):
        super().__init__(message)
        self.status, self.kind = status, kind


def require(condition, message):
    if not condition:
        raise Rejected(message)


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def images_of(messages):
    blocks = [block for message in messages for block in blocks_of(message["content"])]
    blocks += [part for block in blocks if block["type"] == "tool_result" for part in blocks_of(block["content"])]
    return [block for block in blocks if block["type"] == "image"]


def prefix(request):
    """Yields the prompt's blocks as the API orders them, each with a hash of the prompt before it and after it."""
    loaded = [tool for tool in request.get("tools", []) if not tool.get("defer_loading")]
    parts = [*(("tool", tool) for tool in loaded), *(("system", b) for b in blocks_of(request.get("system", [])))]
    parts += [(message["role"], block) for message in request["messages"] for block in blocks_of(message["content"])]
    digest = hashlib.sha256()
    for role, block in parts:
        bare = {key: value for key, value in block.items() if key != "cache_control"}
        before = digest.hexdigest()
        digest.update(json.dumps([role, bare], sort_keys=True).encode())
        yield block, before, digest.hexdigest()


def signature(request, before, thinking):
    """Returns a thinking block's signature.

    It is bound to all tools, deferred ones too, and to everything before the block.
    """
    return hashlib.sha256(json.dumps([request.get("tools"), before, thinking], sort_keys=True).encode()).hexdigest()


def tokens(block):
    """Returns an estimate of a block's tokens."""
    if block.get("type") == "image":
        if block["source"]["type"] == "url":
            return MAX_IMAGE_TOKENS
        width, height = _picture(block).size
        return min(math.ceil(width / 28) * math.ceil(height / 28), MAX_IMAGE_TOKENS)
    if block.get("type") == "document":
        return 2000 * max(len(re.findall(rb"/Type\s*/Page\b", base64.b64decode(block["source"]["data"]))), 1)
    if block.get("type") == "tool_result":
        return 10 + sum(map(tokens, blocks_of(block.get("content", []))))
    return math.ceil(len(json.dumps(block, ensure_ascii=False).encode()) / 3.5)


def check(request, size):
    """Raises `Rejected` for a request that the API would refuse."""
    if size > MAX_REQUEST_BYTES:
        raise Rejected("Request exceeds the maximum size", 413, "request_too_large")
    for name in request.keys() - FIELDS:
        raise Rejected(f"{name}: Extra inputs are not permitted")
    if request.get("model") not in MODELS:
        raise Rejected(f"model: {request.get('model')}", 404, "not_found_error")
    require(0 <= request.get("max_tokens", -1) <= 128_000, "max_tokens: must be from 0 to 128000")
    if not request["max_tokens"]:
        is_plain = request.get("thinking", {}).get("type") != "enabled" and not request.get("stream")
        require(is_plain and "format" not in request.get("output_config", {}), "max_tokens: 0 is not allowed here")
    if "-5-6" in request["model"]:
        require(request.get("thinking", {}).get("type", "adaptive") == "adaptive", "thinking.type: must be adaptive")
    if "-4-5" in request["model"]:
        require(
            request.get("thinking", {}).get("type") != "adaptive", "adaptive thinking is not supported on this model"
        )
    require(not re.search("[\ud800-\udfff]", json.dumps(request, ensure_ascii=False)), "no low surrogate in string")
    _check_output_config(request)
    _check_tools(request.get("tools", []))
    _check_messages(request)
    parts = list(prefix(request))
    for block, before, _ in parts:
        if block.get("type") == "thinking":
            require(block["signature"] == signature(request, before, block["thinking"]), BAD_SIGNATURE)
    total = sum(tokens(block) for block, _, _ in parts)
    require(total <= CONTEXT_TOKENS, f"prompt is too long: {total} tokens > {CONTEXT_TOKENS} maximum")


def _check_output_config(request):
    config = request.get("output_config", {})
    for name in config.keys() - {"effort", "format"}:
        raise Rejected(f"output_config.{name}: Extra inputs are not permitted")
    if (effort := config.get("effort")) is None:
        return
    require(
        effort in ("low", "medium", "high", "xhigh", "max"),
        "output_config.effort: Input should be 'low', 'medium', 'high', 'xhigh' or 'max'",
    )
    require(request["model"] != "claude-haiku-4-5", "This model does not support the effort parameter.")
    require(
        (request["model"], effort) != ("claude-sonnet-4-6", "xhigh"),
        "This model does not support effort level 'xhigh'. Supported levels: high, low, max, medium.",
    )


_valid_schemas = set()


def _check_tools(tools):
    require(len({tool["name"] for tool in tools}) == len(tools), "tools: Tool names must be unique.")
    require(not tools or not all(tool.get("defer_loading") for tool in tools), "At least one tool must be loaded.")
    for index, tool in enumerate(tools):
        if tool.get("type") in SEARCH_TOOLS:
            require(
                tool["name"] == "web_search" and tool.keys() <= SEARCH_FIELDS, f"tools.{index}: wrong name or field"
            )
            require(not {"allowed_domains", "blocked_domains"} <= tool.keys(), "Cannot specify both lists of domains")
            continue
        place, schema = f"tools.{index}.custom", tool["input_schema"]
        require(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["name"]), f"{place}.name: String should match pattern")
        require(schema.get("type") == "object", f"{place}.input_schema.type: Input should be 'object'")
        require(
            not {"oneOf", "allOf", "anyOf"} & schema.keys(),
            f"{place}.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level",
        )
        for key in schema.get("properties", {}):
            require(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key), f"{place}.input_schema.properties: bad key {key}")
        if (written := json.dumps(schema)) not in _valid_schemas:
            try:
                Draft202012Validator.check_schema(schema)
            except SchemaError:
                raise Rejected(f"{place}.input_schema: JSON schema is invalid.") from None
            _valid_schemas.add(written)


def _check_messages(request):
    merged = []
    for index, message in enumerate(request["messages"]):
        require(message["content"], f"messages.{index}: all messages must have non-empty content")
        if merged and merged[-1][0] == message["role"]:
            merged[-1][1].extend(blocks_of(message["content"]))
        else:
            merged.append((message["role"], list(blocks_of(message["content"]))))
    require(merged and merged[0][0] == "user", "messages: the first message must use the user role")
    require(merged[-1][0] == "user", "This model does not support assistant message prefill.")
    images, open_ids, all_ids = [], [], []
    for index, (role, content) in enumerate(merged):
        for block in content:
            _check_block(block, role, f"messages.{index}", request, images)
        answered = [block["tool_use_id"] for block in content if block["type"] == "tool_result"]
        leading = {block.get("tool_use_id") for block in content[: len(open_ids)]}
        require(
            set(open_ids) <= leading,
            f"messages.{index - 1}: `tool_use` ids were found without `tool_result` blocks immediately after: "
            f"{', '.join(set(open_ids) - leading)}.",
        )
        require(sorted(answered) == sorted(open_ids), f"messages.{index}: unexpected `tool_use_id` in `tool_result`")
        open_ids = [block["id"] for block in content if block["type"] == "tool_use"]
        all_ids += open_ids
        require(content[-1]["type"] != "thinking", f"messages.{index}: The final block cannot be `thinking`.")
    require(len(set(all_ids)) == len(all_ids), "messages: `tool_use` ids must be unique")
    require(len(images) <= 600, "Too many images")
    side = 2000 if len(images) > 20 else 8000
    require(all(max(size) <= side for size in images), f"An image dimension exceeds the maximum of {side} pixels")


def _check_block(block, holder, place, request, images):
    kind = block.get("type")
    require(kind in ALLOWED_IN[holder], f"{place}: a {kind} block is not permitted here")
    for name in block.keys() - BLOCK_FIELDS[kind] - {"type", "cache_control"}:
        raise Rejected(f"{place}.{kind}.{name}: Extra inputs are not permitted")
    match kind:
        case "text":
            require(block["text"].strip(), f"{place}: text content blocks must contain non-whitespace text")
        case "tool_use":
            require(re.fullmatch(r"[\w-]+", block["id"], re.ASCII), f"{place}.tool_use.id: String should match pattern")
            require(isinstance(block["input"], dict), f"{place}.tool_use.input: Input should be a valid dictionary")
        case "tool_reference":
            names = [tool["name"] for tool in request.get("tools", [])]
            require(block["tool_name"] in names, f"Tool reference '{block['tool_name']}' not found in available tools")
        case "image":
            images.append(_checked_image_size(block, place))
        case "document":
            data = base64.b64decode(block["source"]["data"])
            require(data.startswith(b"%PDF") and b"/Encrypt" not in data, f"{place}: The PDF specified was not valid.")
        case "tool_result":
            inner = blocks_of(block.get("content") or [])
            require(inner or not block.get("is_error"), f"{place}: content cannot be empty if `is_error` is true")
            references = {part.get("type") == "tool_reference" for part in inner}
            require(len(references) < 2, f"{place}: Tool definitions cannot be mixed with other content")
            for part in inner:
                _check_block(part, "result", place, request, images)


def _checked_image_size(block, place):
    source = block["source"]
    require(source.keys() == IMAGE_SOURCE_FIELDS.get(source.get("type")), f"{place}.image.source: wrong type or fields")
    if source["type"] == "url":
        is_web = isinstance(source["url"], str) and re.fullmatch(r"https?://[^\s/?#@]+([/?#]\S*)?", source["url"], re.I)
        require(is_web, f"{place}.image.source.url: Input should be an http or https URL")
        return 0, 0  # The stand-in fetches nothing.
    require(len(block["source"]["data"]) <= 10 * 1024 * 1024, f"{place}: image exceeds 10 MB maximum")
    picture = _picture(block)
    media_type = block["source"]["media_type"]
    is_right = picture.format in ("JPEG", "PNG", "GIF", "WEBP") and Image.MIME[picture.format] == media_type
    require(is_right, f"{place}: Image does not match the provided media type {media_type}")
    return picture.size


def _picture(block):
    try:
        return Image.open(BytesIO(base64.b64decode(block["source"]["data"], validate=True)))
    except (OSError, binascii.Error):
        raise Rejected("Could not process image") from None
