<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>http://127.0.0.1:8480/one/</loc><lastmod>2027-01-01T00:45:10Z</lastmod></url>
</urlset>
