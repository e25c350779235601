"""How often each person is wrong, from checks and second opinions, and whom to flag.

The model is Dawid and Skene's: each question has a hidden answer, and each person misses "same" and
"different" at rates of their own. A check's answer is known. Gibbs sampling gives the posterior, so
that an interval stays wide while it is unclear which of two people who disagree is wrong.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import expit, logit

UNKNOWN = -1
SWEEPS, BURN_IN, DRAWS_A_SWEEP = 300, 50, 16
# Leaning towards "mostly right" picks that solution over its mirror image, where all are wrong.
PRIOR_WRONG, PRIOR_RIGHT = 0.5, 2.0
JEFFREYS = 0.5

FEWEST_TO_FLAG = 10
SURE = 0.9
# The page is looked at again and again, so a short record must be far surer than a full one.
FULL_RECORD = 40
# Tolerated: twice the best colleague's errors, within these bounds. Hard images flag nobody.
LEAST_TOLERATED, MOST_TOLERATED = 0.1, 0.3
ONE_KEY_SHARE = 0.9


class Flag(StrEnum):
    GUESSING = "guessing"
    ALWAYS_SAME = "always_same"
    ALWAYS_DIFFERENT = "always_different"
    ALWAYS_UNSURE = "always_unsure"


@dataclass(frozen=True)
class Votes:
    """V answers to Q pair questions by P people, and their marked answers about classes."""

    question: np.ndarray
    """[V] index into `truth`."""
    person: np.ndarray
    """[V]."""
    same: np.ndarray
    """[V] bool."""
    truth: np.ndarray
    """[Q] 1 for same, 0 for different, or UNKNOWN."""
    labels_marked: np.ndarray
    """[P]."""
    labels_wrong: np.ndarray
    """[P]."""


@dataclass(frozen=True)
class Record:
    """D posterior draws of each person's error rates."""

    count: np.ndarray
    """[P] answers that the draws rest on."""
    error: np.ndarray
    """[D, P] over all those answers."""
    error_given: np.ndarray
    """[D, P, 2] on pairs that are truly different (0) and truly the same (1)."""

    def accuracy(self) -> np.ndarray:
        """[3, P] the median, and the two ends of a 95% interval."""
        return 1 - np.quantile(self.error, [0.5, 0.975, 0.025], axis=0)


def estimate(votes: Votes, rng: np.random.Generator) -> Record:
    people = len(votes.labels_marked)
    hidden = votes.truth == UNKNOWN
    yes = np.bincount(votes.question, votes.same - 0.5, len(votes.truth))
    truth = np.where(hidden, yes > 0, votes.truth)
    history = []
    for _ in range(SWEEPS):
        wrong, right = _count(votes, truth, people)
        history.append((wrong, right))
        if hidden.any():
            rates = rng.beta(wrong + PRIOR_WRONG, right + PRIOR_RIGHT).clip(1e-9, 1 - 1e-9)
            odds = _log_odds_same(votes, rates) + _log_prior_odds(truth, rng)
            truth = np.where(hidden, rng.random(len(truth)) < expit(odds), truth)

    wrong, right = np.repeat(history[BURN_IN:], DRAWS_A_SWEEP, axis=0).swapaxes(0, 1)
    count = np.bincount(votes.person, minlength=people) + votes.labels_marked
    all_wrong = wrong.sum(axis=2) + votes.labels_wrong
    return Record(
        count=count,
        error=rng.beta(all_wrong + JEFFREYS, count - all_wrong + JEFFREYS),
        error_given=rng.beta(wrong + JEFFREYS, right + JEFFREYS),
    )


def _count(votes: Votes, truth: np.ndarray, people: int) -> np.ndarray:
    """[2, P, 2] each person's wrong answers and right ones, by the true answer."""
    true = truth[votes.question]
    cell = ((votes.same == true) * people + votes.person) * 2 + true
    return np.bincount(cell, minlength=4 * people).reshape(2, people, 2)


def _log_odds_same(votes: Votes, rates: np.ndarray) -> np.ndarray:
    """[Q] log P(answers | same) / P(answers | different), for error rates [P, 2]."""
    invented, missed = rates.T
    for_yes, for_no = np.log((1 - missed) / invented), np.log(missed / (1 - invented))
    weights = np.where(votes.same, for_yes[votes.person], for_no[votes.person])
    return np.bincount(votes.question, weights, len(votes.truth))


def _log_prior_odds(truth: np.ndarray, rng: np.random.Generator) -> float:
    return float(logit(rng.beta(1 + truth.sum(), 1 + len(truth) - truth.sum())))


def flag(record: Record, keys: np.ndarray) -> list[Flag | None]:
    """`keys` [P, 3] counts all of each person's "different", "same" and "can't tell" answers.

    One key is not enough for a flag, as nearly all random pairs do differ: the person must also
    miss most of the pairs that need the other key.
    """
    enough = record.count >= FEWEST_TO_FLAG
    usual = np.where(enough, np.median(record.error, axis=0), np.inf)
    best_other = [np.delete(usual, person).min(initial=np.inf) for person in range(len(usual))]
    tolerated = np.nan_to_num(2 * np.array(best_other), posinf=0)
    tolerated = tolerated.clip(LEAST_TOLERATED, MOST_TOLERATED)
    doubt_allowed = (1 - SURE) * np.minimum(record.count / FULL_RECORD, 1) ** 2
    guessing = enough & ((record.error <= tolerated).mean(axis=0) <= doubt_allowed)

    presses = keys.sum(axis=1, keepdims=True)
    leans = (keys >= ONE_KEY_SHARE * presses) & (presses >= 2 * FEWEST_TO_FLAG)
    misses = enough[:, None] & ((record.error_given > 0.5).mean(axis=0) >= SURE)
    raised = {
        Flag.ALWAYS_SAME: leans[:, 1] & misses[:, 0],
        Flag.ALWAYS_DIFFERENT: leans[:, 0] & misses[:, 1],
        Flag.ALWAYS_UNSURE: leans[:, 2],
        Flag.GUESSING: guessing,
    }
    return [next((f for f in raised if raised[f][person]), None) for person in range(len(keys))]
