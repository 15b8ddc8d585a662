"""The reference models of a diagnosis, which set its floor and are offered as remedies. docs/floor.md describes them.

- `panel` lists those that suit a table. The models themselves are in `learners.builtin.reference`.
- `columns` puts a model behind steps that read the caller's X, so that it gets the columns that the caller's model gets.
- `cells` has those of the steps that turn cells of any type into numbers or text.
- `preprocessing` looks inside the caller's model, to find which columns those are.
"""
