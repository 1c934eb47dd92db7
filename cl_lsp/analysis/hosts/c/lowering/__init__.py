"""From clang's tree to `code`. Nothing above this folder meets a cursor."""
