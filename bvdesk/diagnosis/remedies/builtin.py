"""Remedies for a learner of bvdesk's or of a plug-in's, from the sweeps that it proposes."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import format_number
from bvdesk.core.samples import Domain
from bvdesk.core.settings import UNLIMITED
from bvdesk.diagnosis.remedies.decisions import STRENGTHS, find_stakes
from bvdesk.diagnosis.remedies.proposal import (
    BAGGED_COPIES,
    BAGGING,
    FEW_MEMBERS,
    FOREST,
    LOG_TARGET,
    Proposal,
    Swept,
    aims_at_mean,
    choose_log_shift,
)
from bvdesk.diagnosis.remedies.values import factors_beyond, multiply
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.decompositions import Quantile
from bvdesk.engine.study.options import Options
from bvdesk.learners.base import Learner
from bvdesk.learners.builtin.balanced import Balanced
from bvdesk.learners.builtin.log_target import LogTarget
from bvdesk.learners.registry import build_learner
from bvdesk.learners.wrapper import Wrapper

MAX_SETTINGS = 2  # of the learner's, that are varied
COSTLY_FOREST = 200_000  # numbers in a training set, beyond which a forest takes seconds
ENSEMBLES = ("forest", "boosting", "bagging")
TRAINING_LENGTHS = ("trees", "iterations", "members")  # settings to which the time of a fit is proportional


def proposals_for_learner(learner: Learner, table: Table, options: Options, swept: Swept) -> list[Proposal]:
    """Propose balanced classes, other settings, a transformed target, a forest and bagging. The inputs are scaled already.

    A kind of remedy that cannot be made of this learner is left out.
    """
    domain = table.domain
    kinds = (
        _balancing(learner, table, options),
        _other_values(learner, domain, swept),
        _log_target(learner, table, options),
        _forest(learner, domain, options),
        _bagging(learner, domain),
    )
    proposals: list[Proposal] = []
    for kind in kinds:
        with suppress(Exception):  # wrappers nest only so deep, and a plug-in may raise anything
            proposals.extend(kind)
    return proposals


def _balancing(learner: Learner, table: Table, options: Options) -> Iterator[Proposal]:
    stakes = find_stakes(learner, table, options)
    if not (stakes and stakes.favours_balancing and learner.gives_probabilities) or _has_wrapper(learner, Balanced):
        return
    for strength, name in STRENGTHS.items():
        wrapped = Balanced(learner=learner, strength=strength)
        wrapped.check(table.domain)
        yield Proposal(stakes.with_caveat(name), build_learner(wrapped, table.domain), cost=1)


def _other_values(learner: Learner, domain: Domain, swept: Swept) -> Iterator[Proposal]:
    """Propose values beyond a sweep whose best is at its edge, and other values of the first settings that it left."""
    proposed = learner.proposed_sweeps(domain)
    ignored = learner.ignored_settings(domain)
    for setting in dict.fromkeys([*swept, *list(proposed)[:MAX_SETTINGS]]):
        spec = learner.numeric_specs()[setting]
        current = learner.value_of(setting)
        if setting in ignored or spec.is_seed or (spec.zero and not current):  # 0 may stand for a value of its own
            continue
        if setting in swept:
            tried = [math.inf if not value and spec.zero == UNLIMITED["zero"] else value for value in swept[setting]]
            values = [multiply(spec.type(current), factor) for factor in factors_beyond(tried, current)]
        else:
            values = _values_around(proposed[setting], current)
        for value in dict.fromkeys(value for value in values if value != current):
            with suppress(SettingError):
                changed = learner.changed(setting, value)
                changed.check(domain)
                slowdown = value / current if setting.endswith(TRAINING_LENGTHS) else 1
                yield Proposal(f"{spec.short_title} = {format_number(value)}", changed, cost=1, slowdown=slowdown)


def _values_around(values: Sequence[float], current: float) -> list[float]:
    """Take the first and the third value on each side of the current one.

    If that is far above them all, as a depth without a limit is, the nearest would do the same, so the middle ones are taken.
    """
    below = [value for value in values if value < current][::-1]
    above = [value for value in values if value > current]
    if below and not above and current > 2 * below[0]:
        below = below[len(below) // 2 :]
    return [*below[:3:2], *above[:3:2]]


def _log_target(learner: Learner, table: Table, options: Options) -> Iterator[Proposal]:
    shift = choose_log_shift(table.frame, options)
    if shift is None or options.loss_class is Quantile or _has_wrapper(learner, LogTarget):
        return
    wrapped = LogTarget(learner=learner, shift=shift, keep_mean=aims_at_mean(options))
    wrapped.check(table.domain)
    yield Proposal(LOG_TARGET, build_learner(wrapped, table.domain), cost=1)


def _has_wrapper(learner: Learner, wrapper: type[Wrapper]) -> bool:
    return isinstance(learner, wrapper) or (isinstance(learner, Wrapper) and _has_wrapper(learner.learner, wrapper))


def _forest(learner: Learner, domain: Domain, options: Options) -> Iterator[Proposal]:
    """Propose a forest, which predicts means, if the loss asks for those."""
    if learner.kind == "forest" or not aims_at_mean(options):
        return
    proposal = Proposal(FOREST, build_learner({"kind": "forest"}, domain))
    if domain.size * domain.dimensions > COSTLY_FOREST:
        small_forest = proposal.learner.changed("trees", FEW_MEMBERS)
        proposal = Proposal(f"{FOREST} of {FEW_MEMBERS} trees", small_forest, in_full=proposal)
    yield proposal


def _bagging(learner: Learner, domain: Domain) -> Iterator[Proposal]:
    if learner.kind not in ENSEMBLES:
        bagged = build_learner({"kind": "bagging", "members": BAGGED_COPIES, "learner": learner}, domain)
        yield Proposal(BAGGING, bagged, cost=BAGGED_COPIES)
