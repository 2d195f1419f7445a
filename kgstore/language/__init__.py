"""Text to terms, assertions, dates and embeddings. Nothing here touches the database."""
