"""The owner's computers"""
