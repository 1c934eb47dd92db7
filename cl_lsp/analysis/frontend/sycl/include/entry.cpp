// Clang is handed this file, with text that includes the file to be read. See recipe.py.
