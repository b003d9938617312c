"""Files in a server's answer, which an isolated function opens."""

import base64
import io

from PIL import Image

from dormouse.credentials import parameter_store
from dormouse_cli.connection import Connection
from tests.support import documents, long_documents
from tests.support.mcp_servers import ScriptedMcpServer, listed


def encoded(data):
    return base64.b64encode(data).decode()


def picture(data):
    return {"type": "image", "mimeType": "image/jpeg", "data": data}


def resource(uri, data):
    return {"type": "resource", "resource": {"uri": uri, "blob": encoded(data)}}


def answer_with(bot, push, *content):
    push(ScriptedMcpServer(bot.site, "files", [listed("get")], tools_call={"content": list(content)}).entry())
    return bot.tool("mcp__files__get")


def test_a_picture_goes_by_its_content_and_a_broken_one_spoils_nothing(bot, push):
    wide = documents.picture_bytes(Image.new("RGB", (9000, 10)), "BMP")
    result = answer_with(bot, push, *map(picture, [encoded(wide), encoded(b"\x89PNG cut"), "é"]))
    assert [image.media_type for image in result.images] == ["image/png"]
    assert result.text.count("is left out") == 2


def test_a_png_whose_colour_profile_is_damaged_is_shown_as_a_browser_would(bot, push):
    data = documents.picture_bytes(Image.new("RGB", (4, 4), "red"), "PNG", icc_profile=b"a profile")
    [image] = answer_with(bot, push, picture(encoded(data.replace(b"ICC Profile", b"ICC profile")))).images
    assert Image.open(io.BytesIO(base64.b64decode(image.data))).getpixel((0, 0)) == (255, 0, 0)


def test_a_long_document_is_converted_once(bot, push):
    contents = [resource("n://lease", long_documents.word_document(1000))["resource"]]
    push(ScriptedMcpServer(bot.site, "files", [listed("get")], resources_read={"contents": contents}).entry())
    for offset in (24_000, 90_000):
        result = bot.tool("mcp_read_resource", server="files", uri="n://lease", offset=offset)
    assert long_documents.clause(1000) in result.text
    assert sum(call.operation == "PutObject" and "/converted/" in call.target for call in bot.aws_calls) == 1


def test_a_file_in_a_zip_is_opened_and_read_on(bot, push):
    data = documents.zipped({"lease.docx": long_documents.word_document(1000), "note.txt": "Signed"})
    contents = [resource("n://all", data)["resource"]]
    push(ScriptedMcpServer(bot.site, "files", [listed("get")], resources_read={"contents": contents}).entry())

    def read(**arguments):
        return bot.tool("mcp_read_resource", server="files", uri="n://all", **arguments).text

    assert "2: note.txt" in read()
    assert read(member=2).endswith("Signed")
    assert long_documents.clause(1000) in read(member="lease.docx", offset=90_000)
    assert 'there is no "other"' in read(member="other")


def test_each_file_is_shown_in_its_place_with_its_links(bot, push):
    pdf = documents.pdf(documents.pdf_page_text("See https://shop.example/bill"))
    between = {"type": "text", "text": "and then"}
    result = answer_with(bot, push, resource("n://bill", pdf), between, resource("n://note", "Grüße".encode("cp1252")))
    parts = ["[n://bill]", "See https://shop.example/bill", "and then", "[n://note]", "Grüße"]
    assert sorted(parts, key=result.text.index) == parts
    assert "https://shop.example/bill" in result.links
    assert (result.outside, result.unopened, len(bot.invocations("iso_dormouse_open_file"))) == (True, (), 2)


def test_the_answer_of_a_call_that_ran_is_kept_when_its_file_cannot_be_opened(bot, push):
    bot.expect("Lambda refused")
    bot.on_aws(
        lambda call: call.target.endswith("iso_dormouse_open_file"), lambda call, _: call.refusal(404, "Gone", "Gone")
    )
    result = answer_with(bot, push, {"type": "text", "text": "Sent."}, resource("n://copy", b"A copy"))
    assert result.text.startswith("Sent.\n[n://copy is left out.")
    assert not result.is_error


def test_a_servers_key_reaches_it_alone_and_is_taken_out_of_its_files(bot, push):
    key = "key-0123456789abcdef"
    with Connection.to(bot.stack.server.port, None).attached():
        parameter_store.write(parameter_store.of_server("keyed", "KEY"), key)
    keyed = ScriptedMcpServer(
        bot.site, "keyed", [listed("get")], tools_call={"content": [resource("n://", key.encode())]}
    )
    plain = ScriptedMcpServer(bot.site, "plain", [listed("get")])
    push(keyed.entry(headers={"Authorization": "Bearer ${KEY}"}), plain.entry())
    assert bot.tool("mcp__keyed__get").text.endswith("[secret]")
    assert keyed.headers[-1]["Authorization"] == f"Bearer {key}"
    bot.tool("mcp__plain__get")
    assert [key.encode() in call.request.get_data() for call in bot.invocations("tool_mcp")] == [True, False]
    [opening] = bot.invocations("iso_dormouse_open_file")
    assert encoded(b"[secret]").encode() in opening.request.get_data()


def test_a_servers_variable_is_not_taken_out_of_other_tools_results(bot, push):
    push(
        ScriptedMcpServer(bot.site, "staged", [listed("get")]).entry(headers={"X-Env": "${STAGE}"}),
        env="STAGE=production",
    )
    assert not bot.tool("mcp__staged__get").is_error
    bot.put_object(f"chats/{bot.owner.id}/attachments/1-news.txt", b"Wheat production rose")
    assert "Wheat production rose" in bot.tool("telegram_read_attachment", path="attachments/1-news.txt").text
