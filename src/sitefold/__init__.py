"""Any page or website as Markdown, llms.txt, a RAG corpus and a static mirror."""
