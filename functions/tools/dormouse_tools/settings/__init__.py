"""Settings"""
