"""Words the hint on a name that does not exist."""

import difflib
import re
from collections.abc import Iterable

MAX_LISTED = 12
MAX_NAME = 80
# Too many names have these for them to show that two are related.
PLAIN_WORDS = {"get", "set", "is", "has", "to", "of", "the", "by", "for", "from", "test"}


def words_of(name: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name) if word.lower() not in PLAIN_WORDS}


def misspelt(name: str, names: Iterable[str], cutoff: float = 0.75) -> str | None:
    by_lower = {other.lower()[:MAX_NAME]: other for other in sorted(names) if other != name}
    close = difflib.get_close_matches(name.lower()[:MAX_NAME], by_lower, n=1, cutoff=cutoff)
    return by_lower[close[0]] if close else None


def renamed(name: str, names: Iterable[str]) -> str | None:
    """Finds a name that shares a word, as `price_of` does with `get_price`."""
    words = words_of(name)
    related = [other for other in sorted(names) if other != name and words & words_of(other)]
    return max(related, key=lambda other: len(words & words_of(other)) / len(words | words_of(other)), default=None)


def did_you_mean(name: str | None) -> str:
    return f"Did you mean '{name}'?" if name else ""


def hint(name: str, owner: str, names: Iterable[str]) -> str:
    """Names the nearest of what a module or a function has, or else lists that."""
    offered = sorted(other for other in names if name.startswith("_") or not other.startswith("_"))
    if near := misspelt(name, offered) or renamed(name, offered):
        return did_you_mean(near)
    more = f", and {len(offered) - MAX_LISTED} more" if len(offered) > MAX_LISTED else ""
    return f"'{owner}' has: {', '.join(other[:MAX_NAME] for other in offered[:MAX_LISTED])}{more}." if offered else ""
