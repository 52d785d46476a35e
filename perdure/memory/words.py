"""From text in any language to the words that are matched. Postgres stems them afterwards."""

import unicodedata
from collections.abc import Iterator

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_RUN = regex.compile(rf"([{_UNSPACED}]+)|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+", regex.V1)
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Hebrew}\p{Arabic}])\p{Mn}+")
_CONTRACTION = regex.compile(r"\b\w+n['\u2019]t\b|['\u2019](?:s|m|re|ve|ll|d)\b")
_ORDINAL = regex.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_LONGEST = 64

# What a stemmer cannot know: a question says "did she buy", and its answer "I bought".
_IRREGULAR = {
    form: base
    for group in (  # noqa: SIM905
        "become became,begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,"
        "child children,choose chose chosen,come came,draw drew drawn,drink drank,drive drove driven,eat ate eaten,"
        "fall fell fallen,feed fed,feel felt,fight fought,find found,fly flew flown,forget forgot forgotten,"
        "get got gotten,give gave given,go went gone goes,grow grew grown,hear heard,hide hid hidden,hold held,"
        "keep kept,know knew known,lead led,leave left,lend lent,lose lost,make made,man men,meet met,pay paid,"
        "person people,ride rode ridden,run ran,say said,see saw seen,sell sold,send sent,shoot shot,sing sang sung,"
        "sit sat,sleep slept,speak spoke spoken,spend spent,stand stood,steal stole stolen,swim swam,"
        "take took taken,teach taught,tell told,think thought,throw threw thrown,understand understood,"
        "wake woke,wear wore worn,win won,woman women,write wrote written"
    ).split(",")
    for base, *forms in [group.split()]
    for form in forms
}


def words(text: str) -> list[str]:
    """Without case or accents, each once. A script with no spaces gives its characters, singly and in pairs."""
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()
    return list(dict.fromkeys(_split(_ORDINAL.sub("", _CONTRACTION.sub("", plain)))))


def _split(text: str) -> Iterator[str]:
    for found in _RUN.finditer(text):
        if run := found[1]:
            yield from (run[at : at + 2] for at in range(len(run) - 1))
            yield from run
        else:
            yield _IRREGULAR.get(found[0], found[0][:_LONGEST])
