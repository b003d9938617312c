"""The advice on DuckDuckGo that the owner gets from the search tool, from `dormouse doctor` and after a deployment."""

DUCKDUCKGO_REFUSES = "DuckDuckGo refuses most searches that come from a program or from AWS."
SWITCH_BACKEND = (
    "For a search that works, the owner gets a key at tavily.com, sends the bot `/secret set TAVILY_API_KEY`, and "
    'then tells it "set search to tavily". Brave, Firecrawl and SearxNG work too: see docs/web.md.'
)
