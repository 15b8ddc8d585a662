"""Remedies for a learner of bvdesk's or of a plug-in's, from the sweeps that it proposes."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import format_number
from bvdesk.core.samples import Domain
from bvdesk.diagnosis.remedies.proposal import BAGGED_COPIES, BAGGING, FEW_MEMBERS, ModelFamily, Proposal
from bvdesk.learners.base import Learner
from bvdesk.learners.registry import build_learner

MAX_SETTINGS = 2  # of the learner's, that are varied
COSTLY_FOREST = 200_000  # numbers in a training set, beyond which a forest takes seconds
ENSEMBLES = ("forest", "boosting", "bagging")


def proposals_for_learner(learner: Learner, domain: Domain, swept: Collection[str]) -> list[Proposal]:
    """Propose other settings, other families and bagging. Scaling is not among them, since the inputs are standardised."""
    proposals = [*_other_values(learner, domain, swept), *_other_families(learner, domain)]
    if learner.kind not in ENSEMBLES:
        with suppress(SettingError):  # wrappers nest only so deep
            bagged = build_learner({"kind": "bagging", "members": BAGGED_COPIES, "learner": learner}, domain)
            proposals.append(Proposal(BAGGING, bagged, cost=BAGGED_COPIES))
    return proposals


def _other_values(learner: Learner, domain: Domain, swept: Collection[str]) -> Iterator[Proposal]:
    """Propose the first and the third of the learner's sweep values on each side of the current one."""
    sweeps = list(learner.proposed_sweeps(domain).items())[:MAX_SETTINGS]
    for setting, values in sweeps:
        current = learner.value_of(setting)
        if setting in swept or not current:  # 0 stands for no limit, or an automatic value
            continue
        below = [value for value in values if value < current][::-1]
        above = [value for value in values if value > current]
        for value in (*below[:3:2], *above[:3:2]):
            with suppress(SettingError):
                changed = learner.changed(setting, value)
                changed.check(domain)
                title = learner.numeric_specs()[setting].short_title
                yield Proposal(f"{title} = {format_number(value)}", changed, cost=1)


def _other_families(learner: Learner, domain: Domain) -> Iterator[Proposal]:
    kinds = {
        ModelFamily.BOOSTING: "boosting",
        ModelFamily.FOREST: "forest",
        ModelFamily.LINEAR: "logistic" if domain.classes else "ridge",
    }
    for family, kind in kinds.items():
        if kind == learner.kind:
            continue
        proposal = Proposal(family.value, build_learner({"kind": kind}, domain))
        if family is ModelFamily.FOREST and domain.size * domain.dimensions > COSTLY_FOREST:
            small_forest = proposal.learner.changed("trees", FEW_MEMBERS)
            proposal = Proposal(f"{family} of {FEW_MEMBERS} trees", small_forest, in_full=proposal)
        yield proposal
