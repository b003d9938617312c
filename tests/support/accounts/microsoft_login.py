"""A stand-in for login.microsoftonline.com on loopback: the device-code flow, refresh tokens, and token checks."""

import json
import secrets

from werkzeug import Response

from dormouse import clock
from dormouse_cli.local.server import Server

CLIENT_ID = "00001111-aaaa-2222-bbbb-3333cccc4444"
USER_CODE = "YZMY4D7K"
PAGE = "https://microsoft.com/devicelogin"
MAIL_SCOPES = {"https://outlook.office.com/IMAP.AccessAsUser.All", "https://outlook.office.com/SMTP.Send"}
ACCESS_SECONDS = 3600


def _json(status, **fields):
    return Response(json.dumps(fields), status, content_type="application/json")


def _error(code, words="AADSTS70000: The request was denied.", status=400):
    return _json(status, error=code, error_description=f"{words}\r\nTrace ID: 21a7ca08\r\nCorrelation ID: 55137716")


class MicrosoftLogin:
    """Signs in `user`. Until `polls` is used up, each poll gets the next of them: an error code, or a function."""

    def __init__(self):
        self.server = Server(self._serve, 0)
        self.url, self.close = self.server.url, self.server.close
        self.reset()

    def reset(self):
        self.user, self.polls, self.polled_at, self.refreshes = "", [], [], 0
        self.refresh_tokens, self.access_tokens, self._codes = {}, {}, {}
        self.refresh_token_length, self.is_down, self.on_refresh = 1200, False, lambda: None

    def issue(self, user):
        """Returns a new refresh token. As at Microsoft, older ones stay valid."""
        self.refresh_tokens[token := secrets.token_urlsafe(9000)[: self.refresh_token_length]] = user
        return token

    def user_of(self, access_token):
        user, until = self.access_tokens.get(access_token, (None, 0))
        return user if clock.now() < until else None

    def _serve(self, request):
        if request.path == "/check":  # For Dovecot.
            user = self.user_of(request.args["token"])
            return _json(200, email=user) if user else _json(401, error="invalid_token")
        serve = {"/common/oauth2/v2.0/devicecode": self._device_code, "/common/oauth2/v2.0/token": self._token}
        if self.is_down or request.path not in serve:
            return Response("<html>Unavailable", 503 if self.is_down else 404)
        if (request.method, request.mimetype) != ("POST", "application/x-www-form-urlencoded"):
            return _error("invalid_request", "AADSTS900561: The endpoint only accepts POST requests.")
        if request.form.get("client_id") != CLIENT_ID or "client_secret" in request.form:
            return _error("unauthorized_client", "AADSTS700016: Application was not found in the directory.")
        return serve[request.path](request.form)

    def _device_code(self, form):
        scopes = set(form.get("scope", "").split())
        if scopes - {"offline_access"} != MAIL_SCOPES:
            return _error("invalid_scope")
        self._codes[code := secrets.token_urlsafe(200)] = "offline_access" in scopes
        return _json(200, device_code=code, user_code=USER_CODE, verification_uri=PAGE, expires_in=900, interval=5)

    def _token(self, form):
        if form.get("grant_type") == "urn:ietf:params:oauth:grant-type:device_code":
            return self._poll(form.get("device_code"))
        if form.get("grant_type") != "refresh_token":
            return _error("unsupported_grant_type")
        if not (user := self.refresh_tokens.get(form.get("refresh_token"))):
            return _error("invalid_grant", "AADSTS50173: The provided grant has expired due to it being revoked.")
        self.refreshes += 1
        self.on_refresh()
        return self._tokens(user, "offline_access" in form.get("scope", "offline_access"))

    def _poll(self, code):
        self.polled_at.append(clock.now())
        if code not in self._codes:
            return _error("bad_verification_code")
        if self.polls:
            step = self.polls.pop(0)
            answer = step() if callable(step) else step
            return answer if isinstance(answer, Response) else _error(answer or "authorization_pending")
        return self._tokens(self.user, self._codes.pop(code))

    def _tokens(self, user, is_lasting):
        self.access_tokens[token := secrets.token_urlsafe(1800)] = user, clock.now() + ACCESS_SECONDS
        lasting = {"refresh_token": self.issue(user)} if is_lasting else {}
        return _json(200, token_type="Bearer", access_token=token, expires_in=ACCESS_SECONDS, **lasting)
