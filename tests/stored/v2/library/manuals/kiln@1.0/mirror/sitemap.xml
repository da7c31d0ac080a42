<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>http://127.0.0.1:8480/one/</loc><lastmod>2026-12-31T10:29:38Z</lastmod></url>
</urlset>
