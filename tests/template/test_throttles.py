"""The HTTP APIs' throttles, which bound what a stranger can cost."""

import pytest

from dormouse.configuration.event_sources import MOST_AN_HOUR
from dormouse.nodes.registry import QUEUE_POLL_SECONDS
from dormouse_cli import template
from dormouse_cli.local.aws.throttle import Throttle

STACK = template.Template(template.load(), "s", "", {})
APIS = STACK.resources("AWS::Serverless::HttpApi")
DOLLARS_A_REQUEST = 1.6e-6


def routes(api):
    functions = STACK.resources("AWS::Serverless::Function").values()
    events = [event["Properties"] for function in functions for event in function.get("Events", {}).values()]
    return {f"{each['Method']} {each['Path']}" for each in events if each.get("ApiId") == STACK.name(api)}


@pytest.mark.parametrize("api", APIS)
def test_limits_name_only_routes_that_exist_or_the_stage_could_not_be_created(api):
    assert APIS[api].get("RouteSettings", {}).keys() <= routes(api)


def test_every_route_kept_full_for_a_month_costs_under_five_dollars():
    rate = sum(Throttle(properties).limits(route)[0] for api, properties in APIS.items() for route in routes(api))
    assert 0 < rate * 86_400 * 30 * DOLLARS_A_REQUEST < 5


def test_the_steady_rates_cover_five_nodes_and_the_busiest_source():
    throttle = Throttle(APIS["Api"])
    assert throttle.limits("POST /nodes/check-in")[0] > 2 * 5 / QUEUE_POLL_SECONDS
    assert throttle.limits("POST /events/{source}")[0] > MOST_AN_HOUR / 3600


def test_a_flood_on_one_route_is_cut_off_and_leaves_the_others_alone(bot, monkeypatch):
    throttle = Throttle(APIS["Api"])
    throttle.is_on = True
    monkeypatch.setattr(bot.stack._http_api, "throttle", throttle)
    statuses = [bot.post({}, {}, "/nodes/pair/guess").status_code for _ in range(25)]
    assert [status == 429 for status in statuses] == [False] * 20 + [True] * 5
    assert bot.chat("Hello", "Hi.") == ["Hi."]
