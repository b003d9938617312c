"""The pages that the owner opens in a browser: the web function's forms and OAuth callback, and the dashboard."""
