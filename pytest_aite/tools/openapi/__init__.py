"""`aite openapi`: scripts from an OpenAPI document."""
