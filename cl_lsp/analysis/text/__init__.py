"""Text as users save and edit it. Offsets everywhere count characters of the decoded text."""
