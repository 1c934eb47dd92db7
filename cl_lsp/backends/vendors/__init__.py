"""Running each vendor's compiler and reading its figures. These modules run in a process of their own."""
