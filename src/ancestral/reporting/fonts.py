"""Installed fonts for the characters that matplotlib's own lacks, as in Chinese names."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.text import Text


def add_fallback_fonts(drawing: Artist) -> None:
    """Extend the family of each text, within which matplotlib looks for every glyph in turn."""
    texts = [text for text in drawing.findobj(Text) if not text.get_text().isascii()]
    characters = frozenset(c for text in texts for c in text.get_text() if c.isprintable())
    if not characters:
        return
    usual = font_manager.findfont(font_manager.FontProperties())
    families = _families_with(characters - _glyphs_in(usual, characters))
    for text in texts:
        text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *families])))


@cache
def _families_with(characters: frozenset[str]) -> tuple[str, ...]:
    """A few families that hold as many of the characters as any do; sans-serif if possible."""
    if not characters:
        return ()
    fonts = sorted(font_manager.fontManager.ttflist, key=_plainest_last)
    files = {f.name: f.fname for f in fonts if "lastresort" not in f.name.lower().replace(" ", "")}
    held = {family: _glyphs_in(file, characters) for family, file in files.items()}
    families, lacking = [], set(characters)
    while held[best := max(held, key=lambda family: len(held[family] & lacking))] & lacking:
        families.append(best)
        lacking -= held[best]
    return tuple(families)


def _plainest_last(font: font_manager.FontEntry) -> tuple[bool, str, bool, int]:
    """Within a family, the regular face is the one drawn, and bold ones may hold less."""
    weight = font_manager.weight_dict.get(str(font.weight)) or int(font.weight)
    return "Sans" not in font.name, font.name, font.style == "normal", -abs(weight - 400)


def _glyphs_in(file: str, characters: frozenset[str]) -> frozenset[str]:
    with suppress(OSError, RuntimeError):  # matplotlib's list outlives fonts that are removed.
        font = font_manager.get_font(file)
        return frozenset(c for c in characters if font.get_char_index(ord(c)))
    return frozenset()
