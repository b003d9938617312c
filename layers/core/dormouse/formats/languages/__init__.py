"""What search knows about languages: their spelling, stop words, endings and compounds."""
