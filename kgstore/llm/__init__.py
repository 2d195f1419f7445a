"""The optional language model: it words reports and answers, from what the view may read."""
