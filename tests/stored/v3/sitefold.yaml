source_url: https://docs.example.com/
base_url: https://llm.example.com
brand: Kiln
site_name: Kiln manual
audiences: [Claude, GPT]
limit: 50
max_depth: 4
exclude: ['^/drafts/']
follow_only: ['^/tags/']
keep: ['^/guide/']
ignore_parameter: [theme]
delay: 0
timeout: 10
max_retries: 0
max_body_bytes: 100000
render: never
select: [main]
strip: ['.feedback']
min_content_words: 2
outline_summary: How to fire clay.
sections:
  - title: Start here
    match: ['^/guide/']
enrich: false
emit_htaccess: false
output: mirror
state_dir: state
chunk_tokens: 256
public: true
