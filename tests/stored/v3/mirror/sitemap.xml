<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://llm.example.com/guide/firing.html</loc><lastmod>2027-01-01T00:45:08Z</lastmod></url>
<url><loc>https://llm.example.com/guide/glazing.html</loc><lastmod>2026-03-04T00:00:00Z</lastmod></url>
<url><loc>https://llm.example.com/index.html</loc><lastmod>2027-01-01T00:45:08Z</lastmod></url>
<url><loc>https://llm.example.com/api.yaml.html</loc><lastmod>2027-01-01T00:45:08Z</lastmod></url>
<url><loc>https://llm.example.com/api/default/start.html</loc><lastmod>2027-01-01T00:45:08Z</lastmod></url>
</urlset>
