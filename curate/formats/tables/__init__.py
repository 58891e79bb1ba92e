"""Tables: schemas, reading, writing, rejected rows and manifests.

A table read from a file is indexed by line number. Stages preserve the index, so that each row
can be traced to its input line.
"""
