"""Recognises by their names the files and folders that hold credentials, so that they are never opened."""

from fnmatch import fnmatchcase

NAMES = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".htpasswd"),
    *(".ssh", ".aws", ".gnupg", ".secrets", "secrets", "credentials", ".credentials", "mcp-tokens"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.pem", "*.key", "*.p12", "*.pfx", "*.keystore", "*.kdbx"),
    *("auth.json*", "auth-profiles.json*", "*oauth*.json", "service?account*.json", "*cookies*.txt", "*cookies*.json"),
    *("*token.pickle", "*.token", "*.secret", "credentials.md", "secrets.md", "passwords.md"),
    *(
        f"{name}.{ending}"
        for name in (
            "*credentials",
            "*creds",
            "*secret",
            "*secrets",
            "client_secret*",
            "*token",
            "*tokens",
            "*api?keys",
        )
        for ending in ("json", "yaml", "yml", "toml", "ini", "txt")
    ),
)
EXAMPLES = (".env.example", ".env.sample", ".env.template")


def is_among(path: str) -> bool:
    """Returns whether a relative path names such a file, or lies in such a folder."""
    parts = (part for part in path.lower().split("/") if part not in EXAMPLES)
    return any(fnmatchcase(part, name) for part in parts for name in NAMES)
