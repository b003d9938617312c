import pytest

from dormouse_agent import catalogue
from dormouse_agent.loop_tools.tool_search import MAX_HITS, _ranked

WORDS = {
    "what time is it in Tokyo": "time_now",
    "read this aloud": "tts",
    "let the family vote": "telegram_create_poll",
    "send a spreadsheet": "telegram_send_document",
    "export as CSV": "telegram_send_document",
    "draw a chart": "render_html",
    "show the equation": "render_latex",
    "make a web page I can share": "canvas",
    "log in to a website": "browser_navigate",
    "fill in a form": "browser_fill",
    "take a screenshot of the page": "browser_screenshot",
    "call a REST API": "http_request",
    "which alarms do I have": "reminder_list",
    "move my reminder to tomorrow": "reminder_update",
    "stop the daily briefing": "reminder_cancel",
    "forget what I told you": "memory_forget",
    "from now on always answer in German": "instruction_append",
    "learn this procedure": "skill_write",
    "how many messages did I send": "database_query",
    "what did this week cost": "session_status",
    "where was this photo taken": "image_info",
    "thumbs up": "telegram_add_reaction",
    "run a Python script": "bash",
    "clone my repository": "git",
    "run the tests": "diagnostics",
    "push notification to my phone": "message_send",
    "post on Discord": "message_send",
    "screenshot of my laptop": "nodes",
    "which version are you": "gateway",
    "research several things in parallel": "agent_spawn",
    "make a plan with steps": "todo_write",
}


@pytest.mark.parametrize(("words", "name"), WORDS.items())
def test_a_tool_is_found_by_the_words_that_a_person_uses(words, name):
    assert name in [spec.name for spec in _ranked(list(catalogue.load().values()), words)[:MAX_HITS]]
