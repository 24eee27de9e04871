"""The reply that hurts, where an error loses no material that its line shows."""

from plymill.model.record import Concession, Idea, Standing, Tactic
from plymill.scoring.explanation.concessions import SMALL_FALL, feature_of
from plymill.scoring.explanation.ideas import (
    GRAVE,
    SLIGHT,
    ground_of,
    is_taken,
    king_attack,
    threat_of,
)
from plymill.scoring.explanation.steps import Play, Step, placed
from plymill.scoring.explanation.tactics import plain

# The last index in a line of a threat that follows checks and exchanges, and of any grave one.
LATEST_THREAT, LATEST_GRAVE = 2, 8
# In centipawns. A few checks after a smaller fall are no attack.
ATTACK_FALL = 200


def quiet_harm(
    played: Step, reply: Play, better: Play, left: Standing, fall: int
) -> tuple[Concession | None, Tactic | None]:
    """Return what *played* spoils, if anything, and the reply up to the move that has a point."""
    if not reply.steps(1):
        return None, None
    idea = _threat(reply)
    if not (idea and idea.kind in GRAVE):
        concession, plies = feature_of(played, reply, better, left, fall)
        # A trade of queens seldom costs much by itself, and may hide what does.
        if concession and concession.kind == "queen_trade" and fall > SMALL_FALL:
            idea = _grave_sequel(reply) or idea
            concession = None if idea else concession
        if concession:
            return concession, plain(reply, plies)
    if _takes_freely(played, reply):
        takes = placed(played.after, reply.steps(1)[0].target)
        return None, plain(reply, 1, idea=None if idea and idea.step else idea, takes=takes)
    if fall >= ATTACK_FALL and not (idea and idea.kind in GRAVE):
        idea = king_attack(reply) or idea
    idea = in_proportion(idea or ground_of(reply) or _trade(played, reply), fall)
    return None, plain(reply, idea.step + 1 if idea else 1, idea=idea)


def in_proportion(idea: Idea | None, fall: int) -> Idea | None:
    return None if idea and idea.kind in SLIGHT and fall > SMALL_FALL else idea


def _threat(reply: Play) -> Idea | None:
    """Return the first threat. After a check or an exchange it is often the move that follows."""
    line = reply.line
    for index in range(0, min(len(line), LATEST_THREAT + 1), 2):
        step, sequel = reply.steps(index + 1)[-1], line[index + 1 :]
        is_taken_back = step.captured and is_taken(step, sequel)
        is_new = index and sequel and line[index][2:4] != line[index - 1][2:4]
        if is_new and step.gain > 1 and not (is_taken_back or step.promotion):
            return Idea(kind="takes", step=index, pieces=(placed(step.before, step.target),))
        if idea := threat_of(reply, index):
            return idea
        if not (step.is_check or is_taken_back):
            break
    return None


def _trade(played: Step, reply: Play) -> Idea | None:
    (answer,) = reply.steps(1)
    is_even = not played.captured and answer.gain > 1 and reply.counts[1:2] == [0]
    if not is_even or answer.promotion or not is_taken(answer, reply.line[1:]):
        return None
    return Idea(kind="exchanges", pieces=(placed(answer.before, answer.target),))


def _grave_sequel(reply: Play) -> Idea | None:
    ideas = (threat_of(reply, index) for index in range(2, LATEST_GRAVE + 1, 2))
    return next((each for each in ideas if each and each.kind in GRAVE), None)


def _takes_freely(played: Step, reply: Play) -> bool:
    """Say whether the reply takes a man, and is neither a recapture nor taken back."""
    (answer,) = reply.steps(1)
    if played.after.color_at(answer.target) != played.side or len(reply.line) < 2:
        return False
    is_recapture = answer.target == played.target and answer.gain <= played.gain
    # The recapture may wait for one move in between.
    is_taken_back = is_taken(answer, reply.line[1:]) or (
        is_taken(answer, reply.line[3:]) and reply.line[2][:2] != reply.line[0][2:4]
    )
    return not is_recapture and not is_taken_back
