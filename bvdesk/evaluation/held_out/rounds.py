"""One piece of one round: hold rows out, fit to each of several training sets, and compare the fits on the held-out rows."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from bvdesk.data.base import MOST_SHOWN
from bvdesk.data.tables.dataset import Table
from bvdesk.decomposition.losses import LOSSES, Loss, decisions
from bvdesk.decomposition.moments import Moments, squared_norm
from bvdesk.evaluation.fitting import Attempt, attempt
from bvdesk.evaluation.held_out import splits
from bvdesk.evaluation.held_out.outcome import Judged, Round, RowScores, SideScores
from bvdesk.evaluation.held_out.pieces import Piece, Role
from bvdesk.evaluation.held_out.scoring import area_under_roc, misclassified, scores_of
from bvdesk.evaluation.protocol import seed_of
from bvdesk.learners import Fit, Learner
from bvdesk.samples import Array, Points, Sample
from bvdesk.study.options import Options


def run_piece(table: Table, piece: Piece, part: int, number: int, options: Options) -> Round:
    """`part` is the piece's place in its evaluation, and `number` that of the round."""
    frame = table.frame
    held, rest = splits.hold_out(frame, options.seed, number)
    training_sets = _training_sets(table, piece, rest, np.random.default_rng(seed_of(options, number, 0)))
    seeds = options.seeds if piece.role in (Role.MAIN, Role.CURVE) else 1
    attempts: dict[int, list[Attempt]] = defaultdict(list)
    seen_targets = []
    for set_number, rows in enumerate(training_sets):
        seen = rows[:MOST_SHOWN]  # the training error of a large set is taken on a part
        inputs = frame.encoded(rows, np.concatenate([held, rows]))
        points, weights = (
            Points(inputs[len(held) :], frame.lines[rows]),
            None if frame.weights is None else frame.weights[rows],
        )
        sample = Sample(points, frame.targets(rows), table.domain, weights, frame.groups[rows])
        queries = Points(inputs[: len(held) + len(seen)], frame.lines[np.concatenate([held, seen])])
        for repeat in range(seeds):
            seed = seed_of(options, number, 1, set_number, repeat)
            for place, each in attempt(piece.families, sample, queries, seed).items():
                attempts[place].append(each)
            seen_targets.append(frame.targets(seen))

    kind = LOSSES[options.loss]
    loss = kind(frame.probabilities(held) if kind.of_classes else frame.targets(held), options.corrected, options.floor)
    judged = {place: _judged(own, seen_targets, loss, seeds, table, held) for place, own in attempts.items()}
    if piece.role is Role.WHOLE:
        for family in piece.families:
            for place in family.places:
                if fit := attempts[place][0].fit:
                    judged[place] = replace(judged[place], beside=_side_scores(table, family.learner, fit, held))
    return Round(part, held, float(np.mean([len(rows) for rows in training_sets])), len(seen_targets), judged)


def _training_sets(table: Table, piece: Piece, rows: Array, random: np.random.Generator) -> list[Array]:
    """Rows that came in an order of time, or from the user's splitter, keep it: a model may split them again."""
    frame = table.frame
    if piece.role in (Role.WHOLE, Role.TRIAL):
        whole = rows if frame.folds else random.permutation(rows)
        is_cut = piece.role is Role.TRIAL and piece.size < len(whole)
        return [random.permutation(whole)[: piece.size] if is_cut else whole]
    draw = splits.disjoint if table.resampling == "disjoint" else splits.bootstrap
    drawn = draw(
        frame, rows, table.parts_of(piece.size if piece.role is Role.CURVE else table.domain.size), piece.size, random
    )
    if not frame.folds:
        return drawn
    place_of_row = np.zeros(len(frame), int)
    place_of_row[rows] = np.arange(len(rows))
    return [each[np.argsort(place_of_row[each])] for each in drawn]


def _judged(
    attempts: list[Attempt], seen_targets: list[Array], loss: Loss, seeds: int, table: Table, held: Array
) -> Judged:
    """The attempts come set by set, and within a set seed by seed, as do the targets of their training rows."""
    problems = [problem for each in attempts for problem in each.problems]
    answers = [each.fit.values for each in attempts if each.fit]
    if len(answers) < len(attempts):
        return Judged(None, problems)
    on_held, on_seen = [each[: len(held)] for each in answers], [each[len(held) :] for each in answers]
    weights = table.frame.row_weights[held]

    codes = np.array([loss.encode(each) for each in on_held])
    by_set = [loss.over_seeds(own) for own in codes.reshape(-1, seeds, *codes.shape[1:])]
    set_means = np.array([mean for mean, _ in by_set])
    from_seeds, hidden_by_means = np.array([within for _, within in by_set]).mean(axis=0).T
    mean = set_means.mean(axis=0)
    bias, variance = loss.split(Moments(np.array([len(set_means)]), mean, squared_norm(set_means - mean).sum(axis=0)))

    scores = RowScores(
        loss=weights * (bias + variance + hidden_by_means),
        variance=weights * (variance + hidden_by_means),
        answers=np.mean([decisions(each) for each in on_held] if table.frame.classes else on_held, axis=0),
        train_error=float(np.mean(list(map(loss.risk, on_seen, seen_targets, on_held)))),
        optimisation_variance=float((weights * from_seeds).mean()),
        spread_between_sets=float(loss.of_one(set_means).var(ddof=1)) if len(set_means) > 1 else 0.0,
    )
    return Judged(scores, problems)


def _side_scores(table: Table, learner: Learner, fit: Fit, held: Array) -> SideScores:
    frame, scores = table.frame, scores_of(table, learner, fit, held)
    if not frame.classes:
        return SideScores(scores)
    answers, labels, weights = fit.values[: len(held)], frame.target[held].astype(int), frame.row_weights[held]
    error_rate = float(np.mean(weights * misclassified(answers, labels)))
    return SideScores(scores, error_rate, area_under_roc(answers, labels, weights) if learner.ranks_rows else np.nan)
