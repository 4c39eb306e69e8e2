"""Which small models there are, and where they are kept."""

from dataclasses import dataclass
from pathlib import Path

from tools.env import env
from tools.files import typed_path


@dataclass(frozen=True)
class SmallModel:
    job: str
    repo: str
    revision: str
    megabytes: int
    """To download. As 8-bit numbers it takes a quarter of that."""
    tokenizer_of: "SmallModel | None" = None
    """Another model with the same vocabulary, for one that has no tokenizer.json."""

    @property
    def folder(self) -> Path:
        """Shared by all homes. XDG_CACHE_HOME is not followed, since cron would not see it."""
        cache = typed_path(env("DAYBREAK_CACHE", "~/.cache/daybreak"))
        return cache / f"{self.repo.rpartition('/')[2]}-{self.revision[:12]}"

    @property
    def is_fetched(self) -> bool:
        return self.folder.is_dir()


RANKER = SmallModel("ranking", "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", 91)
ENTAILMENT = SmallModel("checking", "FacebookAI/roberta-large-mnli", "2a8f12d27941090092df78e4ba6f0928eb5eac98", 1426)
READER = SmallModel(
    "reading", "deepset/roberta-base-squad2", "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4", 497, ENTAILMENT
)
EMBEDDER = SmallModel(
    "embedding", "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 91
)
SMALL_MODELS = (RANKER, EMBEDDER, READER, ENTAILMENT)
