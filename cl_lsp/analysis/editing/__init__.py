"""Everyday editing in OpenCL source: pure logic over an index and the current text."""
