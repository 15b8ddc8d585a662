"""The .bvd file, and the autosaves, which have the same format.

`saved` and `autosaves` are the ways in. `archive` is the zip around a JSON index and its arrays. The `*_format` modules turn a
document and its parts into that index and back, and `migrations` brings an older index up to date.
"""
