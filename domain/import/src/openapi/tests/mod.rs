mod auth;
mod documents;
mod identity;
mod requests;
mod schemas;

use forgium_core::capability::Destinations;
use forgium_core::manifest::read_file;

use super::*;

fn options() -> Options {
    Options::new("https://api.acme.com".parse().unwrap(), "cred_api")
}

/// An OpenAPI 3.1 document with these paths and named schemas.
fn openapi(paths: Value, schemas: Value) -> Value {
    json!({"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas}})
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn record(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

fn replying(schema: Value) -> Value {
    json!({"responses": {"200": {"content": {"application/json": {"schema": schema}}}}})
}

/// An operation with a plain reply and these other fields.
fn operation(fields: Value) -> Value {
    let mut operation = replying(record(json!({"id": {"type": "integer"}})));
    for (name, field) in source::members(&fields) {
        operation[name] = field.clone();
    }
    operation
}

fn query(name: &str, schema: Value) -> Value {
    json!({"name": name, "in": "query", "schema": schema})
}

/// Every import in these tests is checked for the invariant that its manifest is valid.
#[track_caller]
fn import_with(document: Value, options: &Options) -> Import {
    let import = convert(&Document::new(document).unwrap(), options).unwrap();
    if let Some(manifest) = &import.manifest {
        let (bytes, anywhere) = (manifest.to_string(), |_: &str| Some("https://a.io".into()));
        read_file(bytes.as_bytes(), Some(&Destinations::default()), &anywhere).unwrap();
        assert!(format!("{manifest:#}").len() <= MAX_MANIFEST_BYTES);
    }
    import
}

#[track_caller]
fn import(document: Value) -> Import {
    import_with(document, &options())
}

impl Import {
    fn capabilities(&self) -> Vec<&Value> {
        let manifests = self.manifest.iter();
        manifests
            .flat_map(|manifest| source::items(&manifest["capabilities"]))
            .collect()
    }

    #[track_caller]
    fn first(&self) -> &Value {
        let first = self.capabilities().first().copied();
        first.unwrap_or_else(|| panic!("nothing converted: {:#?}", self.notes))
    }

    fn names(&self) -> Vec<&str> {
        let capabilities = self.capabilities().into_iter();
        capabilities.filter_map(|it| it["name"].as_str()).collect()
    }

    /// The fields of the notes that mention `words`.
    fn fields_noted(&self, words: &str) -> Vec<&str> {
        let notes = self.notes.iter().filter(|it| it.message.contains(words));
        notes
            .flat_map(|it| &it.fields)
            .map(String::as_str)
            .collect()
    }

    /// Each warning that mentions `words`, as its operation. One about them all is `None`.
    fn warned(&self, words: &str) -> Vec<Option<&str>> {
        let warnings = self.notes.iter().filter(|it| it.kind == NoteKind::Warning);
        let mentioning = warnings.filter(|it| it.message.contains(words));
        mentioning.map(|it| it.operation.as_deref()).collect()
    }

    fn skipped(&self) -> Vec<&str> {
        let notes = self.notes.iter().filter(|it| it.kind == NoteKind::Skipped);
        notes.map(|note| note.message.as_str()).collect()
    }
}
