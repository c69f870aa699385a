"""The real Hub client, against a stand-in for the Hub on loopback."""

import base64
import hashlib
import json
import re
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from synth_fundus.builders.release.publish import publish
from synth_fundus.cards.card import UNFINISHED_CARD

TOKEN = "hf_madeUpForThisTest"


class Hub(ThreadingHTTPServer):
    """Holds one repository, me/eyes. Its methods answer the requests that `ROUTES` names."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commits, self.tags, self.blobs, self.writes = {}, {}, {}, []
        self.head = self.private = None
        self.sizes, self.refuses_commit = [], lambda: False
        self.failing, self.ignored, self.before_commit = None, (), lambda: None

    def push(self, files):
        self.head = f"{len(self.commits):040x}"
        self.commits[self.head] = files

    def files(self, revision="main"):
        return self.commits[(self.tags | {"main": self.head}).get(revision, revision)]

    def info(self, body):
        return 200, {"id": "me/eyes", "sha": self.head, "private": self.private}

    def refs(self, body):
        tags = [{"name": tag, "ref": f"refs/tags/{tag}", "targetCommit": at} for tag, at in self.tags.items()]
        return 200, {"branches": [], "converts": [], "tags": tags}

    def tree(self, body, revision):
        return 200, [{"type": "file", "path": path, "size": 1, "oid": "0"} for path in self.files(revision)]

    def resolve(self, body, revision, path):
        return 200, self.files(revision)[path]

    def create(self, body):
        self.private = json.loads(body).get("visibility") == "private" or json.loads(body).get("private")
        self.push({".gitattributes": b"*.parquet filter=lfs"})
        return 200, {"url": f"{self.url}/datasets/me/eyes"}

    def validate(self, body):
        return 200, {}

    def preupload(self, body):
        return 200, {
            "files": [
                {"path": path, "uploadMode": "lfs" if "data/" in path else "regular"}
                | {"shouldIgnore": path in self.ignored}
                for path in (file["path"] for file in json.loads(body)["files"])
            ]
        }

    def batch(self, body):
        upload = {"actions": {"upload": {"href": f"{self.url}/blob"}}}
        return 200, {"objects": [blob | upload for blob in json.loads(body)["objects"]]}

    def blob(self, body):
        self.blobs[hashlib.sha256(body).hexdigest()] = body
        return 200, {}

    def commit(self, body):
        self.before_commit()
        header, *changes = map(json.loads, body.splitlines())
        if header["value"].get("parentCommit", self.head) != self.head:
            return 412, {"error": "A commit has happened since"}
        if self.refuses_commit():
            return 403, {"error": "Not now"}
        self.sizes.append(len(changes))
        files = dict(self.files())
        for kind, change in ((change["key"], change["value"]) for change in changes):
            if kind == "deletedFile":
                del files[change["path"]]
            else:
                stored = self.blobs[change["oid"]] if kind == "lfsFile" else None
                files[change["path"]] = stored or base64.b64decode(change["content"])
        self.push(files)
        return 200, {"commitOid": self.head, "commitUrl": f"{self.url}/datasets/me/eyes/commit/{self.head}"}

    def tag(self, body, revision):
        self.tags[json.loads(body)["tag"]] = revision  # even an existing one: only the client guards it
        return 200, {}


ROUTES = {
    "/api/datasets/me/eyes": "info",
    "/api/datasets/me/eyes/refs": "refs",
    "/api/datasets/me/eyes/tree/(.+)": "tree",
    "/datasets/me/eyes/resolve/([^/]+)/(.+)": "resolve",
    "/api/repos/create": "create",
    "/api/validate-yaml": "validate",
    "/api/datasets/me/eyes/preupload/main": "preupload",
    "/datasets/me/eyes.git/info/lfs/objects/batch": "batch",
    "/blob": "blob",
    "/api/datasets/me/eyes/commit/main": "commit",
    "/api/datasets/me/eyes/tag/(.+)": "tag",
}


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        hub, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, headers = self.path.split("?")[0], {}
        ((name, match),) = ((name, m) for route, name in ROUTES.items() if (m := re.fullmatch(route, path)))
        if self.command in ("POST", "PUT"):
            hub.writes.append(name)
        if name == hub.failing or (name != "blob" and self.headers["Authorization"] != f"Bearer {TOKEN}"):
            status, content = 403, {"error": f"{self.headers['Authorization']} may not"}
        elif hub.head is None and name != "create":
            status, content, headers = 404, {}, {"X-Error-Code": "RepoNotFound"}
        else:
            status, content = getattr(hub, name)(body, *match.groups())
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        headers |= {"Content-Length": len(content), "ETag": hashlib.sha1(content).hexdigest()}
        self.send_response(status)
        for header in (headers | {"X-Repo-Commit": hub.head, "Content-Type": "application/json"}).items():
            self.send_header(*header)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    def loopback_only(host, *arguments, resolve=socket.getaddrinfo, **keywords):
        if host != "127.0.0.1":
            pytest.fail(f"the client tried to reach {host}")
        return resolve(host, *arguments, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        # The client reads HF_ENDPOINT at import, into both of these.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        yield hub
        hub.shutdown()


@pytest.fixture
def later(run, recipe, out, tmp_path):
    """Builds a smaller release, with other shards, under the given version."""

    def build(version):
        recipe(("1.0.0", version), ("train = 7", "train = 2"))
        assert not run("build recipe.toml later --workers 1")
        return tmp_path / "later"

    return build


@pytest.mark.parametrize(("option", "private"), [("", True), ("--public", False)])
def test_the_release_and_no_more_is_uploaded_and_tagged(run, hub, out, contents, option, private):
    release = contents(out)
    (out / "private-notes.txt").write_text("mine")
    assert not run(f"publish out me/eyes {option}")
    assert hub.files("v1.0.0") == release | {".gitattributes": b"*.parquet filter=lfs"}
    assert bool(hub.private) == private
    hub.writes.clear()
    assert not run("publish out me/eyes")
    assert not hub.writes


def test_a_later_version_replaces_only_our_files(run, hub, later, contents):
    run("publish out me/eyes")
    first, theirs = hub.files(), {"data/extra.parquet": b"theirs", "NOTES.md": b"theirs"}
    hub.push(first | theirs)
    folder = later("1.1.0")
    assert not run("publish later me/eyes")
    assert hub.files("v1.1.0") == contents(folder) | theirs | {".gitattributes": first[".gitattributes"]}
    assert hub.files("v1.0.0") == first


def test_a_tag_is_never_moved(run, hub, later):
    run("publish out me/eyes")
    later("1.0.0")
    hub.writes.clear()
    assert "raise the recipe's version" in run("publish later me/eyes")
    assert not hub.writes


@pytest.mark.parametrize("name", ["README.md", "manifest.json"])
def test_someone_elses_file_is_not_replaced(run, hub, out, name):
    hub.push({name: b"{}"})
    assert name in run("publish out me/eyes")
    assert not hub.writes


def test_a_dry_run_says_the_plan_and_writes_nothing(run, hub, out, later):
    said = []
    publish(out, "me/eyes", 1, said.append, dry_run=True)
    assert "create me/eyes, private" in said
    assert not hub.writes
    run("publish out me/eyes")
    later("2")
    hub.writes.clear()
    assert not run("publish later me/eyes --dry-run")
    publish(out.with_name("later"), "me/eyes", 1, said.append, dry_run=True)
    assert "delete data/train-00002-of-00003.parquet, of the release before" in said
    assert not hub.writes


def test_a_damaged_release_or_a_bad_name_is_not_published(run, hub, out):
    assert "OWNER/NAME" in run("publish out eyes")
    shutil.rmtree(out / "data")
    assert "missing" in run("publish out me/eyes")
    assert not hub.writes


@pytest.mark.parametrize("step", ["info", "create", "commit", "tag"])
def test_a_refusal_hides_the_token_and_can_be_resumed(run, hub, out, contents, step):
    hub.failing = step
    printed = run("publish out me/eyes")
    assert "HTTP 403" in printed
    assert "hf auth login" in printed
    assert TOKEN not in printed
    hub.failing = None
    assert not run("publish out me/eyes")
    assert hub.files("v1.0.0").items() >= contents(out).items()


def test_no_tag_is_set_after_a_race_or_on_half_a_release(run, hub, out):
    hub.push({})
    hub.before_commit = lambda: hub.push({"README.md": b"theirs"})
    assert "HTTP 412" in run("publish out me/eyes")
    assert hub.files() == {"README.md": b"theirs"}
    hub.push({})
    hub.before_commit, hub.ignored = lambda: None, ["gallery.jpg"]
    assert "did not take gallery.jpg" in run("publish out me/eyes")
    assert not hub.tags


def test_a_release_of_many_shards_goes_in_commits_of_under_100_files(run, hub, recipe, contents, tmp_path):
    recipe(("shard_samples = 3", "shard_samples = 1\nlabels = []"), ("train = 7", "train = 100"))
    assert not run("build recipe.toml out")
    assert not run("publish out me/eyes")
    assert max(hub.sizes) == 99
    assert hub.writes.index("tag") == len(hub.writes) - 1
    assert hub.files("v1.0.0") == contents(tmp_path / "out") | {".gitattributes": b"*.parquet filter=lfs"}


@pytest.mark.parametrize("commits", range(4))
@pytest.mark.parametrize("resumed", ["later", "out"])
def test_an_upload_that_stops_anywhere_is_finished(run, hub, later, contents, monkeypatch, commits, resumed):
    monkeypatch.setattr("synth_fundus.builders.release.publish.MAX_COMMIT_FILES", 5)
    assert not run("publish out me/eyes")
    first, stop, folder = hub.files(), len(hub.sizes) + commits, later("2").with_name(resumed)
    hub.tags.clear()
    hub.failing, hub.refuses_commit = "tag", lambda: len(hub.sizes) == stop
    assert "HTTP 403" in run("publish later me/eyes")
    assert not hub.tags
    if 0 < commits < 3:
        assert "manifest.json" not in hub.files()
        assert hub.files()["README.md"] == UNFINISHED_CARD.encode()
    hub.failing, hub.refuses_commit = None, lambda: False
    assert not run(f"publish {resumed} me/eyes")
    (tag,) = hub.tags
    assert hub.files(tag) == contents(folder) | {".gitattributes": first[".gitattributes"]}
    assert max(hub.sizes) <= 5


def test_a_card_that_was_edited_on_the_hub_is_not_replaced(run, hub, later):
    run("publish out me/eyes")
    hub.push(hub.files() | {"README.md": b"edited"})
    later("2")
    hub.writes.clear()
    assert "README.md of me/eyes was edited" in run("publish later me/eyes")
    assert not hub.writes
    hub.push({path.replace("README", "NOTES"): content for path, content in hub.files().items()})
    assert not run("publish later me/eyes")


def test_a_licence_that_the_hub_does_not_know_is_not_sent(run, hub, out, monkeypatch):
    monkeypatch.setattr("synth_fundus.cards.licences.LICENCES", {"other"})
    assert "`build` again: that keeps the shards" in run("publish out me/eyes")
    assert not hub.writes
