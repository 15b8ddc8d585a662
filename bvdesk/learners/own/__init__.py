"""A Python caller's own model, as a learner: a scikit-learn estimator, or anything else with `fit` and `predict`.

`model` has the learner, and `caller` the objects that it was given. For each fit:

1. `seeding` seeds the generators that the model may draw from.
2. `building` makes an untrained copy, at one value of the sweep.
3. `routing` finds the keywords by which weights and fit parameters reach it.
4. `stages` reads a whole sweep over epochs or trees from that one fit, where it can.

docs/your-model.md is the manual.
"""

from bvdesk.learners.own.caller import CallerObjects
from bvdesk.learners.own.model import OwnModel

__all__ = ["CallerObjects", "OwnModel"]
