"""`publish`: a verified release is uploaded, then tagged, in a data-set repository of the Hub."""

import json
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypedDict

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id

from ...cards.card import UNFINISHED_CARD
from ...cards.licences import check_licence
from ...files.formats import StoredFormat
from ...settings.checks import SettingError
from .manifest import (
    CARD,
    MANIFEST,
    MANIFEST_FORMAT,
    UNFINISHED,
    DocumentPath,
    Manifest,
    ReleaseError,
    ShardPath,
    content_entry,
    listed_files,
)
from .verify import verify

KIND = "dataset"
MAX_COMMIT_FILES = 99  # the Hub advises under 100
UPLOAD = f"{UNFINISHED}/upload.json"  # says which files are ours while there is no manifest
_LOG_IN = "log in with `hf auth login`, or set HF_TOKEN, with a token that may write there"


class _Upload(TypedDict):
    documents: list[DocumentPath]
    shards: list[ShardPath]


UPLOAD_FORMAT = StoredFormat("the record of an upload", ReleaseError, "restore it", schema=_Upload)


def publish(
    folder: Path,
    repo: str,
    workers: int,
    say: Callable[[str], None],
    *,
    public: bool = False,
    dry_run: bool = False,
) -> None:
    """A dry run asks the Hub the same questions and says the same plan, but changes nothing."""
    _check_repo_name(repo)
    manifest = verify(folder, workers)
    say(f"{folder}: verified")
    check_licence(manifest["recipe"]["license"], ", in the recipe, and `build` again: that keeps the shards")
    api = HfApi()
    try:
        _publish(api, folder, manifest, repo, say, public, dry_run)
    except ReleaseError:
        raise
    except Exception as error:  # the client's errors share no base, and any of them may quote the token
        raise ReleaseError(f"cannot publish {repo} at {api.endpoint}: {_explain(error)}") from None


def _check_repo_name(repo: str) -> None:
    try:
        validate_repo_id(repo)
    except HFValidationError:
        repo = ""
    if "/" not in repo:
        raise SettingError("REPO must be OWNER/NAME, each of letters, digits and ._-")


def _explain(error: Exception) -> str:
    cause, remedy = str(error) or type(error).__name__, "run the same command when that is mended"
    if isinstance(error, HfHubHTTPError):
        cause = f"HTTP {error.response.status_code}, {error.server_message or 'no reason given'}"
        remedy = _LOG_IN if error.response.status_code in (401, 403) else remedy
    if token := get_token():
        cause = cause.replace(token, "<token>")
    return f"{' '.join(cause.split())}: {remedy}"


def _publish(
    api: HfApi,
    folder: Path,
    manifest: Manifest,
    repo: str,
    say: Callable[[str], None],
    public: bool,
    dry_run: bool,
) -> None:
    tag, paths = f"v{manifest['recipe']['version']}", [*listed_files(manifest), MANIFEST]
    try:
        found = api.dataset_info(repo)
    except RepositoryNotFoundError:
        found = None
    if found and _is_published(api, repo, tag, manifest):
        say(f"{repo} holds this release as {tag} already")
        return
    head = found.sha if found else None
    ours = _our_files(api, repo, head, manifest) if head else set()
    stale = sorted(ours - {*paths, UPLOAD})

    visibility = "private" if (found.private if found else not public) else "public"
    say(f"use {repo}, which stays {visibility}" if found else f"create {repo}, {visibility}")
    say(f"upload {len(paths)} files, {sum((folder / path).stat().st_size for path in paths) / 1e6:,.1f} MB")
    for path in stale:
        say(f"delete {path}, of the release before")
    say(f"tag {tag}")
    if dry_run:
        say("dry run: nothing was changed")
        return

    if not found:
        api.create_repo(repo, repo_type=KIND, private=not public)
    message = f"{manifest['recipe']['name']} {manifest['recipe']['version']}"
    for operations in _commits(folder, manifest, ours, stale):
        # With its parent named, a commit fails if someone changed the repository since it was looked at.
        head = api.create_commit(
            repo, operations, commit_message=message, repo_type=KIND, parent_commit=head
        ).oid
    if dropped := set(paths) - set(api.list_repo_files(repo, revision=head, repo_type=KIND)):
        raise ReleaseError(f"{repo} did not take {min(dropped)}: see to its .gitignore, and publish again")
    api.create_tag(repo, tag=tag, revision=head, repo_type=KIND)
    say(f'published: load_dataset("{repo}", revision="{tag}")')


def _commits(
    folder: Path, manifest: Manifest, ours: set[str], stale: list[str]
) -> Iterator[list[CommitOperation]]:
    """Between several, a stand-in card makes `load_dataset` refuse the half of a release."""
    documents = [*manifest["files"], MANIFEST]
    changes, last = [*stale, *manifest["shards"]], [*documents, *ours & {UPLOAD}]
    if len(changes) + len(last) > MAX_COMMIT_FILES:
        record = UPLOAD_FORMAT.stamped({"documents": list(manifest["files"]), "shards": changes})
        yield [
            CommitOperationAdd(CARD, UNFINISHED_CARD.encode()),
            CommitOperationAdd(UPLOAD, json.dumps(record).encode()),
            *map(CommitOperationDelete, ours & {MANIFEST}),
        ]
        last = [*documents, UPLOAD]
    gone = {*stale, UPLOAD}
    while changes or last:
        paths, changes = changes[:MAX_COMMIT_FILES], changes[MAX_COMMIT_FILES:]
        if len(paths) + len(last) <= MAX_COMMIT_FILES:
            paths, last = paths + last, []
        yield [
            CommitOperationDelete(path) if path in gone else CommitOperationAdd(path, folder / path)
            for path in paths
        ]


def _is_published(api: HfApi, repo: str, tag: str, manifest: Manifest) -> bool:
    if tag not in {ref.name for ref in api.list_repo_refs(repo, repo_type=KIND).tags}:
        return False
    files = api.list_repo_files(repo, revision=tag, repo_type=KIND)
    if MANIFEST not in files or _remote_manifest(api, repo, tag) != manifest:
        raise ReleaseError(
            f"{repo} has the tag {tag} on other files, and a tag is never moved: raise the recipe's version"
        )
    return True


def _our_files(api: HfApi, repo: str, head: str, manifest: Manifest) -> set[str]:
    """Only what the repository's own manifest or record of an upload lists is ours to replace or delete."""
    there = set(api.list_repo_files(repo, revision=head, repo_type=KIND))
    ours, cards = {MANIFEST, UPLOAD}, [manifest["files"][CARD], content_entry(UNFINISHED_CARD.encode())]
    if MANIFEST in there:
        earlier = _remote_manifest(api, repo, head)
        ours.update(listed_files(earlier))
        cards.append(earlier["files"][CARD])
    if UPLOAD in there:
        record = UPLOAD_FORMAT.read_json(_download(api, repo, head, UPLOAD), f"{UPLOAD} of {repo}")
        ours.update(record["documents"], record["shards"])
    if in_the_way := there.intersection(listed_files(manifest)) - ours:
        raise ReleaseError(
            f"{repo} holds a {min(in_the_way)} that is not ours: rename it there, or choose another REPO"
        )
    if CARD in there and content_entry(_download(api, repo, head, CARD)) not in cards:
        raise ReleaseError(
            f"{CARD} of {repo} was edited: put its words in the recipe's description, and rename it there"
        )
    return there & ours


def _remote_manifest(api: HfApi, repo: str, revision: str) -> Manifest:
    return MANIFEST_FORMAT.read_json(_download(api, repo, revision, MANIFEST), f"{MANIFEST} of {repo}")


def _download(api: HfApi, repo: str, revision: str, name: str) -> bytes:
    with tempfile.TemporaryDirectory() as cache:
        path = api.hf_hub_download(repo, name, repo_type=KIND, revision=revision, cache_dir=cache)
        return Path(str(path)).read_bytes()
