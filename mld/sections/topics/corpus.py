"""Corpus files: LDA-C, Matrix Market, UCI bag of words, and text with a document on each line."""

import gzip
import re
import unicodedata
import zlib
from dataclasses import dataclass
from importlib.resources import files
from io import StringIO
from itertools import islice
from pathlib import Path

from scipy import io, sparse

from mld.sections.topics.counts import MOST_TOKENS, Counts, as_counts, is_count
from mld.settings import at

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_LDAC_PAIR = re.compile(rf"(\d{{1,9}}):({_NUMBER.pattern})", re.ASCII)
_WHOLE = re.compile(r"[-+]?\d+(\.0*)?", re.ASCII)
_ENTRIES = {1: "a count", 2: "a document and a word", 3: "a document, a word and a count"}
_GENSIM_WORD = re.compile(r"(\d+)\t(.+)\t\d+")
_NUMBERED = re.compile(r'"?\d+"?[\s,;:].*|.*[\s,;:]\d+,?')

_WORD = r"\w(?:(?:[\xad·׳״་]|(?<=\p{Cyrillic})['’])?\w)+|[\p{Han}\p{Hangul}]"
"""For `regex`, whose letters include vowel signs and joiners, unlike those of `re`. Some scripts
have punctuation within words, and in some one character is a word."""

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]{6,}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{16,}"
"""Longer than nearly any word of these scripts."""

_SAMPLE = 200  # lines that tell prose from counts
_NOT_PROSE = {
    r"(\d+\n){3}(\d+ \d+ [\d.]+\n)+": "a UCI bag of words: give `format: uci`",
    r"(?s)%%MatrixMarket.*": "a matrix: give `format: matrix_market`",
    r"(\w+[ ,;]\w+[ ,;]\w+\n)?(\d+[ ,;]\d+[ ,;][\d.]+\n)+": "counts with no sizes above them: "
    "add a line each for the numbers of documents, words and counts, and give `format: uci`",
    r"(?=[^:]*:)([-+]?\d+( \d+:\S+)*\n)+": "LDA-C (give `format: ldac`) or SVMlight (convert it)",
    r"(\d+ __unknown__.*\n)+": "Mallet's format: leave out each line's number and label",
    r"\d+\n(\d+ \S+ \d+\n)+": "a gensim dictionary: give it as the `vocabulary`",
}


@dataclass(frozen=True)
class Corpus:
    counts: Counts
    vocabulary: list[str] | None = None
    unseen_words: int = 0
    """How many words may follow the last that is used, where the format does not count them."""


def reuters_files() -> tuple[Path, Path]:
    """The counts and the vocabulary of the sample in the package `lda`."""
    folder = Path(str(files("lda")), "tests")
    return folder / "reuters.ldac", folder / "reuters.tokens"


def _lines(path: Path) -> list[str]:
    # Unlike str.splitlines, this does not end a document at a form feed or a Unicode separator.
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return list(file)
    except UnicodeDecodeError:
        raise ValueError(
            "it is not UTF-8 text (nor is a pickle, as gensim's `save` makes)"
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(error) from None


def read_ldac(path: Path) -> Corpus:
    """Lines of `N word:count ...`, with N pairs and words counted from 0.

    The reader in `lda` builds a dense matrix, fails on an empty document and names no line.
    """
    words, counts, ends = [], [], [0]
    for number, line in enumerate(_lines(path), 1):
        if not line.strip():
            continue
        size, *pairs = line.split()
        if size != str(len(pairs)):
            raise ValueError(
                f"line {number}: it should start with its number of word:count pairs, "
                f"{len(pairs)}, not {size!r:.30}"
            )
        for pair in pairs:
            if not (found := _LDAC_PAIR.fullmatch(pair)) or not is_count(float(found[2])):
                raise ValueError(
                    f"line {number}: expected word:count in whole numbers, not {pair!r:.30}"
                )
            words.append(int(found[1]))
            counts.append(float(found[2]))
        ends.append(len(words))
    shape = len(ends) - 1, max(words, default=0) + 1
    # Part of a corpus lacks words all along its vocabulary, and not only at the end.
    unused = shape[1] - len(set(words))
    return Corpus(as_counts(sparse.csr_array((counts, words, ends), shape)), unseen_words=unused)


def read_uci(path: Path) -> Corpus:
    """The numbers of documents, words and counts on a line each, then Matrix Market's entries."""
    lines = _lines(path)
    sizes = [line.strip() for line in lines[:3]]
    if len(sizes) < 3 or not all(map(str.isdecimal, sizes)):
        raise ValueError("lines 1 to 3 should be the numbers of documents, of words and of counts")
    banner = "%%MatrixMarket matrix coordinate real general\n"
    return _matrix([banner, "%\n", " ".join(sizes) + "\n", *lines[3:]])


def read_matrix_market(path: Path) -> Corpus:
    """A row for each document."""
    return _matrix(_lines(path))


def _matrix(lines: list[str]) -> Corpus:
    text = "".join(lines) + "\n"
    *_, layout, field, _ = io.mminfo(StringIO(text))
    width = 1 if layout == "array" else 2 if field == "pattern" else 3
    # SciPy reads as much of a line as makes sense to it: 2 for `2,5`, and for an integer `2e3`.
    form = _WHOLE if field == "integer" else _NUMBER
    filled = ((n, line.split()) for n, line in enumerate(lines, 1) if line.strip()[:1] not in "%")
    for number, fields in islice(filled, 1, None):
        *place, last = fields
        sound = all(map(str.isdecimal, place)) and form.fullmatch(last) and is_count(float(last))
        if len(fields) != width or not sound:
            raise ValueError(
                f"line {number}: expected {_ENTRIES[width]} in whole numbers up to "
                f"{MOST_TOKENS:,}, not {' '.join(fields)!r:.40}"
            )
    return Corpus(as_counts(io.mmread(StringIO(text))))


READERS = {"ldac": read_ldac, "matrix_market": read_matrix_market, "uci": read_uci}
"""The formats that hold counts."""


def read_text(path: Path, stop_words: str | list[str] | None, min_documents: int) -> Corpus:
    """Words are two or more letters, marks or digits, in lower case.

    Any script will do, and one Chinese or Korean character is a word too.
    """
    import regex
    from sklearn.feature_extraction.text import CountVectorizer

    # An accent may be stored with its letter or apart from it.
    lines = [unicodedata.normalize("NFC", line) for line in _lines(path)]
    head = "".join(" ".join(line.split()) + "\n" for line in lines[:_SAMPLE] if line.strip())
    for form, advice in _NOT_PROSE.items():
        if re.fullmatch(form, head):
            raise ValueError(f"this is not prose, but {advice}")
    if 2 * sum(map(len, regex.findall(_UNSPACED, head))) > len(head):
        raise ValueError("its script has no spaces between words: put them in with a segmenter")
    vectoriser = CountVectorizer(
        tokenizer=regex.compile(_WORD).findall,
        token_pattern=None,
        stop_words=stop_words,
        min_df=min_documents,
    )
    counts = vectoriser.fit_transform(lines)
    return Corpus(as_counts(counts), vectoriser.get_feature_names_out().tolist())


def with_vocabulary(corpus: Corpus, path: Path) -> Corpus:
    """Name the words from a file with one on each line, or from gensim's `save_as_text`.

    It must have as many words as the corpus. LDA-C does not state that number, so there it may go
    on past the last word used, by as many words as are unused before it.
    """
    documents, width = corpus.counts.shape
    with at(str(path)):
        words = _words([line.strip() for line in "".join(_lines(path)).rstrip().split("\n")])
        if not width <= len(words) <= width + corpus.unseen_words:
            turned = ": the corpus seems transposed, and needs a row for each document"
            raise ValueError(
                f"it has {len(words)} words, and the corpus {width}"
                f"{turned if len(words) == documents else ''}"
            )
    counts = corpus.counts.copy()
    counts.resize(documents, len(words))
    return Corpus(counts, words)


def _words(lines: list[str]) -> list[str]:
    if "" in lines:
        raise ValueError(f"line {lines.index('') + 1} has no word")
    entries = [_GENSIM_WORD.fullmatch(line) for line in lines[lines[0].isdecimal() :]]
    if entries and all(entries):
        numbered = sorted((int(entry[1]), entry[2]) for entry in entries if entry)
        if [number for number, _ in numbered] != list(range(len(numbered))):
            raise ValueError("its words are not numbered 0, 1, 2, ... with none left out")
        return [word for _, word in numbered]
    if len(lines) > 2 and all(map(_NUMBERED.fullmatch, lines[1:])):
        raise ValueError(
            f"its lines have numbers beside the words, as in {lines[1]!r:.40}: "
            "save a word on each line, in the order of the corpus's numbers"
        )
    return lines
