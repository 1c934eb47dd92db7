"""Parsing a host without its SDKs and without its build."""
