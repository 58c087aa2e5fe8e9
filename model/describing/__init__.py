"""What is said about a result: key phrases, summaries of segments and figures."""
