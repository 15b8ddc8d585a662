"""Definitions that a script gets a copy of, if it needs them. None may use anything of bvdesk's.

- `cells` reads single cells. bvdesk tries these functions on the table's file before it writes a script.
- `files` finds a file's separator, where bvdesk may not read the file.
- `learners` has what scikit-learn lacks of bvdesk's learners.
- `validation` splits rows in time, and has the losses that scikit-learn counts in another way.
"""
