"""What applies to a file: configuration, language, flags, and who includes whom."""
