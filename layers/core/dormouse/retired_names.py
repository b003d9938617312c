"""Values that earlier releases defined and that Dormouse no longer uses. `aliases` serves them by their old names."""

MARKED_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")
UNSURE_CONFIDENCE = 0.05
WESTERN_ENCODING = "cp1252"
