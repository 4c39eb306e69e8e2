"""Group texts into stories by average linkage, in time that grows in step with their number."""

from dataclasses import dataclass
from math import comb

import numpy as np

from agents.digest.similarity import Indexes, Matrix, Texts

BLOCK_TEXTS = 2500  # every pair is compared within a block
LEAST_SHARE_OF_COHESION = 0.3  # the least likeness of two clusters that join, as a share of that within them
TEXTS_SAMPLED = 4  # of a story, to find its parts in other blocks
NEIGHBOURS_LINKED = 4  # in a word's list of texts
WORDS_PER_TEXT = LINKS_PER_TEXT = 10
_NEVER_JOINED = -9  # far below any likeness, but finite, since it goes into means


@dataclass(slots=True)
class _Cluster:
    """Texts that the linkage has joined so far, with the mean of their bars and their margin."""

    stories: list[list[int]]  # one, or several while its texts are too few and too little alike to be sure of
    size: int
    bar: float
    margin: float
    cohesion: float = 0.0  # the mean likeness of its pairs

    def joined(self, other: "_Cluster", same_event: float) -> "_Cluster | None":
        """The two clusters as one, given their mean `Texts.same_event`, or None if they must stay apart.

        They must if each is far more like itself than like the other, as two firms of like name are.
        """
        likeness, size = same_event + (self.bar + other.bar) / 2, self.size + other.size
        if min(self.size, other.size) > 1 and likeness**2 < LEAST_SHARE_OF_COHESION**2 * self.cohesion * other.cohesion:
            return None
        stories, across = self.stories + other.stories, self.size * other.size
        if same_event >= (self.margin + other.margin) / 2 / across:
            stories = [sorted(text for story in stories for text in story)]
        within = sum(part.cohesion * comb(part.size, 2) for part in (self, other))
        bar = (self.bar * self.size + other.bar * other.size) / size
        return _Cluster(stories, size, bar, self.margin, (within + likeness * across) / comb(size, 2))


def group(texts: Texts, count: int) -> list[list[int]]:
    """Groups the first `count` texts into stories: lists of their positions, the most typical text first."""
    stories: list[list[int]] = []
    for block in _blocks(texts, count):
        same_event = texts.same_event(block, block)
        limits = zip(texts.bars[block].tolist(), texts.margins[block].tolist(), strict=True)
        singles = [_Cluster([[at]], 1, *limit) for at, limit in enumerate(limits)]
        for members in _link_clusters(same_event.copy(), singles):
            if len(members) > 2:
                typical = same_event[np.ix_(members, members)].sum(axis=1)
                members = [members[place] for place in np.argsort(-typical, kind="stable")]
            stories.append(block[members].tolist())
    return sorted(_join_across_blocks(texts, stories) if count > BLOCK_TEXTS else stories, key=min)


def _join_across_blocks(texts: Texts, stories: list[list[int]]) -> list[list[int]]:
    """Joins the stories that the edge of a block cut in two. The largest are compared by a few texts each."""
    stories = sorted(stories, key=len, reverse=True)
    large = stories[: BLOCK_TEXTS // TEXTS_SAMPLED]
    sample = np.array([story[len(story) * step // TEXTS_SAMPLED] for story in large for step in range(TEXTS_SAMPLED)])
    pairs = texts.same_event(sample, sample).reshape(len(large), TEXTS_SAMPLED, len(large), TEXTS_SAMPLED)
    bars, margins = (values[sample].reshape(-1, TEXTS_SAMPLED).mean(axis=1) for values in (texts.bars, texts.margins))
    apart = ~np.eye(TEXTS_SAMPLED, dtype=bool)
    clusters = [
        _Cluster([[at]], len(story), bars[at], margins[at], pairs[at, :, at][apart].mean() + bars[at])
        for at, story in enumerate(large)
    ]
    joined = _link_clusters(pairs.mean(axis=(1, 3)), clusters)
    return [[text for part in parts for text in large[part]] for parts in joined] + stories[len(large) :]


def _link_clusters(same_event: Matrix, first_clusters: list[_Cluster]) -> list[list[int]]:
    """Joins clusters by average linkage, and returns the stories. It overwrites `same_event`."""
    # This is the nearest-neighbour chain: follow best matches until two clusters choose each other.
    np.fill_diagonal(same_event, _NEVER_JOINED)
    clusters = dict(enumerate(first_clusters))
    finished: list[list[int]] = []
    chain: list[int] = []
    while clusters:
        chain = chain or [next(reversed(clusters))]
        last = chain[-1]
        nearest = int(same_event[last].argmax())
        if len(chain) > 1 and same_event[last, chain[-2]] >= same_event[last, nearest]:
            nearest = chain[-2]
        if same_event[last, nearest] <= 0:
            finished += clusters.pop(chain.pop()).stories
        elif len(chain) > 1 and nearest == chain[-2]:
            del chain[-2:]
            if joined := clusters[last].joined(clusters[nearest], float(same_event[last, nearest])):
                share = clusters.pop(nearest).size / joined.size
                same_event[last] = same_event[:, last] = same_event[last] * (1 - share) + same_event[nearest] * share
                same_event[last, last] = same_event[:, nearest] = _NEVER_JOINED
                clusters[last] = joined
            else:
                same_event[last, nearest] = same_event[nearest, last] = _NEVER_JOINED
        else:
            chain.append(nearest)
    return finished


def _blocks(texts: Texts, count: int) -> list[Indexes]:
    """Splits the first `count` texts into blocks, so that those with rare words in common stay together."""
    if count <= BLOCK_TEXTS:
        return [np.arange(count)]
    families = [[text] for text in range(count)]
    for first, second in _strongest_links(texts, count):
        small, large = sorted((families[first], families[second]), key=len)
        if small is not large and len(small) + len(large) <= BLOCK_TEXTS:
            large += small
            for text in small:
                families[text] = large
    blocks: list[list[int]] = [[]]
    for family in sorted((family for text, family in enumerate(families) if family[0] == text), key=len):
        if len(blocks[-1]) + len(family) > BLOCK_TEXTS:
            blocks.append([])
        blocks[-1] += family
    return [np.array(sorted(block), dtype=np.intp) for block in blocks]


def _strongest_links(texts: Texts, count: int) -> list[tuple[int, int]]:
    """The pairs of texts that share the most telling words, strongest first."""
    # Only texts that stand near each other in a word's list of texts are paired, which keeps the time linear.
    terms, owners, weights = texts.words.postings(np.arange(count))
    telling = np.sort(np.argsort(-weights)[: WORDS_PER_TEXT * count])
    terms, owners, weights = terms[telling], owners[telling], weights[telling]
    pairs, products = [], []
    for step in range(1, NEIGHBOURS_LINKED + 1):
        first = np.flatnonzero(terms[step:] == terms[:-step])
        pairs.append(owners[first] * count + owners[first + step])
        products.append(weights[first] * weights[first + step])
    distinct, which = np.unique(np.concatenate(pairs), return_inverse=True)
    strongest = np.argsort(-np.bincount(which, np.concatenate(products)))[: LINKS_PER_TEXT * count]
    return [divmod(pair, count) for pair in distinct[strongest].tolist()]
