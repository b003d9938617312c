import mimetypes

import pytest

from dormouse.formats import media_types


@pytest.mark.parametrize(
    ("name", "media_type"),
    [
        ("Report.DOCX", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
        ("a/b.tar.gz", "application/gzip"),
        ("song.m4a", "audio/mp4"),
        ("paper.pdf", "application/pdf"),
        ("README", "application/octet-stream"),
    ],
)
def test_a_name_gives_its_type(name, media_type):
    assert media_types.of_name(name) == media_type


@pytest.mark.parametrize(
    ("media_type", "extension"),
    [("audio/ogg", ".ogg"), ("Audio/X-M4A", ".m4a"), ("image/jpeg", ".jpg"), ("text/csv; a=b", ".csv"), ("", "")],
)
def test_a_type_gives_its_extension(media_type, extension):
    assert media_types.extension_of(media_type) == extension


def test_the_system_s_table_is_not_used(tmp_path, monkeypatch):
    (tmp_path / "mime.types").write_text("application/x-nut nut\n")
    with monkeypatch.context() as patch:
        patch.setattr(mimetypes, "knownfiles", [str(tmp_path / "mime.types")])
        mimetypes.init()
        media_types._built_in.cache_clear()
        assert mimetypes.guess_type("a.nut")[0] == "application/x-nut"
        assert (media_types.of_name("a.nut"), media_types.extension_of("application/x-nut")) == (
            media_types.UNKNOWN,
            "",
        )
    mimetypes.init()
