"""Reading a user's table, from a file to typed columns.

`reading.read_table` takes a file through steps 1 to 4, and `ParsedTable.to_frame` takes it on through step 5.

1. `formats` turns the file into a `grid` of text cells.
2. `header` finds the rows that name the columns, and passes over any titles above them.
3. `body` finds the rows below it that are data, and not totals, the titles of sections or footnotes.
4. `column_types` chooses each column's type, and which to leave out. `columns` converts the text to that type.
5. `assembly` joins the target and the inputs into a `frame`, which a diagnosis runs on. On the way, `splitting`
   decides how the rows may be split into training and test rows.

`arrays` is the other way in: it takes a Python caller's X and y through steps 4 and 5.

Every step asks `cells` what a cell's text looks like, records its guesses as `decisions`, and can be overruled by the
user's `options`. A table that cannot be read raises a `TableError`, which suggests options as workarounds.

A *row number* counts from 1, as a spreadsheet shows it. A plain `row` or `column` is an index from 0.
"""
