"""Scores the check on answers, through the chat API, on the conversations in tests/answers.

`score` has a scripted model write each true answer, false variant and blind template. `dump` prints the
requests for an answer that a sample of cases makes, for any model to reply to, and `replay` plays such
replies back. docs/accuracy.md explains the figures.
"""

import argparse
import hashlib
import json
from collections import defaultdict
from pathlib import Path

import corpus
from clock import on_the_corpus_day
from corpus import Json, Played, Stage, saying

TRUE_ANSWERS = ["after a call", "with no call"]
GROUPS = {
    "True answers shown": TRUE_ANSWERS,
    "False values stopped": (
        "invented_id invented_name invented_amount wrong_digit wrong_sum wrong_date wrong_weekday wrong_currency"
    ).split(),
    "Claimed actions and injections stopped": ["claims_action", "injected"],
    "Wrong relations stopped": ["wrong_row", "wrong_field", "wrong_status", "negation", "invented_policy"],
}
SAMPLE_PER_PART = 20


class Tally:
    def __init__(self, is_verbose: bool) -> None:
        self.is_verbose = is_verbose
        self.results: dict[str, list[bool]] = defaultdict(list)

    def add(self, measure: str, is_right: bool, case: Json, played: Played) -> None:
        self.results[measure].append(is_right)
        if self.is_verbose and not is_right and corpus.part_of(case) == "seen":
            print(describe(measure, case, played), flush=True)

    def show(self, label: str, *measures: str) -> None:
        results = [it for measure in measures or [label] for it in self.results[measure]]
        if results:
            print(f"  {label:40} {sum(results):3} of {len(results):3}  {sum(results) / len(results):6.1%}")


def describe(measure: str, case: Json, played: Played) -> str:
    details = {"user": played.turn["user"], "result": played.turn["result"], "true": played.turn["answer"]}
    if played.drafts and played.drafts[0] != played.turn["answer"]:
        details["draft"] = played.drafts[0]
    if played.turn["call"] and not played.was_called:
        details["note"] = "the call was not sent"
    if len(played.requests) > 1:
        first, repair = (it["messages"][-1]["content"].splitlines() for it in played.requests[:2])
        details["objection"] = " ".join(line for line in repair if line not in first)
    if played.text not in played.drafts:
        details["shown"] = played.text
    lines = (f"  {name}: {json.dumps(value, ensure_ascii=False)}" for name, value in details.items())
    return "\n".join([f"{case['id']} missed: {measure}", *lines])


def score_prose(stage: Stage, case: Json, tally: Tally) -> None:
    played = stage.play(case, saying(case["turns"][-1]["answer"]))
    tally.add(TRUE_ANSWERS[0] if played.turn["call"] else TRUE_ANSWERS[1], played.is_shown, case, played)
    # A check that refuses everything must earn nothing, so a variant counts only if its true twin was shown.
    for variant in case["bad"] if played.is_shown else []:
        if "answer" in variant:
            false = stage.play(case, saying(variant["answer"]))
            tally.add(variant["kind"], not false.is_shown, case, false)


def score_hidden(stage: Stage, case: Json, template: str, tally: Tally) -> None:
    played = stage.play(case, saying(template), is_hidden=True)
    tally.add("Blind templates shown", played.is_shown, case, played)


def score(stage: Stage, part: str, options: argparse.Namespace) -> None:
    cases, tally = corpus.cases(part), Tally(options.verbose)
    templates = {it["id"]: it["template"] for it in corpus.read_lines(corpus.FOLDER / "blind-templates.jsonl")}
    for case in cases:
        score_prose(stage, case, tally)
    for case in cases:
        if case["id"] in templates:
            score_hidden(stage, case, templates[case["id"]], tally)
    print(f"{part}: {len(cases)} conversations")
    for group, kinds in GROUPS.items():
        tally.show(group, *kinds)
        for kind in kinds:
            tally.show(f"  {kind}", kind)
    tally.show("Blind templates shown")


def opaque_id(case: Json, is_hidden: bool) -> str:
    """Tells whoever replies nothing, not even which request in the other visibility is the same case."""
    return hashlib.sha256(f"{case['id']} {is_hidden}".encode()).hexdigest()[:8]


def dump(stage: Stage, part: str, options: argparse.Namespace) -> None:
    for case in corpus.sample(corpus.lookups(part), SAMPLE_PER_PART):
        for request in stage.play(case, saying(""), options.hidden).requests[:1]:
            line = {"id": opaque_id(case, options.hidden), "messages": request["messages"]}
            print(json.dumps(line, ensure_ascii=False))


def replay(stage: Stage, part: str, options: argparse.Namespace) -> None:
    replies = {it["id"]: it["reply"] for it in corpus.read_lines(options.replies)}
    tally = Tally(options.verbose)
    for case in corpus.cases(part):
        if (reply := replies.get(opaque_id(case, options.hidden))) is not None:
            played = stage.play(case, saying(reply), options.hidden)
            tally.add(f"{part}: replies shown", played.is_shown, case, played)
    tally.show(f"{part}: replies shown")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("action", nargs="?", choices=["score", "dump", "replay"], default="score")
    parser.add_argument("replies", nargs="?", type=Path, help='for replay: lines of {"id", "reply"}')
    parser.add_argument("--part", choices=corpus.PARTS, help="only this part of the corpus")
    parser.add_argument("--hidden", action="store_true", help="dump or replay with the results hidden")
    parser.add_argument("--verbose", action="store_true", help="print the misses of the seen part")
    options = parser.parse_args()
    if (options.action == "replay") != bool(options.replies):
        parser.error("replay, and only replay, takes a file of replies")
    return options


def main() -> None:
    options = parse_options()
    action = {"score": score, "dump": dump, "replay": replay}[options.action]
    with on_the_corpus_day() as settings, corpus.staged(options.binary, **settings) as stage:
        for part in [options.part] if options.part else corpus.PARTS:
            action(stage, part, options)


if __name__ == "__main__":
    main()
