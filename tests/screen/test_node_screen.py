import base64
import io
import os
import subprocess

import pytest
from PIL import Image

from tests.support.model import use
from tests.support.node import PairedNode


@pytest.fixture
def display():
    """A white screen of 640 by 400."""
    ours, theirs = os.pipe()
    command = ["Xvfb", "-displayfd", str(theirs), "-nolisten", "tcp", "-wr", "-screen", "0", "640x400x24"]
    with subprocess.Popen(command, pass_fds=[theirs]) as server:
        os.close(theirs)
        try:
            with os.fdopen(ours) as told:
                yield f":{int(told.readline())}"
        finally:
            server.terminate()


def test_a_real_node_runs_a_command_reads_a_file_and_shows_its_screen(bot, tmp_path, display):
    node = PairedNode(bot, tmp_path, DISPLAY=display)
    node.offer(commands=["touch"], folder=str(node.shared), screen=True)
    (node.shared / "note.txt").write_text("Buy oats")
    with node:
        assert bot.tool("nodes", action="run", node="laptop", command="touch made").text == "Exit status 0."
        assert (node.shared / "made").exists()
        assert "Buy oats" in bot.tool("nodes", action="read_file", node="laptop", path="note.txt").text
        result = bot.tool("nodes", action="screenshot", node="laptop")
    picture = Image.open(io.BytesIO(base64.b64decode(result.images[0].data)))
    assert (picture.size, picture.convert("RGB").getpixel((9, 9))) == ((640, 400), (255, 255, 255))
    path = result.text.split(" as ")[1].partition(",")[0]
    bot.chat("Show me", use("telegram_send_photo", path=path), "There")
    assert [message for message in bot.sent() if "photo" in message]
