"""The one place that decides which rows of users' tables go into a file, and which tables a document may read.

`redaction` takes the rows out of a result. `disclosure` says which tables a file holds, and how open that file may be.
`ownership` tells the user's own saved tables from those that came from someone else.
"""
