"""An OpenAPI 3 or Swagger 2 description as an overview and a page for each operation."""
