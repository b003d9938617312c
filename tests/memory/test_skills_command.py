"""/skills, a library of many skills, and skills that were written for another assistant."""

import io
import stat
import zipfile

import pytest

from dormouse.library import foreign_skills
from dormouse.sdk import ToolError
from dormouse_tools.skills import packages
from dormouse_tools.skills.dormouse_open_skill import source_of
from tests.support.home import Home
from tests.support.model import use
from tests.support.samples import member
from tests.turns.test_loaded_tools import MAX_CHARS, size

TIDES = "---\nname: tides\ndescription: Tide times for a harbour.\n---\nRun {baseDir}/scripts/tide.py.\n"
FORMAT = "---\nname: reminder-format\ndescription: Read before every reminder.\n---\nBegin with <THIS IS A REMINDER>.\n"


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return data.getvalue()


def upload(bot, files, caption="/skills install"):
    return bot.after(lambda: bot.owner.send_file(zipped(files), "skill.zip", "application/zip", caption))


def home(bot, tmp_path, files):
    return Home(tmp_path, bot.stack.url.rpartition(":")[2]).write(files)


def test_a_zip_is_shown_and_installed_only_after_a_tap(bot):
    files = {
        "tides/SKILL.md": TIDES,
        "tides/scripts/tide.py": "print(1)",
        "tides/.env": "A=b",
        "__MACOSX/tides/._x": "x",
    }
    [preview] = upload(bot, files)
    for words in (
        "📖 tides",
        "│ Tide times for a harbour.",
        "⚙️ scripts/tide.py",
        "left out: .env",
        "only what you trust",
    ):
        assert words in preview
    assert bot.tool("skill_read", name="tides").is_error
    assert bot.press("Read all of it") == ["📖 tides"]
    assert bot.press("Install") == [
        "Installed tides. It applies from the next message. "
        "Its scripts need the workspace, which is off: /tools bash on."
    ]
    text = bot.tool("skill_read", name="tides").text
    assert "Run /tmp/workspace/.skills/tides/scripts/tide.py." in text and "turn it on with /tools bash on" in text
    assert not bot.model.requests and len(bot.invocations("iso_dormouse_open_skill")) == 1


def test_a_link_with_several_skills_needs_a_name_and_a_stale_preview_replaces_nothing(bot):
    url = bot.site.at("/all.zip", zipped({"r/a/tides/SKILL.md": TIDES, "r/b/SKILL.md": "Other"}), "application/zip")
    assert "It holds several skills: tides, b." in bot.chat(f"/skills install {url}")[0]
    bot.chat(f"/skills install {url} tides")
    bot.tool("skill_write", name="tides", content="My own.")
    assert "has changed since that preview" in bot.press("Install")[0]
    assert "It replaces the skill of that name." in bot.chat(f"/skills install {url} tides")[0]
    bot.press("Install")
    assert "Tide times" in bot.tool("skill_read", name="tides").text


def test_a_reply_to_a_file_installs_it_and_a_large_one_arrives_whole(bot):
    picture = bytes(range(256)) * 8000
    bot.model.will("A zip.")
    update = bot.owner.send_file(zipped({"SKILL.md": TIDES, "map.png": picture}), "tides.zip")
    bot.settle()
    assert "map.png (2,048.0 kB)" in bot.chat("/skills install", reply_to=update["message"]["message_id"])[0]
    bot.press("Install")
    assert "2,048,000 bytes" in bot.tool("skill_read", name="tides", file="map.png").text


def test_what_is_no_skill_is_refused_with_the_reason(bot):
    page = bot.site.at("/page", b"<!doctype html><p>Hi", "text/html")
    assert "That is no skill" in bot.chat(f"/skills install {page}")[0]
    assert "HTTP 404" in bot.chat(f"/skills install {page}s")[0]
    assert "it has no text" in upload(bot, {"a/SKILL.md": ""})[0]
    assert bot.chat("/skills", by=member(bot)) == ["Only my owner can do that."]


def test_a_link_goes_through_the_owners_proxy_settings(bot):
    bot.configure("web", proxy={"host": "127.0.0.1", "port": 9, "user": "ada"})
    assert "must set the secret PROXY_PASSWORD" in bot.chat("/skills install https://skills.invalid/a.zip")[0]


def test_skills_are_listed_turned_off_and_removed(bot):
    name = "a-" * 31 + "z"
    bot.tool("skill_write", name=name, content="---\ndescription: Brew tea.\n---\nThree minutes.")
    assert f"{name}: Brew tea.\ninbox-triage (built in)" in bot.chat("/skills")[0]
    assert "│ Three minutes." in bot.press(name)[0]
    assert bot.press("Turn off") == [f"{name} is off."] and name not in bot.tool("skill_list").text
    bot.press("Turn on")
    assert name in bot.tool("skill_list").text
    assert bot.chat(f"/skills remove {name}")[0].startswith("Remove the skill") and name in bot.tool("skill_list").text
    assert bot.press("Remove") == [f"Removed the skill {name}."] and name not in bot.tool("skill_list").text
    assert "can only be turned off" in bot.chat("/skills remove manual")[0]


def test_old_files_of_a_skill_are_deleted_once_no_version_has_them(bot):
    old = {"scope": 0, "key": "files:tides:0ld:00", "data": "", "parts": 1, "written_at": 1, "v": 1}
    bot.put_item("library", old)
    upload(bot, {"SKILL.md": TIDES})
    bot.press("Install")
    assert old not in bot.items("library")


def test_a_hundred_skills_keep_the_prompt_in_its_budget_and_are_found(bot, tmp_path):
    files = {
        f"skills/filler-{n}/SKILL.md": f"---\ndescription: {'Use this to do some work. ' * 20}\n---\nDo."
        for n in range(99)
    }
    home(bot, tmp_path, files | {"skills/tides/SKILL.md": TIDES}).push()
    bot.chat("I have some work to do", "Hi.")
    assert size(bot.model.requests[-1]) <= MAX_CHARS
    assert "tides" not in repr(bot.model.requests[-1]["system"]) and "<skills" not in bot.model.requests[-1].text
    bot.chat("When is high tide?", use("skill_read", name="harbour water"), "At six.")
    assert "- tides: Tide times for a harbour." in bot.model.requests[-2].text
    assert bot.model.requests[-1].results[0].endswith("These have such words:\n- tides: Tide times for a harbour.")
    assert bot.tool("skill_list", query="harbours").text == "- tides: Tide times for a harbour."


def test_a_long_description_is_shortened_with_a_warning(bot, tmp_path):
    source = f"---\nname: long\ndescription: {'x' * 1068}\n---\nDo it."
    warning = "Its description has 1,068 characters, and is shortened to 1,024."
    assert warning in home(bot, tmp_path, {"skills/long/SKILL.md": source}).push()
    assert warning in upload(bot, {"SKILL.md": source})[0]
    assert warning in bot.tool("skill_write", name="long", content=source + " Now.").text
    assert f"- long: {'x' * 1023}…\n" in bot.tool("skill_list").text


def test_hamrohs_reminder_format_is_for_tasks_only(bot, tmp_path):
    home(bot, tmp_path, {"skills/reminder-format/SKILL.md": FORMAT}).push()
    assert "- reminder-format (only for tasks, never for plain reminders)" in bot.tool("skill_list").text
    assert 'only for reminder_set with mode "task"' in bot.tool("skill_read", name="reminder-format").text
    text = "<THIS IS A REMINDER>\nGoal: remind Ada to stretch"
    assert "a message is sent as written" in bot.tool("reminder_set", text=text, in_seconds=900).text
    assert not bot.tool("reminder_set", text=text, in_seconds=900, mode="task").is_error


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://github.com/a/b", ("https://github.com/a/b/archive/HEAD.zip", "")),
        ("https://github.com/a/b.git", ("https://github.com/a/b/archive/HEAD.zip", "")),
        ("https://github.com/a/b/tree/main/skills/pdf/?x=1", ("https://github.com/a/b/archive/main.zip", "skills/pdf")),
        ("https://github.com/a/b/blob/v2/pdf/SKILL.md", ("https://github.com/a/b/archive/v2.zip", "pdf")),
        ("https://github.com/a/b/blob/main/pdf.zip", ("https://github.com/a/b/raw/main/pdf.zip", "")),
        ("https://github.com/a/b/releases/download/1/c.zip", ("https://github.com/a/b/releases/download/1/c.zip", "")),
    ],
)
def test_a_page_on_github_stands_for_its_files(url, expected):
    assert source_of(url) == expected


def test_an_archive_gives_no_link_no_path_out_and_no_bomb():
    link = zipfile.ZipInfo("b-main/pdf/passwd")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    files = {"b-main/pdf/skill.md": "Do.", link: "/etc/passwd", "b-main/pdf/../x": "x", "b-main/other/SKILL.md": "No."}
    package = packages.read(zipped(files), "main.zip", "pdf")
    assert (package.folder_name, package.decoded(), package.left_out) == (
        "pdf",
        {"SKILL.md": b"Do."},
        ("passwd", "../x"),
    )
    with pytest.raises(ToolError, match="too large"):
        packages.read(zipped({"SKILL.md": "Do.", "zeros": bytes(9 * 2**20)}), "a.zip")
    with pytest.raises(ToolError, match="damaged"):
        packages.read(zipped(files)[:-30], "a.zip")


@pytest.mark.parametrize(
    ("folder", "source", "name", "description"),
    [
        ("x", b"---\r\nname: Daily Caf\xc3\xa9 Brief\r\ndescription: News.\r\n---\r\nDo.", "daily-cafe-brief", "News."),
        ("My_Skill", b"# Title\n\nWhat it does.\n", "my-skill", "What it does."),
        ("a", b'---\nname: a\ndescription: "Says "hi" loudly"\nmetadata: {x: [}\n---\nDo.', "a", 'Says "hi" loudly'),
        ("a", b"---\nname: a\ndescription: Never ends.\n\nDo.", "a", "Never ends."),
        ("a", b"---\nname: a\ndescription: [TODO]\nmetadata: text\n---\nDo.", "a", "[TODO]"),
        ("天气", "---\nname: 天气\ndescription: 查天气\n---\n查。".encode("utf-16"), "skill-", "查天气"),
    ],
)
def test_a_skill_as_people_save_it_is_taken(folder, source, name, description):
    listing = foreign_skills.adapt(folder, {"SKILL.md": source}).listing
    assert listing.name.startswith(name) and listing.description == description
