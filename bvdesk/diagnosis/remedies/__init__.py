"""Changes to a model that might lower its error. A remedy is advised only after it has been tried.

1. `builtin` and `own` make the `proposal`s, for bvdesk's learners and for a caller's own model. For the latter, `changes`
   chooses other `values` of its `hyperparameters`, `searches` widens a grid search, and `objectives` trains it for the
   user's loss. `decisions` tells both whether the user's scorer calls for balanced classes or another threshold.
2. `budget` fits as many of them as the time and `max_fits` allow.
3. `selection` compares them, and the reference models, with the study's best model, and chooses which to advise.
"""
