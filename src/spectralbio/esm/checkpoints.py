"""Which weights a model name stands for. No torch here, so a cached run never loads it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from spectralbio.errors import SpectralBioError

ALIASES = {
    "8M": "facebook/esm2_t6_8M_UR50D",
    "35M": "facebook/esm2_t12_35M_UR50D",
    "150M": "facebook/esm2_t30_150M_UR50D",
    "650M": "facebook/esm2_t33_650M_UR50D",
    "3B": "facebook/esm2_t36_3B_UR50D",
}
PINNED_REVISIONS = {
    ALIASES["8M"]: "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
    ALIASES["35M"]: "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
    ALIASES["150M"]: "a695f6045e2e32885fa60af20c13cb35398ce30c",
    ALIASES["650M"]: "08e4846e537177426273712802403f7ba8261b6c",
}
# Best first: a repository often holds the same weights in several formats.
WEIGHT_FILES = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
_SECONDS_IN_A_DAY = 86_400


@dataclass(frozen=True)
class Checkpoint:
    """Weights on the hub (`hub_id@commit`) or on disk (`sha256:digest`)."""

    identity: str
    path: Path | None = None

    def fetch(self) -> Path:
        """The folder or `.pt` file, downloaded if need be."""
        return self.path or _download(*self.identity.split("@"))


def resolve(model: str) -> Checkpoint:
    """Find a size alias, a local path, or a hub id with an optional `@revision`."""
    if model.upper() not in ALIASES and (path := Path(model).expanduser()).exists():
        return Checkpoint(content_identity(path), path.absolute())
    name, _, revision = model.partition("@")
    hub_id = ALIASES.get(name.upper(), name)
    if hub_id.count("/") != 1 or hub_id.startswith((".", "/", "~")) or hub_id.endswith(".pt"):
        raise SpectralBioError(
            f"no model {model!r}: give one of {', '.join(ALIASES)}, a hub id or an existing path"
        )
    if not revision and hub_id in PINNED_REVISIONS:
        return Checkpoint(f"{hub_id}@{PINNED_REVISIONS[hub_id]}")
    # A branch can move, so features are keyed by the commit that it points to now.
    commit = _hub_file(hub_id, revision or "main", "config.json").parent.name
    return Checkpoint(f"{hub_id}@{commit}")


def weight_files(folder: Path) -> list[Path]:
    """The files that hold a Hugging Face folder's tensors."""
    for name in WEIGHT_FILES:
        if (folder / name).exists():
            return [folder / shard for shard in _shards(folder / name)]
    raise SpectralBioError(f"{folder} holds no weights: expected one of {', '.join(WEIGHT_FILES)}")


def _shards(entry: Path) -> list[str]:
    if entry.suffix != ".json":
        return [entry.name]
    try:
        return sorted(set(json.loads(entry.read_bytes())["weight_map"].values()))
    except (ValueError, KeyError) as error:
        raise SpectralBioError(f"{entry} is not an index of weight shards") from error


def content_identity(path: Path) -> str:
    digest = hashlib.sha256()
    for file in [*weight_files(path), path / "config.json"] if path.is_dir() else [path]:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"


class _NoSuchFileError(SpectralBioError):
    pass


def _hub_file(hub_id: str, revision: str, name: str) -> Path:
    from huggingface_hub import constants, errors, hf_hub_download

    # Mirrors are often set up with a timeout of years, on which the client's sockets overflow.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _SECONDS_IN_A_DAY)
    try:
        return Path(hf_hub_download(hub_id, name, revision=revision))
    except errors.RemoteEntryNotFoundError as error:
        raise _NoSuchFileError(f"{hub_id} has no {name}: is it an ESM model?") from error
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        reason = str(error).strip().partition("\n")[0]
        raise SpectralBioError(
            f"cannot download {name} of {hub_id} ({reason}): "
            "check the name and the network, or give the path of a local copy"
        ) from error


def _download(hub_id: str, revision: str) -> Path:
    from huggingface_hub import try_to_load_from_cache

    def file(name: str) -> Path:
        # The client's download calls the hub even for a file that is here.
        cached = try_to_load_from_cache(hub_id, name, revision=revision)
        return Path(cached) if isinstance(cached, str) else _hub_file(hub_id, revision, name)

    folder = file("config.json").parent
    # A format that is already here comes first, so that it also loads offline.
    for name in sorted(WEIGHT_FILES, key=lambda name: not (folder / name).exists()):
        try:
            entry = file(name)
        except _NoSuchFileError:
            continue
        for shard in _shards(entry):
            file(shard)
        break
    return folder
