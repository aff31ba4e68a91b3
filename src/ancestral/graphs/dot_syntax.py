"""The language of DOT, and of dagitty, which borrows it and adds more kinds of edge."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from ancestral.core.errors import InputError

Attributes = dict[str, str]

DOT_HEADERS = ("digraph", "graph")
DAGITTY_HEADERS = ("dag", "pdag", "mag", "pag")
_DEEPEST = 50
_MOST_EDGES = 2_000_000
_TOKEN = re.compile(
    r"""(?P<space>\s+|//[^\n]*|\#[^\n]*|/\*.*?\*/)
    |(?P<link><->|<-@|@->|@-@|@--|--@|->|<-|--)
    |"(?P<quoted>(?:[^"\\]|\\.)*+)"
    |<(?P<html>(?:[^<>]|<[^<>]*+>)*+)>
    |(?P<word>(?:(?<![\w.])-(?=[\d.]))?[\w.]+)
    |(?P<sign>[][{};,=:+])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r'\\([\\"])|\\\n')


class _Token(NamedTuple):
    type: str
    text: str
    line: int


@dataclass
class Drawing:
    """What a text says, before any meaning is given to it."""

    header: str = "dag"
    attributes: Attributes = field(default_factory=dict)
    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: list[tuple[str, str, str, Attributes]] = field(default_factory=list)


def parse(text: str) -> Drawing:
    drawing = _Parser(text).drawing()
    if drawing.header == "pag" and "o" in drawing.nodes and re.search(r"\so->|<-o\s", text):
        raise InputError("In dagitty text a circle is @, as in x @-> y. This would make o a node.")
    return drawing


def quoted(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _tokens(text: str) -> Iterator[_Token]:
    position, line = 0, 1
    while position < len(text):
        match = _TOKEN.match(text, position)
        if match is None or match.lastgroup is None:
            found = text[position : position + 20].split("\n")[0]
            raise InputError(
                f"Line {line}: cannot read {found!r}. Put a name with unusual characters between "
                "double quotes, and write an edge as a -> b."
            )
        type, content = match.lastgroup, match[match.lastgroup]
        if type == "quoted":
            content = _ESCAPE.sub(lambda escape: escape[1] or "", content)
        if type != "space":
            yield _Token(content if type == "sign" else type, content, line)
        position, line = match.end(), line + match[0].count("\n")
    yield _Token("end", "", line)


class _Parser:
    def __init__(self, text: str) -> None:
        self._pending = list(_tokens(text))[::-1]
        self._drawing = Drawing()

    def drawing(self) -> Drawing:
        """A header and its braces; or, as dagitty allows, edges alone."""
        self._take_keyword("strict")
        ahead = [token.type for token in self._pending[-3:]]
        header = "{" in ahead and self._take_keyword(*DOT_HEADERS, *DAGITTY_HEADERS)
        if header:
            self._drawing.header = header
            if not self._take("{"):
                self._name()
                self._expect("{")
        elif ahead[-2:] == ["{", "word"]:
            raise self._unexpected(f"one of {', '.join(DAGITTY_HEADERS + DOT_HEADERS)}")
        self._statements({}, "}" if header else "end", depth=0)
        if header:
            self._take(";")
            self._expect("end")
        elif not self._drawing.edges:
            raise InputError("This is not a graph in dagitty, DOT, GraphML or Tetrad text.")
        return self._drawing

    def _statements(self, inherited: dict[str, Attributes], closer: str, depth: int) -> list[str]:
        """Read up to the closer, and give the nodes mentioned."""
        if depth > _DEEPEST:
            raise self._unexpected(f"at most {_DEEPEST} levels of braces")
        defaults, mentioned = dict(inherited), []
        while not self._take(closer):
            if self._pending[-1].type == "end":
                raise self._unexpected("a closing }")
            if self._take(";") or self._take(","):
                continue
            if self._is_dot and (scope := self._take_keyword("graph", "node", "edge")):
                defaults[scope] = defaults.get(scope, {}) | self._attributes()
            elif self._pending[-2].type == "=":
                defaults["graph"] = defaults.get("graph", {}) | dict([self._attribute()])
            else:
                mentioned += self._chain(defaults, depth)
        self._drawing.attributes = defaults.get("graph", {})
        return list(dict.fromkeys(mentioned))

    def _chain(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        """Nodes or groups joined by edges. Attributes go to the edges, if there are any."""
        groups, links = [self._group(defaults, depth)], []
        while link := self._take("link"):
            links.append(link.text)
            groups.append(self._group(defaults, depth))
        attributes = self._attributes()
        for name in () if links else groups[0]:
            self._drawing.nodes[name] |= attributes
        attributes = defaults.get("edge", {}) | attributes
        for before, symbol, after in zip(groups, links, groups[1:], strict=False):
            if len(self._drawing.edges) + len(before) * len(after) > _MOST_EDGES:
                raise self._unexpected(f"at most {_MOST_EDGES:,} edges")
            self._drawing.edges += [(x, symbol, y, attributes) for x, y in product(before, after)]
        return [name for group in groups for name in group]

    def _group(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        if self._is_dot and self._take_keyword("subgraph") and self._pending[-1].type != "{":
            self._name()
        if self._take("{"):
            return self._statements(defaults, "}", depth + 1)
        names = [self._node(defaults)]
        while self._is_dot and self._take(","):
            names.append(self._node(defaults))
        return names

    def _node(self, defaults: dict[str, Attributes]) -> str:
        name = self._name()
        while self._is_dot and self._take(":"):  # A port only says where an edge is drawn.
            self._name()
        self._drawing.nodes.setdefault(name, dict(defaults.get("node", {})))
        return name

    def _attributes(self) -> Attributes:
        attributes = []
        while self._take("["):
            while not self._take("]"):
                if not (self._take(",") or self._take(";")):
                    attributes.append(self._attribute())
        return dict(attributes)

    def _attribute(self) -> tuple[str, str]:
        return self._name(), self._name() if self._take("=") else "true"

    def _name(self) -> str:
        token = self._take("word") or self._take("quoted") or self._take("html")
        if token is None:
            raise self._unexpected("a name")
        text = token.text
        while token.type == "quoted" and self._take("+"):
            text += self._expect("quoted").text
        return text

    @property
    def _is_dot(self) -> bool:
        return self._drawing.header in DOT_HEADERS

    def _take(self, type: str) -> _Token | None:
        return self._pending.pop() if self._pending[-1].type == type else None

    def _take_keyword(self, *keywords: str) -> str:
        token = self._pending[-1]
        is_keyword = token.type == "word" and token.text.lower() in keywords
        return self._pending.pop().text.lower() if is_keyword else ""

    def _expect(self, type: str) -> _Token:
        token = self._take(type)
        if token is None:
            raise self._unexpected({"end": "nothing more", "quoted": "a string"}.get(type, type))
        return token

    def _unexpected(self, wanted: str) -> InputError:
        token = self._pending[-1]
        found = "the end of the text" if token.type == "end" else repr(token.text[:40])
        return InputError(f"Line {token.line}: expected {wanted}, but found {found}.")
