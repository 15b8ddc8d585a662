"""Diagnosing a model on the user's own table. docs/diagnosis.md is the manual, and docs/methods.md has the formulas.

In the order of the work:

1. `studies` makes a study of the user's `arguments` and their `table`. `metric` and `objective` choose what decides, and
   `pretrained` refuses a model that has seen the rows.
2. `evaluation` trains the models and the `references` in `rounds`, and scores them on rows that were held out.
3. `forecast` carries the learning curve forward to all the rows. `records` holds what was measured.
4. `remedies` proposes changes to the best model, tries them, and advises those that clearly win when `pairing` compares them.
   Every other model is offered the `best_model`.
5. `finding` decides what limits the model, `checks` what is odd about the data, and `verdict` puts both into words.

`results` reads all that from a Result, and `breakdowns` makes further tables of it. `study_tables` renews a table whose file has
changed, and `redaction` takes the rows out of a diagnosis that is to be shared.
"""
