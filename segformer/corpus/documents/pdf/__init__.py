"""From printed pages to paragraphs."""
