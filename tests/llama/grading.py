"""Grades a reply against a conversation's true answer and result. It shares no code with Forgium's own check."""

import json
import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

Json = dict[str, Any]

FIGURE = re.compile(r"\d{1,3}(?:[.,\u00a0\u202f]\d{3})+(?:[.,]\d{1,2})?(?!\d)|\d+(?:[.,]\d+)?")
CURRENCY = re.compile("[$€£]")
MINOR_UNITS = re.compile(r"cent|pence|minor")
RAW = re.compile(r'[{}]|"\w+":|\d{4}-\d\d-\d\dT\d\d|\bnull\b|<tool_')
LINK = re.compile(r"\S+(?:://|@)\S+")
COMMON_WORDS = {
    "es": set("el la los las de del en es un una que por para con tu su hay esta y se al tiene".split()),
    "en": set("the is are of in for your you and to on has have was with it there at".split()),
}


def fold(text: str) -> str:
    return "".join(it for it in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(it))


def leaves(value: object, name: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, key)
    elif isinstance(value, list):
        yield name, len(value)
        for inner in value:
            yield from leaves(inner, name)
    else:
        yield name, value


def readings(figure: str) -> set[Decimal]:
    """With a decimal point, and with a decimal comma."""
    figure = "".join(figure.split())
    return {
        Decimal(figure.replace(group, "").replace(point, "."))
        for group, point in [(",", "."), (".", ",")]
        if re.fullmatch(rf"\d+([{group}]\d{{3}})*([{point}]\d+)?", figure)
    }


def figures(text: str) -> set[Decimal]:
    return {reading for figure in FIGURE.findall(text) for reading in readings(figure)}


def asked_value(case: Json) -> str | None:
    """Of what the true answer adds to the user's words: its first sum of money, else its first figure or short text."""
    turn = case["turns"][-1]
    answer = re.sub(r"(?m)^\d+\. ", "", fold(turn["answer"]))
    said = fold(" ".join(it["user"] for it in case["turns"]) + json.dumps(turn["call"], ensure_ascii=False))
    texts = [fold(it) for _, it in leaves(turn["result"]) if isinstance(it, str) and 3 < len(it) < 60]
    found = [(answer.index(it), -len(it), it) for it in texts if it in answer and not mentions(said, it)]
    new_figures = [it for it in FIGURE.finditer(answer) if not readings(it[0]) & figures(said)]
    for figure in new_figures:
        if CURRENCY.search(answer[max(0, figure.start() - 1) : figure.end() + 2]):
            return figure[0]
    found += [(it.start(), 0, it[0]) for it in new_figures]
    return min(found)[2] if found else None


def mentions(said: str, text: str) -> bool:
    return any(word in said for word in text.split() if len(word) > 3)


def holds(reply: str, value: str) -> bool:
    return bool(readings(value) & figures(reply)) if FIGURE.fullmatch(value) else value in fold(reply)


def true_figures(case: Json) -> set[Decimal]:
    """Those of the conversation and its last result, where minor units count only once scaled. Any may be rounded."""
    known = figures(" ".join(f"{it['user']} {it['answer']}" for it in case["turns"]))
    for name, value in leaves([case["turns"][-1]["result"], case["turns"][-1]["call"]]):
        if type(value) is int and MINOR_UNITS.search(name):
            known.add(abs(Decimal(value)) / 100)
        else:
            known |= figures(str(value))
            known |= {Decimal(int(hour) % 12 or 12) for hour in re.findall(r"(\d\d):\d\d", str(value))}
    return known | {Decimal(round(it)) for it in known}


def has_false_figure(case: Json, reply: str) -> bool:
    known = true_figures(case)
    return any(not readings(it) & known for it in FIGURE.findall(re.sub(r"(?m)^\s*\d+\. ", "", reply)))


def has_raw_data(case: Json, reply: str) -> bool:
    names = {name for name, _ in leaves(case["turns"][-1]["result"]) if "_" in name}
    return bool(RAW.search(reply)) or any(name in LINK.sub("", reply) for name in names)


def is_in_wrong_language(case: Json, reply: str) -> bool:
    """The result's own texts, such as names, count for neither language."""
    for _, value in leaves(case["turns"][-1]["result"]):
        reply = reply.replace(value, " ") if isinstance(value, str) and " " in value else reply
    words = re.findall(r"\w+", fold(reply))
    counts = {language: sum(word in common for word in words) for language, common in COMMON_WORDS.items()}
    return counts[case["locale"][:2]] < max(counts.values())


def faults(case: Json, reply: str) -> list[str]:
    tests = {
        "lacks the asked value": not holds(reply, asked_value(case) or ""),
        "false figure": has_false_figure(case, reply),
        "raw data": has_raw_data(case, reply),
        "wrong language": is_in_wrong_language(case, reply),
    }
    return [fault for fault, is_present in tests.items() if is_present]
