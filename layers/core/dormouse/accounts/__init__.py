"""People's mail and calendar accounts: what is stored of them, and the connections to their servers."""
