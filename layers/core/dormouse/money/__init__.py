"""Prices, the ledger of spending, and the caps on it. Amounts are whole millionths of a dollar."""
