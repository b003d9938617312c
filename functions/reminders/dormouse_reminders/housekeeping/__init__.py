"""The housekeeping jobs of the sweep, which runs every five minutes.

Each module is one job, with an entry function `run`. The handler lists them in order.
"""
