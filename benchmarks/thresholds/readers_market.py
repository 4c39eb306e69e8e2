"""Scores how the market report tells a split from news, and a headline's tone."""

import random
import tomllib
from dataclasses import replace
from datetime import timedelta
from functools import cache
from itertools import pairwise
from pathlib import Path

from agents.market.headlines import tone
from agents.market.prices import DailyClose, Prices, file_prices, unadjusted_splits
from agents.runner.catalog import load_settings
from benchmarks.common import SHARED, scratch_home
from tools.model.client import Model

# New shares for an old one, the commoner splits more often. The last two are a change between pence and pounds.
SPLITS = (2, 2, 2, 2, 3, 3, 4, 5, 10, 3 / 2, 3 / 2, 5 / 4, 4 / 3, 1 / 2, 1 / 5, 1 / 10, 100, 1 / 100)
STOCK_DIVIDENDS = (1.02, 1.05, 1.1)
BARS_SHOWN = 25


def _with_moves(bars: list[DailyClose], times: int) -> list[DailyClose]:
    """The series of a share whose every move is that many times as large, with the same volumes."""
    made = [bars[0]]
    for old, new in pairwise(bars):
        made.append(replace(new, close=made[-1].close * (new.close / old.close) ** times))
    return made


@cache
def _last_days() -> list[tuple[Prices, bool]]:
    """Five weeks of prices for each day of the real series, and whether a split was put in before the last."""
    chance, rows = random.Random(0), []
    for ticker in ("AAPL", "GOOG", "SPY", "4063.T"):
        for times in (1, 2, 4):
            bars = _with_moves(file_prices(SHARED / "data/prices", ticker).bars, times)
            for end in range(BARS_SHOWN, len(bars)):
                shown = bars[end - BARS_SHOWN : end]
                if chance.random() < 0.3:  # a file of closes alone
                    shown = [replace(bar, volume=None) for bar in shown]
                ratio, is_split = chance.choice(SPLITS), chance.random() < 0.04
                if is_split:
                    shares = ratio if 1 / 100 < ratio < 100 else 1
                    shown[:-1] = [
                        DailyClose(bar.day, bar.close * ratio, bar.volume and round(bar.volume / shares))
                        for bar in shown[:-1]
                    ]
                    is_marked = shares != 1 and chance.random() < 0.5
                    marks = (
                        {shown[-1].day + timedelta(chance.choice([0, 0, 0, 1, 1, 3, 7])): ratio} if is_marked else {}
                    )
                else:  # One day in five has a split or a stock dividend within two months, which is adjusted for.
                    ratio = chance.choice(SPLITS[:-2] + STOCK_DIVIDENDS * 2)
                    marks = {shown[-1].day + timedelta(chance.randint(-60, 60)): ratio} if chance.random() < 0.2 else {}
                rows.append((Prices(shown, splits=marks), is_split))
    return rows


def splits() -> float:
    """Less 2 for each unadjusted split that is given as a change, and 1 for each true change that is withheld."""
    flagged = ((bool(unadjusted_splits(prices, prices.bars[-2:])), is_split) for prices, is_split in _last_days())
    return -sum(2 if is_split else 1 for is_flagged, is_split in flagged if is_flagged != is_split)


def tones() -> float:
    """Headlines with the right tone, less those called good or bad that are not. A mixed one should be neutral."""
    labelled = tomllib.loads((Path(__file__).parents[1] / "market_headlines.toml").read_text("utf-8"))
    with scratch_home():
        model = Model("market", load_settings(), private=False)
        called = [
            (tone(text, model), label.replace("mixed", "neutral")) for label in labelled for text in labelled[label]
        ]
    return sum(1 if given == label else -(given != "neutral") for given, label in called)
