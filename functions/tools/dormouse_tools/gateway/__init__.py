"""The bot itself"""
