"""A site that needs JavaScript: a login, a search, results that open in a new window, and a picture."""

from PIL import Image
from werkzeug import Response

from dormouse_cli.local.server import json_response
from tests.support import documents

PICTURE = documents.picture_bytes(Image.radial_gradient("L"), "PNG")
APP = """<!doctype html><title>Gallery</title><main></main><script>
const main = document.querySelector("main");
const ask = (path, options) => fetch(path, {headers: {"X-Token": localStorage.token}, ...options});
function logIn() {
    main.innerHTML = "<form><input id=user><input id=password type=password><button>Log in</button></form>";
    main.onsubmit = async event => {
        event.preventDefault();
        const answer = await ask("/login", {method: "POST", body: `${user.value}:${password.value}`});
        if (answer.ok) { localStorage.token = await answer.text(); sessionStorage.name = user.value; search() }
    };
}
function search() {
    main.innerHTML = `<h1>Hello, ${sessionStorage.name}</h1><form><input id=query></form><ul></ul>`;
    main.onsubmit = async event => {
        event.preventDefault();
        const found = await (await ask(`/search?q=${query.value}`)).json();
        main.querySelector("ul").innerHTML = found.map(name => `<li><a target=_blank href=/item>${name}</a>`).join("");
    };
}
ask("/search?q=").then(answer => answer.ok ? search() : logIn());
</script>"""


def serve(site):
    """Adds the site's pages to a `Site`, and returns the URL of the first."""

    def log_in(request):
        if request.get_data() != b"ada:hazelnut":
            return Response(status=401)
        return Response("token-1", headers={"Set-Cookie": "session=s-1; HttpOnly"})

    def is_known(request):
        return request.cookies.get("session") == "s-1"

    def search(request):
        if not is_known(request) or request.headers["X-Token"] != "token-1":
            return Response(status=401)
        return json_response([name for name in ("Hazel dormouse", "Garden snail") if request.args["q"] in name])

    site.at("/login", log_in)
    site.at("/search", search)
    site.at("/item", "<title>Hazel dormouse</title><img src='photo?size=full'>")
    site.at("/photo", lambda request: Response(PICTURE, 200 if is_known(request) else 401, content_type="image/png"))
    return site.at("/", APP)
