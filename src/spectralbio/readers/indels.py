"""In-frame indels, and several substitutions in one allele, as people write them."""

import re

from spectralbio.readers.residues import CODE, CODES, residue_code
from spectralbio.variants import UNSTATED, Edit

_WIDEST_RANGE = 1000  # far past what is scored, and cheap to spell out
_INDEL = (
    rf"(?i:(?P<first>{CODE}))(?P<start>\d{{1,9}})(?:_(?i:(?P<last>{CODE}))(?P<end>\d{{1,9}}))?"
    r"(?:(?P<verb>del|dup)(?P<stated>[A-Za-z]*?|\d{1,9}))?(?:(?:ins|>)(?P<new>[A-Za-z*]+))?"
)
_SUBSTITUTION = re.compile(rf"(?:P\.)?\(?({CODE})(\d{{1,9}})({CODE}|=)\)?")
_IN_BRACKETS = re.compile(r"\(?\[([^][]+)\]\)?")


def read_indel(words: str) -> Edit | None:
    """`Phe508del`, `K2_G3insA`, `A3_S5dup`, `E746_A750delELREA` or COSMIC's `E746_T751>A`."""
    # In `I5_A8delINSA`, only the letter case tells residues from the word `ins`.
    found = re.fullmatch(_INDEL, words) or re.fullmatch(_INDEL, words, re.I)
    if not found:
        return None
    start, end = int(found["start"]), int(found["end"] or found["start"])
    first, last = (residue_code(code) or "" for code in (found["first"], found["last"] or ""))
    if last and not 0 < end - start < _WIDEST_RANGE:
        return None
    old = first + UNSTATED * (end - start - 1) + last
    stated, new = (_residues(found[part] or "", found["first"]) for part in ("stated", "new"))
    if stated.isdigit():
        if int(stated) != len(old):
            return None
    elif stated:
        if (len(stated), stated[0], stated[-1]) != (len(old), old[0], old[-1]):
            return None
        old = stated
    match (found["verb"] or ">" * (">" in words)).lower():
        case "del" | ">":
            return Edit(start, old, new)
        case "dup" if not new:
            return Edit(start, old, 2 * old)
        case "" if new and len(old) == 2:
            return Edit(start, old, first + new + last)
    return None


def read_allele(words: str) -> Edit | None:
    """`R175H:R273H` or `[Arg175His;Arg273His]`. Other lists may be of two alleles or isoforms."""
    bracketed = _IN_BRACKETS.fullmatch(words := words.upper().replace(" ", ""))
    parts = []
    for text in bracketed[1].split(";") if bracketed else words.split(":"):
        if "(;)" in words or not (found := _SUBSTITUTION.fullmatch(text)):
            return None
        old, new = (CODES.get(code, code) for code in (found[1], found[3]))
        parts.append((int(found[2]), old, old if new == "=" else new))
    is_distinct = len({position for position, _, _ in parts}) == len(parts)
    return Edit(*parts[0], tuple(parts[1:])) if is_distinct else None


def _residues(text: str, anchor: str) -> str:
    """`ALA` is one residue after `Lys2` and three after `K2`; `Ala` is always one."""
    codes = re.findall("...", text.upper().replace("*", "TER"))
    are_codes = len(text.replace("*", "TER")) % 3 == 0 and all(code in CODES for code in codes)
    if are_codes and (anchor[1:] or re.fullmatch(r"([A-Z][a-z]{2})+\*?", text)):
        return "".join(CODES[code] for code in codes)
    is_misspelt = re.search("[A-Z][a-z]", text)
    return "X" if is_misspelt else text.upper()
