import base64

from tests.support import documents
from tests.support.mcp_servers import Scripted, listed
from tests.support.model import use


def visit(tour):
    paper = {"uri": "shop://bill", "blob": base64.b64encode(documents.pdf(documents.words("Total 42"))).decode()}
    shelf = {"resources": [{"uri": "shop://bill", "name": "Bill"}]}
    shop = Scripted(tour.site, "shop", [listed("order")], resources_list=shelf, resources_read={"contents": [paper]})
    tour.deliver(tour.owner.say(f"/mcp add shop {shop.url}"), "shop is ready")
    tour.call(use("mcp_status"), "shop is ready, with 1 tool and resources")
    tour.call(use("mcp__shop__order", nuts=3), "order got {'nuts': 3}")
    tour.call(use("mcp_list_resources", server="shop"), "shop://bill | Bill")
    tour.call(use("mcp_read_resource", server="shop", uri="shop://bill"), "Total 42")
