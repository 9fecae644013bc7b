"""The ways to make a corpus: from text, by choosing documents, and by mixing."""
