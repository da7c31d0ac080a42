<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://llm.example.com/guide/firing.html</loc><lastmod>2026-12-31T05:26:20Z</lastmod></url>
<url><loc>https://llm.example.com/guide/glazing.html</loc><lastmod>2026-12-31T05:26:20Z</lastmod></url>
<url><loc>https://llm.example.com/index.html</loc><lastmod>2026-12-31T05:26:20Z</lastmod></url>
</urlset>
