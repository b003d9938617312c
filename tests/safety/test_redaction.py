"""Redaction takes keys of each provider's shape, and leaves ordinary text as it is."""

import base64
import random
import string
import textwrap

import pytest

from dormouse.credentials.redaction import MARK, redact, redact_part
from dormouse_tools.workspace import secret_scan

LETTERS, HEX = string.ascii_letters + string.digits, "0123456789abcdef"
URL_SAFE, BASE32 = LETTERS + "-_", string.ascii_uppercase + "234567"
SHAPES = [
    ("sk-ant-api03-", URL_SAFE, 95),
    ("sk-proj-", URL_SAFE, 156),
    ("sk-", LETTERS, 48),
    ("sk-", HEX, 32),
    ("sk-or-v1-", HEX, 64),
    ("sk-vendor-", LETTERS, 64),
    ("sk-prod-", HEX, 32),
    ("sk-gateway-master-key-", HEX, 24),
    ("hf_oauth_", LETTERS, 60),
    ("ghs_12345_eyJhbGciOiJSUzI1NiJ9.eyJpc3MiOiJnaXRodWIifQ.", URL_SAFE, 86),
    ("sk_live_", LETTERS, 24),
    ("ghp_", LETTERS, 36),
    ("github_pat_11", LETTERS, 80),
    ("glpat-", URL_SAFE, 20),
    ("hf_", string.ascii_letters, 34),
    ("npm_", LETTERS, 36),
    ("pypi-AgEIcHlwaS5vcmc", URL_SAFE, 150),
    ("dormouse_", HEX, 64),
    ("AKIA", BASE32, 16),
    ("ASIA", BASE32, 16),
    ("AIza", URL_SAFE, 35),
    ("xoxb-123456789012-1234567890123-", LETTERS, 24),
    ("xapp-1-A012345BCDE-1234567890123-", HEX, 64),
    ("1234567890:AA", URL_SAFE, 33),
]
PLACES = [
    "{}",
    "[struck: {}]",
    "| key | {} |",
    "|{}|",
    "3: a,{},b",
    '"a\\n{}"',
    "`{}`",
    "https://a.co/?k={}&b",
    "键{}。",
]
BEGIN, END = "-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"
LINES = textwrap.wrap("MIIE" + base64.b64encode(random.Random(1).randbytes(1190)).decode(), 64)


@pytest.mark.parametrize(("prefix", "alphabet", "length"), SHAPES, ids=[shape[0] for shape in SHAPES])
def test_a_key_is_taken_whole_wherever_it_stands(prefix, alphabet, length):
    rng = random.Random(prefix)
    for place in PLACES * 10:
        text = place.format(prefix + "".join(rng.choices(alphabet, k=length)))
        assert redact(text) == place.format(MARK)
        assert any(secret_scan.find(text))


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("password: [struck: {}] new", "x7Kq92mVb4Lp0sTz"),
        ("| API key | {} |", "9f86d081884c7d659a2feaa0c55ad015"),
        ("**Token:** `{}`", "1d2129a1-3d38-460a-9756-e5b91fddb951"),
        ("DB_PASSWORD={}", "super-secret-pass-123"),
        ("password: {}", "Summer-Holiday-2024"),
        ("password: {}", "MySuperSecretPass2024"),
        ("password: {}", "correct-horse-battery-staple-42"),
        ("Password: {}", "my_dog_likes_bacon_99"),
        ("password={}", "the-quick-brown-fox-1987"),
        ('password: "{}"', "your-mother-was-a-hamster1"),
        ("password: {}", "john.smith.berlin1984"),
        ("client_secret: {}", "super-secret-value-2024"),
        ("API_KEY={}", "my-super-secret-key-12345"),
        ("token={}", "shared-team-token-2024-prod"),
        ("Authorization: Bearer {}", "my-secret-token-12345"),
        ("redis://:{}@host", "s3cr3t!"),
        ("/sk-hynix-news-2025-report-{}", "ghp_" + "a1B2" * 9),
    ],
)
def test_a_named_secret_is_taken(place, secret):
    assert redact(place.format(secret)) == place.format(MARK)


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org/news/sk-hynix-reports-record-quarterly-profit",
        "https://example.org/sk-hynix-2025-q3-hbm3e-results",
        "https://example.org/sk-hynix-profit-9f86d081884c7d659a2feaa0c55ad015",
        "https://example.org/sk-telecom-shares-idUSKBN2A10XY",
        "https://example.org/SK/sk-Hynix-HBM4-Roadmap-2026",
        "https://example.org/sk-on-cuts-1000-jobs-in-2025",
        "https://example.org/sk-ii-facial-treatment-essence-230ml",
        "https://example.org/sk-ii-pitera-230ml-B00AY7Q3ZK",
        "https://example.org/sk-live-stream-of-the-2025-final",
        "npm_config_registry_mirror_v2 npm_package_config_node_gyp_OPTION_NAME",
        "hf_hub_download_with_retries_v2 hf_HUB_ENABLE_HF_TRANSFER",
        "pypi-publish-github-action-2024 sk_test_helper_function_name",
        "xoxo-gossip-girl-2007 xapp-status-monitor xoxb-your-token-here xapp-2024-release-notes",
        "ASIAPACIFICHOLDINGS1",
        "token = response.json_v2.access_token",
        "secret = base64.b64decode(text)",
        "connect(password=settings.db2.admin_password)",
        "password: see-the-note-from-2024",
        "Token: wrapped-staked-ether-v2",
        "Saved as sk-hynix-2025-q3-hbm3e-results.pdf",
        "secret: prod-db-credentials-v2",
        "API_KEY=your-api-key-goes-here-123",
        "Authorization: Bearer YOUR_OAUTH2_ACCESS_TOKEN",
        "cost_per_token: 0.00000123456789012",
        "postgres://user:password@host https://u:${PASSWORD}@h ftp://u:<password>@h https://u:****@h",
        '{"site":"https://a.co","mail":"ada@b.co"} https://a.co,12:30,ada@b.co http://localhost:3000?to=ada@b.co',
        "20250101:quarterly-report-for-the-northern-region 1700000000:2e82c1e4e8b0091fdaa34ff3972351821406f796",
        "arn:aws:sqs:us-east-1:123456789012:sqs-redrive-SampleQueue-RNvLCpwGmLi7",
        f"The file starts with {BEGIN}. Where do I put it?\nAnd how?",
        f"It has {BEGIN} and {END} around it.",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize("between", ["\n", "\r\n", "\\n", " ", "\n> ", " |\n| ", "]\n[struck: ", '\\n"\n  "'])
def test_a_private_key_is_taken_however_its_lines_are_joined(between):
    assert redact(f"Mine: {between.join([BEGIN, *LINES, END])} Thanks") == f"Mine: {MARK} Thanks"


def test_a_private_key_is_taken_with_its_headers_and_across_a_page():
    headers = ["Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,9F86D081884C7D659A2FEAA0C55AD015", ""]
    assert redact("\n".join([BEGIN, *headers, *LINES[1:9], "Our company", "[Page 2]", *LINES[9:], END])) == MARK


def test_the_text_after_a_key_that_is_cut_off_stays():
    assert redact("\n".join([BEGIN, *LINES[:5], "Thanks", "Is it valid?"])) == f"{MARK}\nThanks\nIs it valid?"


@pytest.mark.parametrize("ending", [[END, "Bye"], ["Bye"]])
def test_no_line_of_a_key_is_left_wherever_a_text_is_divided(ending):
    lines = [f"{line}\n" for line in ["Hello", BEGIN, *LINES, *ending]]
    for cut in range(len(lines)):
        first, is_open = redact_part("".join(lines[:cut]), False)
        whole = first + redact_part("".join(lines[cut:]), is_open)[0]
        assert whole.replace("\n", "") in (f"Hello{MARK}Bye", f"Hello{BEGIN}Bye")
