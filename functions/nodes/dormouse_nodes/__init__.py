"""The nodes function: the HTTP endpoint at which the owner's computers pair and check in."""
