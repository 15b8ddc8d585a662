"""The .bvd file, and the autosaves, which have the same format.

`saved` and `autosaves` are the ways in. `archive` is the zip around a JSON index and the `stacks` of its arrays, each `packed`.
An autosave keeps its large `parts` in files of their own. The `*_format` modules turn a document into that index and back,
and `migrations` brings an older index up to date.
"""
