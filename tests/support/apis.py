"""A small OpenAPI description."""


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


_JOB = {
    "required": ["command"],
    "properties": {
        "command": {"type": "string", "maxLength": 200, "description": "What to run."},
        "priority": {"type": "string", "enum": ["low", "high"]},
        "after": {"type": "array", "items": ref("Job")},
    },
}
_ADD = {
    "operationId": "add_job",
    "summary": "Add a job",
    "description": "Puts a job last.",
    "tags": ["jobs"],
    "requestBody": {
        "content": {"application/json": {"schema": ref("Job"), "example": {"command": "ls"}}}
    },
    "responses": {"409": {"description": "The queue is full."}},
}
_QUEUE = {"name": "queue", "in": "path", "required": True, "description": "Its name."}
JOBS = {
    "openapi": "3.1.0",
    "info": {"title": "Jobs API", "description": "Queues jobs over HTTP."},
    "servers": [{"url": "https://api.example.com"}],
    "security": [{"key": []}],
    "paths": {
        "/queues/{queue}/jobs": {
            "parameters": [_QUEUE | {"schema": {"type": "string"}}],
            "post": _ADD,
        },
        "/login": {"delete": {"description": "Ends the session."}},
    },
    "components": {
        "schemas": {"Job": _JOB},
        "securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}},
    },
}
