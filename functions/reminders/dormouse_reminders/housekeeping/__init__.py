"""The housekeeping jobs of the sweep, which runs every five minutes: one module for each."""
