"""Lists and fills the fields of a PDF form, and puts pages together. It runs in the parser's process."""
