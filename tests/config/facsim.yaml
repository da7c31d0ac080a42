# The keys and values that facsim 0.1.0 ships.
source:
  base_url: "https://www.example.com"
  seeds: []
  use_sitemap: true
  sitemap_path: "/sitemap.xml"

cache:
  base_url: "https://llm.example.com"
  brand: "COMPANYNAME"
  logo: ""
  site_name: "example.com"
  audiences: ["GPT", "Claude", "Gemini", "Llama"]

crawl:
  max_pages: 500
  request_delay_seconds: 0.3
  timeout_seconds: 20
  user_agent: "facsim/1.0 (+content cache generator)"
  max_retries: 3
  retry_backoff_seconds: 0.5
  exclude_patterns:
    - '\.(pdf|zip|png|svg|css|js|woff2?)$'
    - '^/wp-admin'
    - '^/wp-json'
    - '/feed/?$'
    - '\?'  # any query
    - '^/(category|tag|author)/'

extract:
  min_content_words: 20
  content_selectors: ["main", "article", "[role=main]", "#content", ".site-content", ".entry-content"]
  strip_selectors:
    - "nav"
    - "header"
    - "footer"
    - "script"
    - "style"
    - "noscript"
    - "form"
    - ".cookie"
    - ".cookie-banner"
    - "[aria-hidden=true]"

enrich:
  enabled: false
  summary: true
  faq: true
  faq_count: 4
  model: "claude-haiku-4-5-20251001"
  cache_dir: ".enrich-cache"
  max_input_chars: 12000

deploy:
  emit_htaccess: true
  cache_html_seconds: 3600
  cache_asset_seconds: 86400

output:
  dir: "dist"
