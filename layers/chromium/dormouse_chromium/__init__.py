"""Runs Chromium in Lambda, behind the network guard. The `chromium` layer holds this package and all that it runs."""
