"""Everyday editing of OpenCL source."""
