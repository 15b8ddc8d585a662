"""One piece of one round: hold rows out, fit to each of several training sets, and compare the fits on the held-out rows."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from bvdesk.data.base import MOST_SHOWN
from bvdesk.data.tables.dataset import Table
from bvdesk.data.tables.frame import Frame
from bvdesk.data.tables.input_grid import input_grid
from bvdesk.decomposition.losses import LOSSES, Loss, decisions
from bvdesk.decomposition.moments import Moments, squared_norm
from bvdesk.evaluation.fitting import Attempt, attempt
from bvdesk.evaluation.held_out import splits
from bvdesk.evaluation.held_out.drawing import attempt_and_draw
from bvdesk.evaluation.held_out.outcome import DrawnFit, Judged, Round, RowScores, SideScores
from bvdesk.evaluation.held_out.pieces import Piece, Role
from bvdesk.evaluation.held_out.scoring import area_under_roc, misclassified, scores_of
from bvdesk.evaluation.protocol import seed_of
from bvdesk.learners import Fit, Learner
from bvdesk.learners.own import OwnModel
from bvdesk.results.step import Coefficients
from bvdesk.samples import Array, Points, Sample
from bvdesk.study.options import Options

DRAWN_FITS = 30  # of each model, to a table of one or two inputs


def run_piece(table: Table, piece: Piece, part: int, number: int, options: Options) -> Round:
    """`part` is the piece's place in its evaluation, and `number` that of the round."""
    frame = table.frame
    held, rest = splits.hold_out(frame, options.seed, number)
    training_sets = _training_sets(table, piece, rest, np.random.default_rng(seed_of(options, number, 0)))
    seeds = options.seeds if piece.role in (Role.MAIN, Role.CURVE) else 1
    attempts: dict[int, list[Attempt]] = defaultdict(list)
    drawn: dict[int, list[DrawnFit]] = defaultdict(list)
    grid = input_grid(frame) if piece.role is Role.MAIN and number * len(training_sets) < DRAWN_FITS else None
    needs_encoding = not all(
        isinstance(family.learner, OwnModel) for family in piece.families
    )  # which takes X as it is
    seen_targets = []
    for set_number, rows in enumerate(training_sets):
        seen = rows[:MOST_SHOWN]  # the training error of a large set is taken on a part
        wanted = np.concatenate([held, rows])
        inputs = frame.encoded(rows, wanted) if needs_encoding else np.empty((len(wanted), 0))
        points, weights = (
            Points(inputs[len(held) :], frame.lines[rows]),
            None if frame.weights is None else frame.weights[rows],
        )
        sample = Sample(points, frame.targets(rows), table.domain, weights, frame.groups[rows])
        queries = Points(inputs[: len(held) + len(seen)], frame.lines[np.concatenate([held, seen])])
        for repeat in range(seeds):
            seed = seed_of(options, number, 1, set_number, repeat)
            if grid and not repeat:
                (family,) = piece.families
                for place, both in attempt_and_draw(family, sample, queries, seed, grid, frame, rows).items():
                    attempts[place].append(both.attempt)
                    drawn[place] += [] if both.on_grid is None else [DrawnFit(both.on_grid, seen)]
            else:
                for place, each in attempt(piece.families, sample, queries, seed).items():
                    attempts[place].append(each)
            seen_targets.append(frame.targets(seen))

    kind = LOSSES[options.loss]
    loss = kind(frame.probabilities(held) if kind.of_classes else frame.targets(held), options.corrected, options.floor)
    judged = {place: _judged(own, seen_targets, loss, seeds, table, held) for place, own in attempts.items()}
    judged = {place: replace(each, drawn=tuple(drawn[place])) for place, each in judged.items()}
    if piece.role is Role.WHOLE:
        for family in piece.families:
            for place in family.places:
                if fit := attempts[place][0].fit:
                    beside = _side_scores(table, family.learner, fit, held)
                    coefficients = None if number else _coefficients(fit, frame, training_sets[0])
                    judged[place] = replace(judged[place], beside=beside, coefficients=coefficients)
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
        diversity=float(np.mean([_diversity(each.fit, loss, weights) for each in attempts])),
    )
    return Judged(scores, problems)


def _diversity(fit: Fit | None, loss: Loss, weights: Array) -> float:
    """Over the held-out rows, which have these weights."""
    at_queries = loss.diversity(fit.members) if fit and fit.members else None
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
