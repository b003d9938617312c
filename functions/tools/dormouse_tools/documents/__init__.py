"""Tables, charts and documents.

Tools that query a chat's spreadsheets, draw charts, make files and fill PDF forms.
"""
