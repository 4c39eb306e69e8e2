"""Fetches the small models, and stores their weights in 8 bits. No code from the hub is run."""

import shutil
from contextlib import suppress
from pathlib import Path

from daybreak.setup import hub
from memory.errors import DaybreakError
from memory.home import ensure_folder
from tools.env import local_only
from tools.evidence.language import unpack_identifier
from tools.model.small.catalog import SMALL_MODELS, SmallModel, cache_folder

KEPT_SHARE_OF_DOWNLOAD = 0.26  # A byte for each four, and a few arrays as they are.


def ensure_small_models() -> None:
    from filelock import FileLock

    cache = cache_folder()
    if not all(map(works, SMALL_MODELS)):
        if local_only():
            advice = "Run `daybreak start` once without it."
            raise DaybreakError(f"The small models are missing, and LOCAL_ONLY is set. {advice}")
        try:
            with FileLock(ensure_folder(cache) / "download.lock"):  # Another `start` may be fetching them.
                _fetch([model for model in SMALL_MODELS if not works(model)])
        except OSError as error:
            raise DaybreakError(f"Can't write in {cache}: {error.strerror}. Check the disk and permissions.") from None
    for model in SMALL_MODELS:
        shutil.rmtree(_download_folder(model), ignore_errors=True)
    unpack_identifier()


def works(model: SmallModel) -> bool:
    """Whether the model is there and whole. Faults that no download would mend are raised."""
    from tools.model.small.encoder import Damaged, load

    with suppress(Damaged):
        return model.is_fetched and bool(load(model.folder))
    return False


def _download_folder(model: SmallModel) -> Path:
    return model.folder.with_name(f"{model.folder.name}.unfinished")


def _fetch(models: list[SmallModel]) -> None:
    """Download and convert the models, one at a time. Each model's folder appears whole or not at all."""
    from daybreak.setup.conversion import convert

    if not models:
        return
    to_download = [hub.missing_bytes(model.files, _download_folder(model)) for model in models]
    kept = int(KEPT_SHARE_OF_DOWNLOAD * sum(file.size for model in models for file in model.files))
    hub.require_space(cache_folder(), max(to_download) + kept)
    sizes = f"{sum(to_download) / 1e6:,.0f} MB to download, {kept / 1e6:,.0f} MB kept"
    print(f"Fetching the small models: {sizes} in {cache_folder()}")
    for model in models:
        print(f"  {model.repo}, for {model.job}", flush=True)
        downloads = _download_folder(model)
        for file in model.files:
            hub.download(file, downloads)
        convert(downloads, converted := ensure_folder(downloads / "converted"))
        shutil.rmtree(model.folder, ignore_errors=True)
        converted.rename(model.folder)
        shutil.rmtree(downloads)
