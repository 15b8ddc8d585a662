"""Remedies for a learner of bvdesk's or of a plug-in's, from the sweeps that it proposes."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Domain
from bvdesk.core.settings import number_text
from bvdesk.diagnosis.remedies.proposal import BAGGED, BAGGING, BOOSTING, FEW_MEMBERS, FOREST, LINEAR, Proposal
from bvdesk.learners.base import Learner
from bvdesk.learners.registry import build_learner

MOST_SETTINGS = 2
DEAR_FOREST = 200_000  # numbers in a training set, beyond which a forest takes seconds
ENSEMBLES = ("forest", "boosting", "bagging")


def proposals_for_learner(learner: Learner, domain: Domain, swept: Collection[str]) -> list[Proposal]:
    """Inputs are standardised for every such learner, so scaling is not among them."""
    linear = "logistic" if domain.classes else "ridge"
    families = {BOOSTING: "boosting", FOREST: "forest", LINEAR: linear}
    found = list(_other_values(learner, domain, swept))
    found += [
        Proposal(name, build_learner({"kind": kind}, domain)) for name, kind in families.items() if kind != learner.kind
    ]
    if domain.size * domain.dimensions > DEAR_FOREST:
        found = [_cut_down(each) if each.name == FOREST else each for each in found]
    if learner.kind not in ENSEMBLES:
        with suppress(SettingError):  # wrappers nest only so deep
            bagged = build_learner({"kind": "bagging", "members": BAGGED, "learner": learner.mapping()}, domain)
            found.append(Proposal(BAGGING, bagged, BAGGED))
    return found


def _cut_down(forest: Proposal) -> Proposal:
    return Proposal(f"{FOREST} of {FEW_MEMBERS} trees", forest.learner.changed("trees", FEW_MEMBERS), in_full=forest)


def _other_values(learner: Learner, domain: Domain, swept: Collection[str]) -> Iterator[Proposal]:
    """The next proposed value on each side of the present one, and the third."""
    sweeps = list(learner.proposed_sweeps(domain).items())[:MOST_SETTINGS]
    for setting, values in sweeps:
        present = learner.value_of(setting)
        if setting in swept or not present:  # 0 stands for no limit, or an automatic value
            continue
        below, above = (
            [value for value in values if value < present][::-1],
            [value for value in values if value > present],
        )
        for value in (*below[:3:2], *above[:3:2]):
            with suppress(SettingError):
                changed = learner.changed(setting, value)
                changed.check(domain)
                yield Proposal(f"{learner.numeric_specs()[setting].word} = {number_text(value)}", changed, cost=1)
