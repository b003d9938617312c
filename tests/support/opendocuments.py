"""Builds OpenDocument files from pieces of their XML."""

from tests.support.documents import zipped

OASIS = {"draw": "drawing", "svg": "svg-compatible", "fo": "xsl-fo-compatible", "number": "datastyle"}
OASIS |= {name: name for name in ("office", "text", "style", "table", "form", "presentation", "chart")}
NAMESPACES = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in OASIS.items())
NAMESPACES += (
    ' xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dc="http://purl.org/dc/elements/1.1/"'
    ' xmlns:loext="urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0"'
    ' xmlns:field="urn:openoffice:names:experimental:ooo-ms-interop:xmlns:field:1.0" office:version="1.3"'
)


def content(body, kind="text", automatic=""):
    return f"<office:document-content {NAMESPACES}>{_content(body, kind, automatic)}</office:document-content>"


def package(body, kind="text", automatic="", named="", masters="", master_automatic="", members=None):
    styles = f"<office:styles>{named}</office:styles><office:automatic-styles>{master_automatic}"
    styles += f"</office:automatic-styles><office:master-styles>{masters}</office:master-styles>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": content(body, kind, automatic),
            "styles.xml": f"<office:document-styles {NAMESPACES}>{styles}</office:document-styles>",
            **(members or {}),
        }
    )


def flat(body, kind="text", automatic="", named=""):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<office:document {NAMESPACES} '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}"><office:styles>{named}</office:styles>'
        f"{_content(body, kind, automatic)}</office:document>"
    ).encode()


def _content(body, kind, automatic):
    styles = f"<office:automatic-styles>{automatic}</office:automatic-styles>"
    return f"{styles}<office:body><office:{kind}>{body}</office:{kind}></office:body>"
