"""Mail"""
