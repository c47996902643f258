"""Fetching a model from the Hugging Face Hub into ccr's data folder."""

import os
import shutil

from ccr import atomic, paths
from ccr.errors import CcrError
from ccr.meaning.model import CHECKSUM, TOKENIZER, WEIGHTS, Model

_LONGEST_TIMEOUT = "999999"


def download(name: str, folder: str) -> None:
    """The folder appears only once the model in it works."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    # Some set it to decades to mean no limit, which a socket refuses.
    if len(os.environ.get("HF_HUB_ETAG_TIMEOUT", "")) > len(_LONGEST_TIMEOUT):
        os.environ["HF_HUB_ETAG_TIMEOUT"] = _LONGEST_TIMEOUT
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    draft = folder + atomic.DRAFT_SUFFIX
    shutil.rmtree(draft, ignore_errors=True)
    paths.make_private_dir(draft)

    def fetch(file: str) -> bool:
        try:
            hf_hub_download(name, file, local_dir=draft, cache_dir=f"{draft}/.cache")
        except RemoteEntryNotFoundError:
            return False
        except Exception as error:  # the library's own errors, its HTTP client's and the disk's
            raise CcrError("meaning.not_downloaded", name=name, reason=str(error).partition("\n")[0]) from error
        return True

    try:
        if not (fetch(TOKENIZER) and any(map(fetch, WEIGHTS))):
            raise CcrError("meaning.no_onnx", name=name)
        atomic.write(f"{draft}/{CHECKSUM}", Model(draft).id.encode())
        shutil.rmtree(f"{draft}/.cache", ignore_errors=True)
        shutil.rmtree(folder, ignore_errors=True)
        os.rename(draft, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
