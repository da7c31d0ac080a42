"""Scripts that draw a manual from files: Docsify, Swagger UI, Redoc, Scalar, RapiDoc, Elements."""

VIEWER_SIGNS = (
    *(b"docsify", b"swagger", b"SwaggerUI", b"redoc", b"Redoc"),
    *(b"pi-reference", b"ApiReference", b"rapi-doc", b"elements-api"),
)
"""A page with none of these in its bytes starts no viewer, and is spared a second parse."""

API_SCRIPTS = (
    r"SwaggerUI(?:Bundle)?\s*\(|swagger-ui|swagger-initializer|\bredoc\b|scalar/api-reference"
    r"|createApiReference|__redoc_state"
)
"""A pattern for the code or the address of a script that shows an API's description."""
API_ELEMENTS = "redoc, rapi-doc, elements-api, script#api-reference"
API_ATTRIBUTES = ("spec-url", "data-url", "apidescriptionurl")
"""Where those elements name the description."""

DIALOG_SIGNS = (b'content="Ghost ', b"data-ghost=", b"data-portal=")
"""On a page with one of these in its bytes, links such as #/portal/ open dialogs, not pages."""
