"""Whether a small Crew deal can be won, by trying every card in every trick."""

from functools import cache
from itertools import permutations, product


def keeps_tokens(order, tokens):
    """For all tasks, in the order fulfilled."""
    placed = [tokens[card] or "" for card in order]
    numbers = sorted(token for token in placed if token.isdigit())
    arrows = [token for token in placed if token.startswith(">")]
    return (
        placed[: len(numbers)] == numbers and arrows == sorted(arrows) and "last" not in placed[:-1]
    )


def tricks(hands, leader):
    seats = [(leader + i) % len(hands) for i in range(len(hands))]
    for lead in hands[leader]:
        options = [[card for card in hands[s] if card[0] == lead[0]] or hands[s] for s in seats[1:]]
        for rest in product(*options):
            cards = (lead, *rest)
            best = max(cards, key=lambda card: (card[0] == "R", card[0] == lead[0], card[1]))
            yield cards, seats[cards.index(best)]


def can_win(hands, leader, tasks, last_in_final_trick=False):
    """`tasks` holds (card, player, token)."""
    owners = {card: player for card, player, _ in tasks}
    tokens = {card: token for card, _, token in tasks}

    @cache
    def search(hands, leader, order):
        if len(order) == len(tasks):
            return keeps_tokens(order, tokens)
        for cards, winner in tricks(hands, leader) if all(hands) else ():
            done = [card for card in cards if card in owners]
            after = tuple(tuple(card for card in hand if card not in cards) for hand in hands)
            too_early = last_in_final_trick and all(after) and "last" in map(tokens.get, done)
            if too_early or any(owners[card] != winner for card in done):
                continue
            if any(search(after, winner, order + listed) for listed in permutations(done)):
                return True
        return False

    return search(tuple(map(tuple, hands)), leader, ())


def owner_lists(players, commander, count, draft, handover):
    """Every way that a draft can give out `count` tasks."""
    picks = sorted((commander + pick) % players for pick in range(count))
    found = set()
    for owners in product(range(players), repeat=count):
        held = [owners.count(seat) for seat in range(players)]
        if {
            "normal": sorted(owners) == picks,
            "decision": max(held) == count and not held[commander],
            "distribution": max(held) - min(held) <= 1,
        }[draft]:
            found.add(owners)
            for task, seat in product(range(count * handover), range(players)):
                found.add((*owners[:task], seat, *owners[task + 1 :]))
    return found


def token_lists(tokens, change):
    found = {tuple(tokens)}
    for i, j in permutations(range(len(tokens)), 2):
        if tokens[i] and change == ("swap" if tokens[j] else "move"):
            changed = list(tokens)
            changed[i], changed[j] = tokens[j], tokens[i]
            found.add(tuple(changed))
    return found
