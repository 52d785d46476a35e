"""Keep what judges a job as it was.

Read in this order. `reach` follows a check's command to the files that it rests on, and `roles` gives each file its
part. `baseline` records them, `differences` says what has become of them, and `inspection` turns that into changes to
report and views to run the checks in. The other modules each read one kind of thing for those five.
"""
