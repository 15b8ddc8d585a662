"""The reference models: quick models that tune themselves, from which a diagnosis takes its floor.

- `learner` is the learner that a study names, with the kind "reference".
- `recipes` puts each model together, as a scikit-learn pipeline.
- `parts` has the steps that scikit-learn lacks. They load scikit-learn, so they are imported only when a model is built.
"""
