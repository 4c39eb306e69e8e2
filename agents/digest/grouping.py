"""Group texts into stories by average linkage, in time that grows in step with their number."""

import numpy as np

from agents.digest.similarity import Indexes, Matrix, Texts

BLOCK = 2500  # every pair is compared within a block
SAMPLED = 4
NEIGHBOURS = 4
WORDS_PER_TEXT = LINKS_PER_TEXT = 10
_APART = -9.0


def group(texts: Texts, count: int) -> list[list[int]]:
    """The first `count` texts as stories, each with its most typical text first."""
    stories: list[list[int]] = []
    for block in _blocks(texts, count):
        same_event = texts.same_event(block, block)
        for members in _linkage(same_event.copy(), [1] * len(block), texts.margins[block]):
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
    same_event = texts.same_event(sample, sample).reshape(len(large), SAMPLED, len(large), SAMPLED).mean(axis=(1, 3))
    joined = _linkage(same_event, [len(story) for story in large], texts.margins[sample[::SAMPLED]])
    return [[text for part in parts for text in large[part]] for parts in joined] + stories[len(large) :]


def _linkage(same_event: Matrix, first_sizes: list[int], margins: Matrix) -> list[list[int]]:
    """The nearest-neighbour chain: follow best matches until two clusters choose each other."""
    np.fill_diagonal(same_event, _APART)
    sizes = dict(enumerate(first_sizes))
    stories = {cluster: [[cluster]] for cluster in sizes}
    finished: list[list[int]] = []
    chain: list[int] = []
    while sizes:
        chain = chain or [next(reversed(sizes))]
        one = chain[-1]
        other = int(same_event[one].argmax())
        if len(chain) > 1 and same_event[one, chain[-2]] >= same_event[one, other]:
            other = chain[-2]
        if same_event[one, other] <= 0:
            finished += stories.pop(chain.pop())
            del sizes[one]
        elif len(chain) > 1 and other == chain[-2]:
            del chain[-2:]
            size, other_size = sizes[one], sizes.pop(other)
            parts = stories[one] + stories.pop(other)
            is_one_story = same_event[one, other] >= (margins[one] + margins[other]) / 2 / (size * other_size)
            stories[one] = [sorted(text for part in parts for text in part)] if is_one_story else parts
            sizes[one] += other_size
            same_event[one] = same_event[:, one] = (same_event[one] * size + same_event[other] * other_size) / sizes[
                one
            ]
            same_event[one, one] = same_event[:, other] = _APART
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
