"""The manual that the model reads about the bot itself."""

import re

from dormouse.formats import markdown_sections
from dormouse.library import skill_format, skills
from dormouse_cli.generate import manual
from tests.support.model import use

MAX_INDEX_CHARS = 5000


def read(bot, by=None, **arguments):
    bot.chat("Why can't you run code?", use("skill_read", name="manual", **arguments), "Because.", by=by)
    return bot.model.requests[-1].results[0]


def test_the_index_comes_with_what_is_off_and_how_to_turn_it_on(bot):
    text = read(bot)
    assert "- manual: " in bot.model.requests[-1]["system"][0]["text"]
    assert "OFF. The owner's /tools bash on turns it on" in text
    assert "mail: NOT CONNECTED" in text

    server = {
        "name": "mail",
        "type": "http",
        "url": "https://m.example",
        "allowed_tools": ["mcp__mail"],
        "enabled": False,
        "permission": "always_ask",
    }
    bot.configure("plugins", tool_groups={"bash": True}, disabled_tools=["tts"], mcps=[server])
    text = read(bot)
    assert "/tools bash on turns" not in text
    assert re.search("MCP server mail: off.*every call asks", text)
    assert "in plugins.json: tts." in text

    bot.configure("access", policy="open")
    text = read(bot, bot.person(77, "Bo"))
    assert "Only the owner can turn on or connect anything else" in text
    assert "on; a member also needs a rule" in text


def test_the_index_says_who_serves_speech(bot):
    with bot.setting("ToolSkillReadFunction", DORMOUSE_STT_URL="http://127.0.0.1:9/v1"):
        text = read(bot)
    assert "Hearing voice notes: on, by whisper-1 at a private address" in text
    assert "Speaking: OFF. DORMOUSE_TTS_URL in .env" in text


def test_the_owners_skill_of_the_same_name_takes_its_place(bot):
    source = "---\nname: manual\ndescription: My car's manual.\n---\nThe tyres take 2.4 bar.\n"
    assert not bot.tool("skill_write", name="manual", content=source).is_error
    assert read(bot).endswith(source)
    assert bot.model.requests[-1]["system"][0]["text"].count("- manual: ") == 1


def test_a_link_gives_one_section(bot):
    text = read(bot, file="mcp.md#mail-and-calendar")
    assert text.startswith("### Mail and calendar")
    assert "/connect composio" in text
    assert "## Signing in" not in text


def test_every_link_leads_to_a_page_and_the_index_to_all_of_them():
    files = skills.as_shipped("manual").files()
    skill_format.check("manual", files)
    pages = {name: data.decode() for name, data in files.items()}
    links = {
        name: re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub("`[^`\n]*`", "", text))
        for name, text in pages.items()
    }
    for page, anchor in {link for found in links.values() for link in found}:
        assert anchor in {"", *markdown_sections.spans(pages[page])}
    assert {page for page, _ in links["SKILL.md"]} == pages.keys() - {"SKILL.md"}
    assert len(pages["SKILL.md"]) <= MAX_INDEX_CHARS
    assert not {"development.md", "benchmarks.md"} & pages.keys()


def test_a_new_page_joins_the_index_and_a_removed_one_leaves_the_manual(tmp_path, monkeypatch):
    monkeypatch.setattr(manual, "LEFT_OUT_SECTIONS", {})
    (docs := tmp_path / "docs").mkdir()
    (tmp_path / "README.md").write_text("# Bot\n")
    (docs / "questions.md").write_text("# Questions\n\n| What? | [This](../README.md) |\n")
    (docs / "tea.md").write_text("# Tea\n\n[Brew](#brewing), by [the code](../tea.py).\n\n## Brewing\n")
    (folder := tmp_path / manual.FOLDER).mkdir(parents=True)
    (folder / "coffee.md").write_text("# Coffee\n")
    files = manual.render(tmp_path, {})
    assert files[folder / "SKILL.md"].endswith("| What? | [This](overview.md) |\n\nAlso: [Tea](tea.md).\n")
    assert "[Brew](tea.md#brewing), by the code." in files[folder / "tea.md"]
    assert manual.leftovers(tmp_path) == [folder / "coffee.md"]
