"""Readers and writers of other tools' vectors."""
