//! Checks a query's size before the library sees it, whose own checks take exponential time on
//! fragments that spread each other. What passes is cached, since clients repeat their queries.

use std::sync::Arc;

use async_graphql::{
    Name, Request, ServerError,
    parser::{
        parse_query,
        types::{
            DocumentOperations, ExecutableDocument, OperationDefinition, OperationType, Selection,
            SelectionSet,
        },
    },
};
use foldhash::HashMap;
use moka::sync::Cache;

use super::server_error;
use crate::{
    api::limits,
    fleet::{Code, Result},
};

/// Of the queries' text. A parsed document takes about fifty times as much.
const CACHE_BYTES: u64 = 256 << 10;

pub struct Guard {
    checked_by_text: Cache<String, Arc<Checked>>,
}

struct Checked {
    document: ExecutableDocument,
    fields: usize,
}

/// What the executor needs to know of an operation.
pub struct Shape {
    pub fields: usize,
    /// Its root field, if it is a subscription.
    pub subscription: Option<Name>,
}

impl Default for Guard {
    fn default() -> Self {
        let weigh = |text: &String, _: &Arc<Checked>| text.len().max(256) as u32;
        Self { checked_by_text: Cache::builder().max_capacity(CACHE_BYTES).weigher(weigh).build() }
    }
}

impl Guard {
    /// Checks the request, and gives it its parsed document.
    pub fn admit(&self, request: &mut Request) -> Result<Shape, ServerError> {
        let checked = match self.checked_by_text.get(&request.query) {
            Some(checked) => checked,
            None => {
                let checked = Arc::new(check(&request.query)?);
                self.checked_by_text.insert(request.query.clone(), checked.clone());
                checked
            }
        };
        let operation = match (&checked.document.operations, &request.operation_name) {
            (DocumentOperations::Multiple(operations), Some(name)) => operations.get(name.as_str()),
            (operations, _) => operations.iter().next().map(|(_, operation)| operation),
        };
        let mut shape = Shape { fields: checked.fields, subscription: None };
        if let Some(operation) = operation {
            shape.subscription = subscription_field(&operation.node).map_err(server_error)?;
            // The library does not apply a variable's default to @skip and @include.
            for variable in &operation.node.variable_definitions {
                if let Some(default) = &variable.node.default_value {
                    request
                        .variables
                        .entry(variable.node.name.node.clone())
                        .or_insert_with(|| default.node.clone());
                }
            }
        }
        request.set_parsed_query(checked.document.clone());
        Ok(shape)
    }
}

/// The library would run several root fields, and silently ignore a fragment.
fn subscription_field(operation: &OperationDefinition) -> Result<Option<Name>> {
    match &operation.selection_set.node.items[..] {
        _ if operation.ty != OperationType::Subscription => Ok(None),
        [only] if let Selection::Field(field) = &only.node => Ok(Some(field.node.name.node.clone())),
        _ => Err(Code::BadRequest
            .because("a subscription must select exactly one field, and not through a fragment")),
    }
}

fn check(query: &str) -> Result<Checked, ServerError> {
    let too_large = |what: String| server_error(Code::TooLarge.because(format!("the query {what}")));
    if query.len() > limits::QUERY_BYTES {
        return Err(too_large(format!("is longer than {} bytes", limits::QUERY_BYTES)));
    }
    if bracket_depth(query) > limits::DEPTH {
        return Err(too_large(format!("is nested more than {} deep", limits::DEPTH)));
    }
    let document = parse_query(query).map_err(|error| ServerError {
        locations: error.positions().collect(),
        ..server_error(Code::BadRequest.because(error.to_string()))
    })?;
    let mut measurer = Measurer { document: &document, by_fragment: HashMap::default() };
    let mut total = Size::default();
    for (_, operation) in document.operations.iter() {
        total.add(measurer.measure(&operation.node.selection_set.node, 0).map_err(server_error)?);
    }
    // The library expands fragments that no operation uses too.
    let mut largest_fragment = 0;
    for name in document.fragments.keys() {
        largest_fragment = measurer.fragment(name, 0).map_err(server_error)?.fields.max(largest_fragment);
    }
    match total {
        _ if total.fields.max(largest_fragment) > limits::FIELDS => Err(too_large(format!(
            "selects more than {} fields once its fragments are expanded",
            limits::FIELDS
        ))),
        Size { aliases, .. } if aliases > limits::ALIASES => {
            Err(too_large(format!("has more than {} aliases", limits::ALIASES)))
        }
        Size { depth, .. } if depth > limits::DEPTH => {
            Err(too_large(format!("is nested more than {} deep", limits::DEPTH)))
        }
        Size { fields, .. } => Ok(Checked { document, fields }),
    }
}

/// The parser recurses into brackets, so they are counted first. Closing ones in strings and
/// comments must not cancel real opening ones.
fn bracket_depth(query: &str) -> usize {
    let (mut depth, mut deepest, mut rest) = (0_usize, 0, query.as_bytes());
    while let Some((&byte, tail)) = rest.split_first() {
        rest = match byte {
            b'#' => after(tail, &[b"\n", b"\r"], None),
            b'"' if tail.starts_with(b"\"\"") => after(&tail[2..], &[b"\"\"\""], Some(b"\\\"\"\"")),
            b'"' => after(tail, &[b"\"", b"\n", b"\r"], Some(b"\\")),
            _ => tail,
        };
        match byte {
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// What follows the first of the `ends` that is not escaped.
fn after<'a>(mut text: &'a [u8], ends: &[&[u8]], escape: Option<&[u8]>) -> &'a [u8] {
    while !text.is_empty() {
        if let Some(rest) = ends.iter().find_map(|end| text.strip_prefix(*end)) {
            return rest;
        }
        let skipped =
            escape.filter(|escape| text.starts_with(escape)).map_or(1, |escape| escape.len().max(2));
        text = text.get(skipped..).unwrap_or_default();
    }
    text
}

#[derive(Clone, Copy, Default)]
struct Size {
    /// Fields and fragment spreads.
    fields: usize,
    aliases: usize,
    depth: usize,
}

impl Size {
    fn add(&mut self, other: Self) {
        self.fields = self.fields.saturating_add(other.fields);
        self.aliases = self.aliases.saturating_add(other.aliases);
        self.depth = self.depth.max(other.depth);
    }
}

/// Measures each fragment once, however often it is spread.
struct Measurer<'a> {
    document: &'a ExecutableDocument,
    by_fragment: HashMap<&'a Name, Size>,
}

impl<'a> Measurer<'a> {
    fn measure(&mut self, selections: &'a SelectionSet, level: usize) -> Result<Size> {
        if level > 2 * limits::DEPTH {
            return Err(Code::TooLarge
                .because("the query's fragments are nested too deeply, or spread each other in a circle"));
        }
        let mut size = Size::default();
        for selection in &selections.items {
            let (inner, is_field, is_alias) = match &selection.node {
                Selection::Field(field) => (
                    self.measure(&field.node.selection_set.node, level + 1)?,
                    true,
                    field.node.alias.is_some(),
                ),
                Selection::InlineFragment(fragment) => {
                    (self.measure(&fragment.node.selection_set.node, level + 1)?, false, false)
                }
                Selection::FragmentSpread(spread) => {
                    (self.fragment(&spread.node.fragment_name.node, level + 1)?, false, false)
                }
            };
            size.add(Size { depth: inner.depth + usize::from(is_field), ..inner });
            size.add(Size { fields: 1, aliases: is_alias.into(), depth: 0 });
        }
        Ok(size)
    }

    /// The library reports a fragment that is not defined.
    fn fragment(&mut self, name: &'a Name, level: usize) -> Result<Size> {
        let size = match (self.by_fragment.get(name), self.document.fragments.get(name)) {
            (Some(size), _) => *size,
            (None, Some(fragment)) => self.measure(&fragment.node.selection_set.node, level)?,
            (None, None) => Size::default(),
        };
        self.by_fragment.insert(name, size);
        Ok(size)
    }
}
