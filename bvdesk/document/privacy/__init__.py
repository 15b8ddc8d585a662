"""The one place that decides which rows of users' tables go into a file, and which tables a document may read.

`disclosure` says which tables a file holds, and how open that file may be; `diagnosis.redaction` takes the other rows out.
`ownership` tells the user's own saved tables from those that came from someone else.
"""
