"""What the readers of texts and slides share: formatted runs, list labels, symbols, equations, charts and layout."""
