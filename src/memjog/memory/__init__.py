"""What a memory is: the record, its file format, patterns and gates. No I/O."""
