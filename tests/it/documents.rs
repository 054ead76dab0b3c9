//! The committed schema and OpenAPI document are the ones that the code gives.

use std::{env, fs, path::Path};

use capi_status::api::{graphql, rest};

fn assert_current(path: &str, generated: String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if env::var_os("UPDATE_SCHEMAS").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let is_current = fs::read_to_string(&path).unwrap() == generated;
    assert!(is_current, "{} is out of date; run: UPDATE_SCHEMAS=1 cargo test documents", path.display());
}

#[test]
fn the_graphql_schema_is_current() {
    assert_current("schema.graphql", graphql::sdl());
}

#[test]
fn the_openapi_document_is_current() {
    assert_current("openapi/openapi.json", rest::document().to_pretty_json().unwrap() + "\n");
}

#[test]
fn every_type_field_argument_and_value_is_described() {
    use async_graphql::parser::{parse_schema, types::*};
    let mut undescribed = Vec::new();
    for definition in parse_schema(graphql::sdl()).unwrap().definitions {
        let TypeSystemDefinition::Type(definition) = definition else { continue };
        let TypeDefinition { name, description, kind, .. } = definition.node;
        let mut parts = vec![(String::new(), description)];
        match kind {
            TypeKind::Enum(it) => {
                parts.extend(it.values.into_iter().map(|it| (it.node.value.to_string(), it.node.description)))
            }
            TypeKind::Object(it) => it.fields.into_iter().for_each(|field| {
                parts.push((field.node.name.to_string(), field.node.description));
                parts.extend(
                    field
                        .node
                        .arguments
                        .into_iter()
                        .map(|it| (it.node.name.to_string(), it.node.description)),
                );
            }),
            // The library describes no scalar.
            _ => continue,
        }
        undescribed.extend(
            parts.into_iter().filter(|(_, text)| text.is_none()).map(|(part, _)| format!("{name} {part}")),
        );
    }
    assert_eq!(undescribed, [""; 0]);
}
