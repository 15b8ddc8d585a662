"""Measuring bias and variance on a table, where the truth is not known. docs/methods.md gives the formulas.

The method
----------
1. **Split** (`splits`). The rows are shuffled into five folds, unless the table has folds of its own. A *round* takes one
   fold as its test rows, so the five rounds of a shuffle test every row once.
2. **Train** (`fitting`). The other rows are divided into two or more disjoint training sets, and each model is fitted to
   each. Because the sets share no row, the fits differ as fits to fresh data would.
3. **Score** (`scoring`, `metrics`). At each test row, the variance is the loss that averaging the fits would remove. The
   rest of their loss is bias² + noise.
4. **Accumulate** (`sums`, `measurements`). The scores are summed over the rounds, row by row, so that models can be
   compared in pairs. After a few pilot rounds, the scatter between them shows how many more are needed.
5. **Learning curve** (`plans`). The models are also fitted to sets of other sizes, and once to all the training rows of a
   round. From those, `diagnosis.forecast` extrapolates the terms to the whole table. `other_splits` asks whether another
   way to hold rows out changes the error, and `schedule` cuts all this down to a budget of fits.
6. **References** (`plans`). A constant and bvdesk's reference models are fitted to all the training rows too. The
   references run only in the first round or two, which are their *heat*.
7. **Extend** (`extension`). After the last round, the best references go on as *finalists*, and a model whose curve is
   steep or rises is measured nearer to all the rows.
8. **Floor** (`floor`). The constant shows whether there is any signal. The lowest error of any model is the *floor*, which
   bounds the noise from above. `accumulator` makes the steps of all that.

Shared fits
-----------
A set that is drawn from only some of the folds can be tested on any other. So where `Table.can_share_fits`, the folds of a
shuffle stand in a ring, and one set is drawn from each pair of neighbours. A round compares the two disjoint sets that
follow its own fold::

    round   test fold   training sets
      0         0        1+2   3+4
      1         1        2+3   4+0
      2         2        3+4   0+1
      3         3        4+0   1+2
      4         4        0+1   2+3

Five fits then serve five rounds, which would otherwise take ten. A set that is small enough comes from a single fold, and
a round compares four of those. Rounds that share fits are correlated, and `sums` widens their standard errors for that.
"""
