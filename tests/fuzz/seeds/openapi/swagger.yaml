swagger: 2.0
info: {title: Pets}
basePath: /v2
paths:
  /pets:
    get:
      description: Lists pets.
      parameters:
        - {name: kind, in: query, type: array, collectionFormat: csv, items: &text {type: string}}
      responses:
        200: {schema: {type: array, items: {$ref: "#/definitions/Pet"}}}
definitions:
  Pet: {properties: {name: *text}}
