from typing import Annotated
from urllib.parse import unquote

from pydantic import Field, StringConstraints

from dormouse.credentials import named_secrets, parameter_store
from dormouse.network import rule_store, rules
from dormouse.network.search_advice import DUCKDUCKGO_REFUSES, SWITCH_BACKEND
from dormouse.policy import links, targets
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable
from dormouse.text import well_formed
from dormouse_tools.web.engines import ENGINES
from dormouse_tools.web.engines import search as search_with
from dormouse_tools.web.hits import Hit

MAX_COUNT = 20
KEY_GRANTS = tuple(
    grant for each in ENGINES.values() if each.key for grant in grants.secret(f"{named_secrets.FOLDER}/{each.key}")
)


@tool(
    sentence=translatable("Search the web for {query}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    brings_outside_in=True,
    costs=0.012,
    grants=rule_store.GRANTS + grants.secret(parameter_store.ANTHROPIC_KEY) + KEY_GRANTS,
    layers=("anthropic", "beautifulsoup"),
    timeout=110,
    memory=1024,
    everyday=True,
    icon="🔎",
)
async def web_search(
    context: CallContext,
    query: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=400)],
    count: Annotated[int, Field(ge=1, le=MAX_COUNT)] = 5,
) -> ToolResult:
    """Search the web. Read a result with web_fetch."""
    network_rules, query = rule_store.load(), well_formed(query)
    web, found = network_rules.web, None
    if web.search == "anthropic":
        from dormouse_tools.web import anthropic_search  # The other back ends can do without importing the SDK.

        found = await anthropic_search.search(context, web, query, count)
    if found is None:
        is_filtered = web.allowed_domains or web.blocked_domains or context.denied
        engine = ENGINES.get(web.search, ENGINES["duckduckgo"])
        try:
            found = await search_with(engine, network_rules, query, max(count, 10) if is_filtered else count)
        except ToolError as error:
            if engine is not ENGINES["duckduckgo"]:
                raise
            why = "The model's provider has no search, or has it turned off. " if web.search == "anthropic" else ""
            raise ToolError(f"{why}{error} {DUCKDUCKGO_REFUSES} Pass this on: {SWITCH_BACKEND}") from None
    hits = _usable(found, web, context)[:count]
    if not hits:
        return ToolResult(text="No results on the domains that the owner allows." if found else "No results.")
    # A back end may echo an address from the query, and such an address must not count as a link that was found.
    written = unquote(query).lower().replace("/", "")
    found_links = tuple(hit.url for hit in hits if (links.plain(hit.url) or "").lower().replace("/", "") not in written)
    return ToolResult(text="\n\n".join(hit.lines(number) for number, hit in enumerate(hits, 1)), links=found_links)


def _usable(hits: list[Hit], web: rules.WebSettings, context: CallContext) -> list[Hit]:
    """Returns the hits on allowed addresses, each URL once."""
    by_url: dict[str, Hit] = {}
    for hit in hits:
        host = links.host_of(hit.url)
        if host and not web.refusal(host) and not any(targets.matches_url(each, hit.url) for each in context.denied):
            by_url.setdefault(hit.url, hit)
    return list(by_url.values())
