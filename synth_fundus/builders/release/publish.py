"""`publish`: a verified release becomes one commit and one tag in a data-set repository of the Hub."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id

from ...settings.checks import SettingError
from .manifest import MANIFEST, Manifest, ReleaseError, listed_files, parse_manifest
from .verify import verify

KIND = "dataset"
_LOG_IN = "log in with `hf auth login`, or set HF_TOKEN, with a token that may write there"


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
    stale = _stale_files(api, repo, head, paths) if head else []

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
    operations: list[CommitOperation] = [CommitOperationDelete(path) for path in stale]
    operations += [CommitOperationAdd(path, folder / path) for path in paths]
    message = f"{manifest['recipe']['name']} {manifest['recipe']['version']}"
    # With its parent named, the commit fails if someone changed the repository since it was looked at.
    commit = api.create_commit(repo, operations, commit_message=message, repo_type=KIND, parent_commit=head)
    if dropped := set(paths) - set(api.list_repo_files(repo, revision=commit.oid, repo_type=KIND)):
        raise ReleaseError(f"{repo} did not take {min(dropped)}: see to its .gitignore, and publish again")
    api.create_tag(repo, tag=tag, revision=commit.oid, repo_type=KIND)
    say(f'published: load_dataset("{repo}", revision="{tag}")')


def _is_published(api: HfApi, repo: str, tag: str, manifest: Manifest) -> bool:
    if tag not in {ref.name for ref in api.list_repo_refs(repo, repo_type=KIND).tags}:
        return False
    files = api.list_repo_files(repo, revision=tag, repo_type=KIND)
    if MANIFEST not in files or _remote_manifest(api, repo, tag) != manifest:
        raise ReleaseError(
            f"{repo} has the tag {tag} on other files, and a tag is never moved: raise the recipe's version"
        )
    return True


def _stale_files(api: HfApi, repo: str, head: str, paths: list[str]) -> list[str]:
    """Only what the repository's own manifest lists is ours to replace or delete."""
    there = set(api.list_repo_files(repo, revision=head, repo_type=KIND))
    ours = {MANIFEST, *listed_files(_remote_manifest(api, repo, head))} if MANIFEST in there else set()
    if in_the_way := there.intersection(paths) - ours:
        raise ReleaseError(
            f"{repo} holds a {min(in_the_way)} that is not ours: rename it there, or choose another REPO"
        )
    return sorted(there & ours - set(paths))


def _remote_manifest(api: HfApi, repo: str, revision: str) -> Manifest:
    with tempfile.TemporaryDirectory() as cache:
        path = api.hf_hub_download(repo, MANIFEST, repo_type=KIND, revision=revision, cache_dir=cache)
        return parse_manifest(Path(str(path)).read_bytes(), f"{MANIFEST} of {repo}")
