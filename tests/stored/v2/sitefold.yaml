source:
  base_url: https://docs.example.com/
  seeds: []
  use_sitemap: true
  sitemap_path: /sitemap.xml
cache:
  base_url: https://llm.example.com
  brand: Kiln
  logo: ""
  site_name: Kiln manual
  audiences: [Claude, GPT]
crawl:
  max_pages: 50
  max_depth: 4
  include_patterns: []
  exclude_patterns: ['^/drafts/']
  follow_only_patterns: ['^/tags/']
  keep_patterns: ['^/guide/']
  ignored_parameters: [theme]
  blacklist_file: ""
  all_variants: false
  request_delay_seconds: 0
  concurrency: 2
  timeout_seconds: 10
  max_retries: 0
  retry_backoff_seconds: 0.1
  max_redirects: 5
  max_body_bytes: 100000
  user_agent: sitefold/0.2.0
  headers: []
  proxy: ""
  render: never
  render_wait_seconds: 1
  browser_path: ""
policy:
  robots: respect
  purpose: ai-input
  llms: prefer
  allow_private: false
extract:
  extractor: default
  favor: balance
  content_selectors: [main]
  strip_selectors: ['.feedback']
  min_content_words: 2
outline:
  summary: How to fire clay.
  sections:
    - title: Start here
      match: ['^/guide/']
enrich:
  enabled: false
  provider: anthropic
  model: ""
  summary: true
  faq: true
  faq_count: 3
  summary_prompt: ""
  max_input_chars: 8000
  concurrency: 2
  budget_tokens: 1000
  dry_run: false
  cache_dir: ""
deploy:
  emit_htaccess: false
  cache_html_seconds: 600
  cache_asset_seconds: 6000
output:
  dir: mirror
  state_dir: state
  index_twin: index.md
  chunk_tokens: 256
  releases: false
  keep_releases: 3
  public: true
