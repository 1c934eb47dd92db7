"""What every layer needs: spans, findings, text as users save it, and the cache. Offsets count decoded characters."""
