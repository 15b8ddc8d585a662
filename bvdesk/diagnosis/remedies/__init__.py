"""Changes to a model that might lower its error. A remedy is advised only after it has been tried.

`builtin` and `own` make the `proposal`s, for bvdesk's learners and for a caller's own model. `budget` fits as many as there
is time for, and `selection` compares them with the model and chooses which to advise.
"""
