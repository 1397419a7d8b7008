"""What `--rules` takes: a board whose rules to play by, changes such as `trains=24`, or both."""

import argparse
import os
import re
from collections.abc import Sequence
from typing import Any

import fastttr as ttr
from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._board.names import known_color, suggestion

_SETTING = re.compile(r"(?:^|[\s,;]+)([\w-]+)\s*=")
_WHOLE = re.compile("-?[0-9]{1,18}")
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "on", "1"), True),
    **dict.fromkeys(("no", "n", "false", "off", "0"), False),
}


class RulesFlag(argparse.Action):
    """Leaves a board's name or path in `rules`, and the changes in `rule_changes`."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: str | Sequence[Any] | None,
        option_string: str | None = None,
    ) -> None:
        text = str(values)
        is_path = os.path.exists(os.path.expanduser(text))
        source, *parts = [text] if is_path else _SETTING.split(text)
        if source or not parts:
            namespace.rules = source
        changes = dict(namespace.rule_changes)
        with errors_in("--rules"):
            for word, value in zip(parts[::2], parts[1::2], strict=True):
                name = word.lower().replace("-", "_")
                if name in changes:
                    raise FastTTRError(f"{name} is set twice")
                changes[name] = _value(name, value.strip(" ,;").lower())
        namespace.rule_changes = changes


def chosen_rules(args: argparse.Namespace) -> Any:
    """As `load_board` takes them."""
    if args.rules is None or not args.rule_changes:
        return args.rule_changes or args.rules
    from fastttr._files.catalog import rules_in

    return rules_in(args.rules).replace(**args.rule_changes)


def _value(name: str, text: str) -> object:
    """Only its form is read here. `Rules` says what is out of range."""
    usual = ttr.Rules().to_dict()
    if name not in usual:
        raise FastTTRError(f"unknown rule {quoted(name)}{suggestion(name, usual)}")
    if isinstance(usual[name], bool):
        if text not in _ANSWERS:
            raise FastTTRError(f"{name} takes yes or no, not {quoted(text)}")
        return _ANSWERS[text]
    if usual[name] == "":  # A name.
        return text
    items = [] if text == "none" else re.findall(r"[^\s,+\[\]]+", text)
    if isinstance(usual[name], dict):
        pairs = [item.split(":") for item in items]
        if any(len(pair) != 2 for pair in pairs):
            raise FastTTRError(f"{name} takes pairs, as in 1:1,2:2,3:4; not {quoted(text)}")
        return {_word(length): _word(points) for length, points in pairs}
    if name == "card_colors":
        return [known_color(item) or item for item in items]
    return list(map(_word, items)) if isinstance(usual[name], list) else _word(text)


def _word(text: str) -> int | str:
    return int(text) if _WHOLE.fullmatch(text) else text.replace("-", "_")
