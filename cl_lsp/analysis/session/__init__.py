"""Answering queries: reading a file's programs, running the rules, and keeping what the next edit can reuse."""
