"""What every layer shares.

Errors, wording, checks on values, and how results print and are stored.
"""
