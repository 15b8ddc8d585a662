"""Changes to a model that might lower its error. They are only proposed here; a diagnosis tries each."""

from collections.abc import Collection

from bvdesk.core.samples import Domain
from bvdesk.diagnosis.remedies.builtin import proposals_for_learner
from bvdesk.diagnosis.remedies.own import proposals_for_own_model
from bvdesk.diagnosis.remedies.proposal import Proposal
from bvdesk.learners.base import Learner
from bvdesk.learners.own import OwnModel
from bvdesk.tables.frame import Frame

__all__ = ["Proposal", "proposals_for"]


def proposals_for(learner: Learner, frame: Frame, domain: Domain, swept: Collection[str]) -> list[Proposal]:
    """The most promising come first. `swept` names the settings whose values the study has tried already."""
    if isinstance(learner, OwnModel):
        return proposals_for_own_model(learner, frame)
    return proposals_for_learner(learner, domain, swept)
