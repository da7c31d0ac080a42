openapi: 3.0.3
info: {title: Kiln API, version: "1"}
paths:
  /firings:
    post:
      operationId: start
      summary: Start a firing
      responses:
        "201": {description: The kiln is lit.}
