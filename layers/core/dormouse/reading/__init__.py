"""Converts files to text and pictures for the model. Needs the `documents` layer, and `pictures` or `heic`."""
