"""Compiles a function as it is written, and plays it.

The function is translated into LLVM's language, with every call written out in place. Whatever is
not known to mean the same there becomes an *exit*: a trial that reaches one is played in Python.

The translator is built in layers, each a subclass of the one before: `values`, `records`, `calls`,
`operators`, `expressions` and `statements`. It knows numbers, words, tuples and objects. Lists,
dicts, the built-in functions and the draws are in `library/`, as Python that is translated too.
"""
