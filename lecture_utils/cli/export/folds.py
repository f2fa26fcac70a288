"""Take the folds out of Markdown, and leave the rest of its text as it was written."""

import re
from html.parser import HTMLParser

from lecture_utils.cli.export.markup import rendered

BOX = '<div class="blank">\n\n*Your answer:*\n\n</div>'


def without_folds(markdown: str) -> str:
    """Each run of folds becomes a box to write in. Hints stay, and comments go."""
    pieces: list[str] = []
    done = 0
    for start, end, replacement in sorted(_Folds(markdown).spans):
        if start >= done:
            between = markdown[done:start]
            if between.strip() or pieces[-1:] != [replacement]:
                pieces += [between, replacement]
            done = end
    return "".join([*pieces, markdown[done:]])


class _Folds(HTMLParser):
    """Finds the spans of folds and comments in Markdown, whose other < need not begin a tag."""

    def __init__(self, markdown: str) -> None:
        super().__init__()
        self.spans: list[tuple[int, int, str]] = []
        self._open: list[tuple[int, bool]] = []
        self._text = markdown
        self.feed(re.sub(r"<(?!/?details\b|!--)", " ", markdown, flags=re.IGNORECASE))
        self.close()
        self.spans += [(start, len(markdown), BOX) for start, stays in self._open if not stays]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        fold = rendered(self._text[self._at() :]).details
        summary = fold and fold.find("summary", recursive=False)
        is_hint = summary and re.fullmatch(
            r"hints?( \d+)?", summary.get_text().strip("*_:. ").lower()
        )
        classes = (dict(attrs).get("class") or "").split()
        self._open.append((self._at(), bool(is_hint or {"hint", "keep"} & {*classes})))

    def handle_endtag(self, tag: str) -> None:
        if self._open and not (fold := self._open.pop())[1]:
            self.spans.append((fold[0], self._text.index(">", self._at()) + 1, BOX))

    def handle_comment(self, data: str) -> None:
        self.spans.append((self._at(), self._at() + len(f"<!--{data}-->"), ""))

    def _at(self) -> int:
        line, column = self.getpos()
        return sum(len(each) + 1 for each in self._text.split("\n")[: line - 1]) + column
