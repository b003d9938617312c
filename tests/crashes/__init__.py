"""Tests that kill functions, throttle services and race runners, and check that nothing is lost or done twice."""
