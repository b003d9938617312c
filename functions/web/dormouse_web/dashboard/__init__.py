"""The dashboard and its JSON API. It is a function of its own, so that the forms' IAM role can read no chat."""
