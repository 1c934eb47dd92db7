"""What the editor has open and has configured."""
