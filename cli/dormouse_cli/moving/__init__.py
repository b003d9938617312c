"""`dormouse import` and `export`: moving in from another assistant, and moving out to plain files."""
