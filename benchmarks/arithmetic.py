"""How far the small models' scores stray from those of float32 weights, under each arithmetic that can be forced.

    python -m benchmarks.arithmetic DOWNLOADS [--models ranking reading] [--ctranslate2]

The unrounded weights (2 GB) are fetched into DOWNLOADS. The last option needs that library installed.
"""

import argparse
import json
import multiprocessing
import re
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.common import environment
from daybreak.setup import hub
from daybreak.setup.conversion import convert
from tools.model.small import encoder
from tools.model.small.catalog import SMALL_MODELS
from tools.model.small.encoder import Tokens
from tools.model.small.tensors import read_tensors, write_tensors
from tools.model.vectors import Vectors

# A question, a passage that answers it, and a claim about the passage.
CASES = [
    line.split("|")
    for line in """\
When did the bridge open?|The Marlow Bridge opened in 1832. Its deck was widened twice.|The bridge is old.
How much is the rent?|The monthly rent is 940 euros. The deposit is 2,820 euros.|The deposit is less than the rent.
Which jacket leaked?|The Brisa leaked after a month. The Nordal stayed dry all winter.|The Nordal is waterproof.
Who signs the contract?|Could you ask Maria to sign it before Friday? Legal has seen it.|Maria has signed it.
Why did the shares fall?|Nvidia fell 4% after new export rules. Analysts were calm.|Export rules may have hurt Nvidia.
What do otters eat?|Otters returned last spring. They feed mostly on eels and crayfish.|Otters eat only fish.
""".splitlines()
]
# By name: CTranslate2's type of numbers, or none for Daybreak's own layers, and the settings that force a back end.
OURS: dict[str, tuple[str, dict[str, str]]] = {
    "Daybreak": ("", {}),
    "Daybreak, without AVX2": ("", {"OPENBLAS_CORETYPE": "Sandybridge", "NPY_DISABLE_CPU_FEATURES": "X86_V3"}),
}
THEIRS = {
    "CTranslate2 int8, oneDNN": ("int8", {"CT2_USE_MKL": "0"}),
    "CTranslate2 int8, generic": ("int8", {"CT2_USE_MKL": "0", "CT2_FORCE_CPU_ISA": "GENERIC"}),
    "CTranslate2 int8, MKL": ("int8", {"CT2_USE_MKL": "1", "CT2_PACKED_GEMM": "0"}),
    "CTranslate2 int8, MKL packed": ("int8", {"CT2_USE_MKL": "1", "CT2_PACKED_GEMM": "1"}),
    "CTranslate2 int16, MKL": ("int16", {"CT2_USE_MKL": "1"}),
    "CTranslate2 float32": ("float32", {}),
}


class CTranslate2Network:
    def __init__(self, folder: Path, numbers: str) -> None:
        import ctranslate2

        self._model = ctranslate2.Encoder(str(folder), compute_type=numbers, intra_threads=1)

    def states(self, batch: list[Tokens], first_token_only: bool) -> list[Vectors]:
        outputs = (self._model.forward_batch([ids], token_type_ids=[parts]) for ids, parts in batch)
        return [np.array(output.last_hidden_state)[0] for output in outputs]


def copy_for_ctranslate2(source: Path, folder: Path) -> None:
    """Copies a model, with the description of its layers that CTranslate2 needs."""
    shutil.copytree(source, folder)
    tensors = read_tensors(source / "model.bin")
    switches = {"activation": 3, "embeddings_merge": 1, "pre_norm": 0, "scale_embeddings": 0}
    tensors |= {f"encoder/{name}": np.array(value, np.int8) for name, value in switches.items()}
    write_tensors(folder / "model.bin", tensors.items())
    words = list(map(str, range(len(tensors["encoder/embeddings_0/weight"]))))
    (folder / "vocabulary.json").write_text(json.dumps(words))
    config = json.loads((folder / "config.json").read_text()) | {"unk_token": "0", "bos_token": "0", "eos_token": "0"}
    (folder / "config.json").write_text(json.dumps(config))


def scores(job: str, model: encoder.Encoder) -> Any:
    """Cosines of the embedder, and log odds of the others."""
    asked = [(case[0], CASES[at - back][1]) for at, case in enumerate(CASES) for back in range(4)]
    if job == "embedding":
        vectors = model.embed([text for case in CASES for text in case])
        return vectors @ vectors.T
    if job == "checking":
        claims = [(case[0], case[2], case[1].split(". ")[0], CASES[at - 1][2]) for at, case in enumerate(CASES)]
        logits = model.logits([(case[1], claim) for case, made in zip(CASES, claims, strict=True) for claim in made])
        return logits[:, 2] - np.logaddexp(logits[:, 0], logits[:, 1])
    return model.logits(asked) if job == "ranking" else np.array([odds for _, odds in model.spans(asked)])


def measure(job: str, folder: Path, numbers: str) -> tuple[Any, float, int]:
    """The scores, with this process's seconds for loading and scoring, and its peak megabytes on Linux."""
    began = time.process_time()
    if numbers:
        patch.object(encoder, "Network", lambda folder: CTranslate2Network(folder, numbers)).start()
    found = scores(job, encoder.Encoder(folder))
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return found, time.process_time() - began, int(kilobytes) // 1024


def in_new_process(job: str, folder: Path, numbers: str, settings: dict[str, str]) -> tuple[Any, float, int]:
    with environment(**settings), multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measure, (job, folder, numbers))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("downloads", type=Path)
    parser.add_argument("--models", nargs="+", default=[model.job for model in SMALL_MODELS])
    parser.add_argument("--ctranslate2", action="store_true")
    options = parser.parse_args()
    print(
        "| model | arithmetic | mean stray | largest | between back ends | processor s | peak MB |\n" + "|---" * 7 + "|"
    )
    for model in (model for model in SMALL_MODELS if model.job in options.models):
        for file in model.files:
            hub.download(file, options.downloads / model.job)
        with tempfile.TemporaryDirectory() as scratch:
            exact, copy = Path(scratch), Path(scratch, "copy")
            first: dict[str, Any] = {}  # The scores of the first back end for each type of numbers.
            convert(options.downloads / model.job, exact, lambda weight: (weight, np.ones(len(weight), np.float32)))
            truth, _, _ = in_new_process(model.job, exact, "", {})
            copy_for_ctranslate2(model.folder, copy)
            for name, (numbers, settings) in (OURS | THEIRS if options.ctranslate2 else OURS).items():
                found, seconds, megabytes = in_new_process(
                    model.job, copy if numbers else model.folder, numbers, settings
                )
                stray, apart = abs(found - truth), abs(found - first.setdefault(numbers, found)).max()
                figures = f"{stray.mean():.3f} | {stray.max():.3f} | {apart:.5f} | {seconds:.1f} | {megabytes}"
                print(f"| {model.job} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
