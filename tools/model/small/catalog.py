"""Which small models there are, and where they are kept."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tools.env import env
from tools.files import typed_path


@dataclass(frozen=True)
class HubFile:
    """A file on Hugging Face, pinned to one revision."""

    repo: str
    revision: str
    name: str
    size: int
    digest: str  # its SHA-256, or git's hash of it


@dataclass(frozen=True)
class SmallModel:
    job: str
    repo: str
    revision: str
    weights: tuple[int, str]  # the file's size and SHA-256, as for the next two
    config: tuple[int, str]
    tokenizer: "tuple[int, str] | SmallModel"  # or a model with the same vocabulary, if it has no tokenizer.json

    @property
    def files(self) -> list[HubFile]:
        pinned, pin = partial(HubFile, self.repo, self.revision), self.tokenizer
        tokenizer = pin.files[0] if isinstance(pin, SmallModel) else pinned("tokenizer.json", *pin)
        return [tokenizer, pinned("config.json", *self.config), pinned("model.safetensors", *self.weights)]

    @property
    def folder(self) -> Path:
        """The folder that holds the converted model once it is fetched."""
        return cache_folder() / f"{self.repo.rpartition('/')[2]}-{self.revision[:12]}"

    @property
    def is_fetched(self) -> bool:
        return self.folder.is_dir()


def cache_folder() -> Path:
    """The folder that all homes share. XDG_CACHE_HOME is not followed, since cron would not see it."""
    return typed_path(env("DAYBREAK_CACHE", "~/.cache/daybreak"))


RANKER = SmallModel(
    "ranking",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    weights=(90_870_598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
    config=(794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"),
    tokenizer=(711_396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
)
ENTAILMENT = SmallModel(
    "checking",
    "FacebookAI/roberta-large-mnli",
    "2a8f12d27941090092df78e4ba6f0928eb5eac98",
    weights=(1_425_698_116, "f4dbab1bceb16f9800f7b9a9c96b187d5400511b66982e4e845de920f69b89b5"),
    config=(688, "8257a87d5b4677a17c727ffcd4d1bbc9f0dd4b6ec4e0e2a5af30f94a5e253464"),
    tokenizer=(1_355_863, "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e"),
)
READER = SmallModel(
    "reading",
    "deepset/roberta-base-squad2",
    "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    weights=(496_254_442, "ac5db66fdcfecb400345d09787b71009d60805ef9883451071669cf951b5e2c7"),
    config=(571, "64fa58495a722d57609c22f199824bfe98c19be068136a70c268214a08cb8060"),
    tokenizer=ENTAILMENT,
)
EMBEDDER = SmallModel(
    "embedding",
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    weights=(90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
    config=(612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
    tokenizer=(466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
)
SMALL_MODELS = (RANKER, EMBEDDER, READER, ENTAILMENT)
