# Publishes the mirror with GitHub Pages. Save it under .github/workflows/,
# and set the repository's Pages source to "GitHub Actions".
# Set the repository variable SITEFOLD_SOURCE to where pip gets sitefold: a wheel's URL,
# or git+https://HOST/PATH.git@COMMIT.
name: Mirror

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: {{ "${{ steps.deploy.outputs.page_url }}" }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install "{{ requirement }} @ ${SITEFOLD_SOURCE:?set this repository variable}"
        env:
          SITEFOLD_SOURCE: {{ "${{ vars.SITEFOLD_SOURCE }}" }}
      # With the last mirror at hand, unchanged pages keep their dates and failed ones their text.
      - uses: actions/cache@v6
        with:
          path: |
{% for path in cached if path %}
            {{ path }}
{% endfor %}
          key: mirror-{{ "${{ github.run_id }}" }}
          restore-keys: mirror-
      # Exit code 3: published, though some pages kept their last good copy.
      - run: |
          {{ command }} || test $? -eq 3
{% if key_variable %}
        env:
          {{ key_variable }}: {{ "${{ secrets." ~ key_variable ~ " }}" }}
{% endif %}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: "{{ mirror }}"
      - id: deploy
        uses: actions/deploy-pages@v5
