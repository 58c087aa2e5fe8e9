"""The method `llm`: a large language model behind an OpenAI-compatible endpoint."""
