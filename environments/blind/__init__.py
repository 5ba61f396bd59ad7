"""Policies that don't read the code, whose earnings `audit` and `report` show."""
