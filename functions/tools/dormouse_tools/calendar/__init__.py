"""Calendar"""
