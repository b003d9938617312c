"""Searches with Anthropic's web search tool.

It makes a request of its own, since the conversation declares no server tool.
"""

import re

from dormouse.llm import cheap_model, claude
from dormouse.network.rules import WebSettings
from dormouse.runtime import env_vars
from dormouse.sdk import CallContext, ToolError
from dormouse_tools.web.hits import Hit

MAX_TOKENS = 2000
PROMPT = """Search the web once, for exactly this query:

<query>{query}</query>

Then write one short sentence from each of the {count} best results, citing it. Write nothing else."""
FAILURES = {
    "too_many_requests": "Anthropic's search is rate limited. Try again in a minute.",
    "unavailable": "Anthropic's search is down. Try again in a minute.",
    "query_too_long": "query: it is too long for Anthropic's search.",
}


async def search(context: CallContext, web: WebSettings, query: str, count: int) -> list[Hit] | None:
    """Returns the results, or None if the model's provider has no search or has it turned off."""
    if claude.usual_provider() == claude.BEDROCK:
        return None
    tool = dict(claude.SEARCH_TOOL)
    if web.allowed_domains:
        tool["allowed_domains"] = web.allowed_domains
    elif web.blocked_domains:  # The API takes one list or the other.
        tool["blocked_domains"] = web.blocked_domains
    is_anthropic = (env_vars.ANTHROPIC_BASE_URL.optional() or claude.ANTHROPIC_URL).rstrip("/") == claude.ANTHROPIC_URL
    try:
        message = await cheap_model.send(context, PROMPT.format(query=query, count=count), MAX_TOKENS, tools=[tool])
    except cheap_model.BadRequestError as error:
        if re.search(r"(?i)web.?search|tool", str(error)):
            return None
        raise

    outcomes = [block.content for block in message.content if block.type == "web_search_tool_result"]
    if not outcomes and is_anthropic:
        raise ToolError("No search was made. Try again in other words.")
    if not outcomes:
        return None
    if not isinstance(found := outcomes[0], list):
        raise ToolError(FAILURES.get(found.error_code, f"Anthropic's search failed: {found.error_code}."))
    # A result's own text is encrypted. What the model cites of it is not.
    cited = [each for block in message.content if block.type == "text" for each in block.citations or ()]
    quotes = dict.fromkeys((each.url, each.cited_text) for each in cited if each.type == "web_search_result_location")
    hits = [
        Hit(each.url, each.title, " … ".join(text for url, text in quotes if url == each.url), each.page_age or "")
        for each in found
    ]
    return sorted(hits, key=lambda hit: not hit.snippet)
