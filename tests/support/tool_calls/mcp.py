"""Calls the MCP tools."""

import base64

from tests.support import documents
from tests.support.mcp_servers import ScriptedMcpServer, listed
from tests.support.model import use


def call_tools(check):
    paper = {
        "uri": "shop://bill",
        "blob": base64.b64encode(documents.pdf(documents.pdf_page_text("Total 42"))).decode(),
    }
    resources = {"resources": [{"uri": "shop://bill", "name": "Bill"}]}
    shop = ScriptedMcpServer(
        check.site, "shop", [listed("order")], resources_list=resources, resources_read={"contents": [paper]}
    )
    check.deliver(check.owner.say(f"/mcp add shop {shop.url}"), "shop is ready")
    check.call(use("mcp_status"), "shop is ready, with 1 tool and resources")
    check.call(use("mcp__shop__order", nuts=3), "order got {'nuts': 3}")
    check.call(use("mcp_list_resources", server="shop"), "shop://bill | Bill")
    check.call(use("mcp_read_resource", server="shop", uri="shop://bill"), "Total 42")
