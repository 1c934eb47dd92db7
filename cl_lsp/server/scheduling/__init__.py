"""When each piece of work on a document runs, and in which worker."""
