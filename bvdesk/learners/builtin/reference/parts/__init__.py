"""Steps for scikit-learn pipelines, which tune themselves in a small share of the time that a grid search takes.

- `selection`, `splines` and `gaussian_process` make features.
- `ridge`, `regressions`, `neighbours`, `boosting` and `classifiers` predict from them.
- `arrays` prepares the inputs, targets and weights of them all.

An `objective` is "classes", "squared", "quantile" or "poisson". A `ridge` is an unfitted RidgeCV or FastRidgeCV.

Exported scripts copy these definitions. So they use nothing else of bvdesk, and a class lies in the module of its base.
"""
