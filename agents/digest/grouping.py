"""Group texts into stories by average linkage, in time that grows in step with their number."""

from dataclasses import dataclass
from math import comb

import numpy as np

from agents.digest.similarity import Indexes, Matrix, Texts

BLOCK = 2500  # every pair is compared within a block
KINSHIP = 0.25  # the least likeness of two clusters that join, as a share of the likeness within them
SAMPLED = 4
NEIGHBOURS = 4
WORDS_PER_TEXT = LINKS_PER_TEXT = 10
_APART = -9.0


@dataclass(slots=True)
class _Cluster:
    stories: list[list[int]]
    """Several, where its texts are too few and too little alike to be one story, unless more join them."""
    size: int
    bar: float
    margin: float
    cohesion: float = 0.0
    """The mean likeness of its pairs."""

    def joined(self, other: "_Cluster", same_event: float) -> "_Cluster | None":
        """None for two that are each far more like themselves than like the other, as two firms of like name are."""
        likeness, size = same_event + (self.bar + other.bar) / 2, self.size + other.size
        if min(self.size, other.size) > 1 and likeness**2 < KINSHIP**2 * self.cohesion * other.cohesion:
            return None
        stories, across = self.stories + other.stories, self.size * other.size
        if same_event >= (self.margin + other.margin) / 2 / across:
            stories = [sorted(text for story in stories for text in story)]
        within = sum(one.cohesion * comb(one.size, 2) for one in (self, other))
        bar = (self.bar * self.size + other.bar * other.size) / size
        return _Cluster(stories, size, bar, self.margin, (within + likeness * across) / comb(size, 2))


def group(texts: Texts, count: int) -> list[list[int]]:
    """The first `count` texts as stories, each with its most typical text first."""
    stories: list[list[int]] = []
    for block in _blocks(texts, count):
        same_event = texts.same_event(block, block)
        limits = zip(texts.bars[block].tolist(), texts.margins[block].tolist(), strict=True)
        for members in _linkage(same_event.copy(), [_Cluster([[at]], 1, *limit) for at, limit in enumerate(limits)]):
            if len(members) > 2:
                typical = same_event[np.ix_(members, members)].sum(axis=1)
                members = [members[place] for place in np.argsort(-typical, kind="stable")]
            stories.append(block[members].tolist())
    return sorted(_rejoined(texts, stories) if count > BLOCK else stories, key=min)


def _rejoined(texts: Texts, stories: list[list[int]]) -> list[list[int]]:
    """The edge of a block may have cut a story in two, so the largest are compared by a few texts of each."""
    stories = sorted(stories, key=len, reverse=True)
    large = stories[: BLOCK // SAMPLED]
    sample = np.array([story[len(story) * step // SAMPLED] for story in large for step in range(SAMPLED)])
    pairs = texts.same_event(sample, sample).reshape(len(large), SAMPLED, len(large), SAMPLED)
    bars, margins = (each[sample].reshape(-1, SAMPLED).mean(axis=1) for each in (texts.bars, texts.margins))
    apart = ~np.eye(SAMPLED, dtype=bool)
    clusters = [
        _Cluster([[at]], len(story), bars[at], margins[at], pairs[at, :, at][apart].mean() + bars[at])
        for at, story in enumerate(large)
    ]
    joined = _linkage(pairs.mean(axis=(1, 3)), clusters)
    return [[text for part in parts for text in large[part]] for parts in joined] + stories[len(large) :]


def _linkage(same_event: Matrix, first_clusters: list[_Cluster]) -> list[list[int]]:
    """The nearest-neighbour chain: follow best matches until two clusters choose each other."""
    np.fill_diagonal(same_event, _APART)
    clusters = dict(enumerate(first_clusters))
    finished: list[list[int]] = []
    chain: list[int] = []
    while clusters:
        chain = chain or [next(reversed(clusters))]
        one = chain[-1]
        other = int(same_event[one].argmax())
        if len(chain) > 1 and same_event[one, chain[-2]] >= same_event[one, other]:
            other = chain[-2]
        if same_event[one, other] <= 0:
            finished += clusters.pop(chain.pop()).stories
        elif len(chain) > 1 and other == chain[-2]:
            del chain[-2:]
            if joined := clusters[one].joined(clusters[other], float(same_event[one, other])):
                share = clusters.pop(other).size / joined.size
                same_event[one] = same_event[:, one] = same_event[one] * (1 - share) + same_event[other] * share
                same_event[one, one] = same_event[:, other] = _APART
                clusters[one] = joined
            else:
                same_event[one, other] = same_event[other, one] = _APART
        else:
            chain.append(other)
    return finished


def _blocks(texts: Texts, count: int) -> list[Indexes]:
    """Split the texts so that those with rare words in common stay together."""
    if count <= BLOCK:
        return [np.arange(count)]
    families = [[text] for text in range(count)]
    for one, other in _strongest_links(texts, count):
        small, large = sorted((families[one], families[other]), key=len)
        if small is not large and len(small) + len(large) <= BLOCK:
            large += small
            for text in small:
                families[text] = large
    blocks: list[list[int]] = [[]]
    for family in sorted((family for text, family in enumerate(families) if family[0] == text), key=len):
        if len(blocks[-1]) + len(family) > BLOCK:
            blocks.append([])
        blocks[-1] += family
    return [np.array(sorted(block), dtype=np.intp) for block in blocks]


def _strongest_links(texts: Texts, count: int) -> list[tuple[int, int]]:
    """Pairs that stand near each other in a word's list of texts, by the weight of the words that bring them there."""
    terms, owners, weights = texts.words.postings(np.arange(count))
    telling = np.sort(np.argsort(-weights)[: WORDS_PER_TEXT * count])
    terms, owners, weights = terms[telling], owners[telling], weights[telling]
    pairs, products = [], []
    for step in range(1, NEIGHBOURS + 1):
        first = np.flatnonzero(terms[step:] == terms[:-step])
        pairs.append(owners[first] * count + owners[first + step])
        products.append(weights[first] * weights[first + step])
    distinct, which = np.unique(np.concatenate(pairs), return_inverse=True)
    strongest = np.argsort(-np.bincount(which, np.concatenate(products)))[: LINKS_PER_TEXT * count]
    return [divmod(pair, count) for pair in distinct[strongest].tolist()]
