"""What a memory is: the record, its file format, patterns, gates and redaction. No I/O."""
