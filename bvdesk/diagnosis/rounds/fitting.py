"""One task of a table: fit to each of several training sets, and compare the fits on rows that were held out."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.core.samples import Array, Points, Sample
from bvdesk.datasets.base import MOST_SHOWN
from bvdesk.diagnosis.input_grid import InputGrid, input_grid
from bvdesk.diagnosis.records import Coefficients
from bvdesk.diagnosis.rounds.deals import Deal, deal
from bvdesk.diagnosis.rounds.grid_predictions import attempt_and_draw
from bvdesk.diagnosis.rounds.outcome import DrawnFit, Judged, Round, SideScores
from bvdesk.diagnosis.rounds.plans import Piece, Role
from bvdesk.diagnosis.rounds.scoring import RoundScores, area_under_roc, misclassified, scores_of
from bvdesk.diagnosis.table import Table
from bvdesk.engine.evaluation.conditions import task_conditions
from bvdesk.engine.evaluation.fitting import Attempt, attempt
from bvdesk.engine.evaluation.protocol import seed_of
from bvdesk.engine.losses.decompositions import LOSSES, Loss, decisions
from bvdesk.engine.losses.moments import Moments, squared_norm
from bvdesk.engine.study.options import Options
from bvdesk.learners import Fit, Learner
from bvdesk.learners.own import OwnModel
from bvdesk.learners.sweeping import families
from bvdesk.tables.frame import Frame

DRAWN_FITS = 30  # of each model, to a table of one or two inputs


@dataclass(frozen=True)
class _Trained:
    """Every model's fits to one training set. They answer at the `asked` rows, and then at the `seen` ones."""

    asked: Array  # ascending, if several rounds share them
    seen: Array  # those of its own rows on which the training error is taken
    attempts: dict[int, list[Attempt]]  # by the model's place, then by seed
    drawn: dict[int, DrawnFit]

    def fits_at(self, held: Array, place: int) -> list[Fit | None]:
        """With the answers at the `held` rows, and then at the seen ones."""
        fits = [each.fit for each in self.attempts[place]]
        if len(held) == len(self.asked):
            return fits
        queries = np.concatenate([np.searchsorted(self.asked, held), len(self.asked) + np.arange(len(self.seen))])
        return [fit and fit.at(queries) for fit in fits]


def run_piece(table: Table, piece: Piece, part: int, number: int, options: Options) -> list[Round]:
    """`part` is the piece's place in its evaluation, and `number` that of its first round."""
    dealt = deal(table, piece, number, options)
    fits_before = number * (1 if piece.shares_fits else len(dealt.training_sets))
    grid = input_grid(table.frame) if piece.role is Role.MAIN and fits_before < DRAWN_FITS else None
    seeds = options.seeds if piece.role in (Role.MAIN, Role.CURVE) else 1
    trained = []
    for set_number, rows in enumerate(dealt.training_sets):
        folds = [held.rows for held in dealt.rounds if set_number in held.sets]
        asked = np.sort(np.concatenate(folds)) if len(folds) > 1 else folds[0]
        own_seeds = [seed_of(options, number, 1, set_number, repeat) for repeat in range(seeds)]
        trained.append(_trained(table, piece, rows, asked, own_seeds, grid))
    rounds = [_round(table, part, number, dealt, index, trained, options) for index in range(len(dealt.rounds))]
    if piece.role is Role.WHOLE:
        return [_with_side_scores(rounds[0], table, piece, trained[0], None if number else dealt.training_sets[0])]
    return rounds


def score_trial(
    table: Table, learner: Learner, round_index: int, options: Options, max_rows: int | None = None
) -> RoundScores | None:
    """Fit a learner to one round's training rows, or to `max_rows` of them, and score it. Return None if the fit fails."""
    piece = Piece(Role.TRIAL, max_rows or len(table.frame), tuple(families([learner.for_loss(options.loss)])))
    with task_conditions():
        (outcome,) = run_piece(table, piece, 0, round_index, options)
    return outcome.judged[0].scores


def _trained(
    table: Table, piece: Piece, rows: Array, asked: Array, seeds: list[np.random.SeedSequence], grid: InputGrid | None
) -> _Trained:
    frame, seen = table.frame, rows[:MOST_SHOWN]
    wanted = np.concatenate([asked, rows])
    takes_own_inputs = all(isinstance(family.learner, OwnModel) for family in piece.families)
    inputs = np.empty((len(wanted), 0)) if takes_own_inputs else frame.encoded(rows, wanted)
    weights = None if frame.weights is None else frame.weights[rows]
    points = Points(inputs[len(asked) :], frame.lines[rows])
    sample = Sample(points, frame.targets(rows), table.domain, weights, frame.groups[rows])
    queries = Points(inputs[: len(asked) + len(seen)], frame.lines[wanted[: len(asked) + len(seen)]])
    attempts, drawn = defaultdict(list), {}
    for repeat, seed in enumerate(seeds):
        if grid and not repeat:
            (family,) = piece.families
            for place, both in attempt_and_draw(family, sample, queries, seed, grid, frame, rows).items():
                attempts[place].append(both.attempt)
                if both.on_grid is not None:
                    drawn[place] = DrawnFit(both.on_grid, seen)
        else:
            for place, each in attempt(piece.families, sample, queries, seed).items():
                attempts[place].append(each)
    return _Trained(asked, seen, attempts, drawn)


def _round(
    table: Table, part: int, first: int, dealt: Deal, index: int, trained: list[_Trained], options: Options
) -> Round:
    """The deal's round at `index`; its `first` has that number. A fit that rounds share is counted and drawn only once."""
    frame, held, numbers = table.frame, dealt.rounds[index].rows, dealt.rounds[index].sets
    earlier = {number for each in dealt.rounds[:index] for number in each.sets}
    sets, new_sets = [trained[n] for n in numbers], [trained[n] for n in numbers if n not in earlier]
    kind = LOSSES[options.loss]
    loss = kind(frame.probabilities(held) if kind.of_classes else frame.targets(held), options.corrected, options.floor)
    seen_targets, judged, seeds = [frame.targets(each.seen) for each in sets], {}, 0
    size = float(np.mean([len(dealt.training_sets[number]) for number in numbers]))
    for place, by_seed in sets[0].attempts.items():
        seeds = len(by_seed)
        judged[place] = Judged(
            _row_scores(
                [each.fits_at(held, place) for each in sets],
                seen_targets,
                loss,
                table,
                held,
                size,
                len(dealt.rounds) > 1,
            ),
            problems=[problem for each in new_sets for own in each.attempts[place] for problem in own.problems],
            drawn=tuple(each.drawn[place] for each in new_sets if place in each.drawn),
        )
    return Round(first + index, part, held, size, seeds * len(new_sets), judged, shares_fits=len(dealt.rounds) > 1)


def _with_side_scores(outcome: Round, table: Table, piece: Piece, trained: _Trained, rows: Array | None) -> Round:
    """And with the coefficients, if the training `rows` are given."""
    judged = dict(outcome.judged)
    for family in piece.families:
        for place in family.places:
            if fit := trained.attempts[place][0].fit:
                beside = _side_scores(table, family.learner, fit, outcome.held)
                coefficients = None if rows is None else _coefficients(fit, table.frame, rows)
                judged[place] = replace(judged[place], beside=beside, coefficients=coefficients)
    return replace(outcome, judged=judged)


def _row_scores(
    by_set: list[list[Fit | None]],
    seen_targets: list[Array],
    loss: Loss,
    table: Table,
    held: Array,
    size: float,
    shares_fits: bool,
) -> RoundScores | None:
    """Of each set's fits, seed by seed. None if one failed."""
    seeds, fits = len(by_set[0]), [fit for by_seed in by_set for fit in by_seed if fit]
    if len(fits) < seeds * len(by_set):
        return None
    answers = [fit.values for fit in fits]
    on_held, on_seen = [each[: len(held)] for each in answers], [each[len(held) :] for each in answers]
    weights = table.frame.row_weights[held]

    codes = np.array([loss.encode(each) for each in on_held])
    set_means, within = loss.over_seeds(codes.reshape(-1, seeds, *codes.shape[1:]).swapaxes(0, 1))
    from_seeds, hidden_by_means = within.mean(axis=0).T
    mean = set_means.mean(axis=0)
    bias, variance = loss.split(Moments(np.array([len(set_means)]), mean, squared_norm(set_means - mean).sum(axis=0)))

    return RoundScores(
        held,
        size,
        shares_fits,
        loss=weights * (bias + variance + hidden_by_means),
        variance=weights * (variance + hidden_by_means),
        answers=np.mean([decisions(each) for each in on_held] if table.frame.classes else on_held, axis=0),
        train_error=float(
            np.mean([loss.risk(own, seen_targets[n // seeds], on_held[n]) for n, own in enumerate(on_seen)])
        ),
        optimisation_variance=float((weights * from_seeds).mean()),
        spread_between_sets=_spread_between_sets(weights * loss.of_one_at(set_means)),
        diversity=float(np.mean([_diversity(fit, loss, weights) for fit in fits])),
    )


def _spread_between_sets(losses: Array) -> float:
    """Of (sets, rows). Two sets' mean losses also differ by the luck of these few rows, which is taken off."""
    sets, rows = losses.shape
    if min(sets, rows) < 2:
        return 0.0
    from_others = losses - losses.mean(axis=0)
    by_luck = from_others.var(axis=1, ddof=1).sum() / (sets - 1) / rows
    return float(losses.mean(axis=1).var(ddof=1) - by_luck)


def _diversity(fit: Fit, loss: Loss, weights: Array) -> float:
    """Over the held-out rows, which have these weights."""
    at_queries = loss.diversity(fit.members) if fit.members else None
    return np.nan if at_queries is None else float(np.mean(weights * at_queries[: len(weights)]))


def _coefficients(fit: Fit, frame: Frame, training: Array) -> Coefficients | None:
    """A polynomial's belong to its degrees, and not to the inputs."""
    if fit.coefficients is None or not frame.names:
        return None
    names = frame.encoded_names(training)
    if len(names) != len(fit.coefficients):
        names = tuple(f"degree {degree + 1}" for degree in range(len(fit.coefficients)))
    return Coefficients(names, fit.coefficients)


def _side_scores(table: Table, learner: Learner, fit: Fit, held: Array) -> SideScores:
    frame, scores = table.frame, scores_of(table, learner, fit, held)
    if not frame.classes:
        return SideScores(scores)
    answers, labels, weights = fit.values[: len(held)], frame.target[held].astype(int), frame.row_weights[held]
    error_rate = float(np.mean(weights * misclassified(answers, labels)))
    return SideScores(scores, error_rate, area_under_roc(answers, labels, weights) if learner.ranks_rows else np.nan)
