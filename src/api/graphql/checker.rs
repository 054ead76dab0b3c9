//! Checks a query's size before the library sees it, whose own checks take exponential time on
//! fragments that spread each other. What passes is cached, since clients repeat their queries.

use std::sync::Arc;

use async_graphql::{
    Name, Positioned, Request, ServerError, Value, Variables,
    parser::{
        parse_query,
        types::{
            Directive, DocumentOperations, ExecutableDocument, Field, OperationDefinition, OperationType,
            Selection, SelectionSet,
        },
    },
};
use foldhash::{HashMap, HashSet};
use moka::sync::Cache;

use super::server_error;
use crate::{
    api::limits,
    fleet::{Code, Error, Result},
};

/// The cache's size, counted in query text. A parsed document takes about fifty times as much.
const CACHE_BYTES: u64 = 256 << 10;
const WORDS_IN_A_LIST: usize = 10;
const WORD_BYTES: usize = 32;

pub struct QueryChecker {
    checked_by_text: Cache<String, Arc<Checked>>,
}

struct Checked {
    document: ExecutableDocument,
    selected: Arc<Selected>,
}

/// What a document selects, with its fragments expanded.
pub struct Selected {
    /// How often its most repeated field is selected.
    pub repeats: usize,
    pub count: usize,
    pub field_names: HashSet<Name>,
}

/// What the executor needs to know of an operation.
pub struct OperationShape {
    pub selected: Arc<Selected>,
    /// Its root field, if it is a subscription.
    pub subscription: Option<Name>,
}

impl Default for QueryChecker {
    fn default() -> Self {
        let weigh = |text: &String, _: &Arc<Checked>| text.len().max(256) as u32;
        Self { checked_by_text: Cache::builder().max_capacity(CACHE_BYTES).weigher(weigh).build() }
    }
}

impl QueryChecker {
    /// Checks the request, and gives it its parsed document.
    pub fn admit(&self, request: &mut Request) -> Result<OperationShape, ServerError> {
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
        let mut shape = OperationShape { selected: checked.selected.clone(), subscription: None };
        let given = std::mem::take(&mut request.variables);
        if let Some(operation) = operation {
            shape.subscription = subscription_field(&operation.node).map_err(server_error)?;
            request.variables = variables(&operation.node, &given).map_err(server_error)?;
        }
        request.set_parsed_query(checked.document.clone());
        Ok(shape)
    }
}

/// Requires one plain root field. The library would run several, and silently ignore a fragment.
fn subscription_field(operation: &OperationDefinition) -> Result<Option<Name>> {
    match &operation.selection_set.node.items[..] {
        _ if operation.ty != OperationType::Subscription => Ok(None),
        [only] if let Selection::Field(field) = &only.node => Ok(Some(field.node.name.node.clone())),
        _ => Err(Code::BadRequest
            .because("a subscription must select exactly one field, and not through a fragment")),
    }
}

/// The declared variables only, with their defaults, which the library does not apply to `@skip` and
/// `@include`. It copies a value for each use, so each has to be small.
fn variables(operation: &OperationDefinition, given: &Variables) -> Result<Variables> {
    let mut variables = Variables::default();
    for definition in &operation.variable_definitions {
        let (name, default) = (&definition.node.name.node, definition.node.default_value.as_ref());
        match given.get(name).or(default.map(|default| &default.node)) {
            Some(value) if !is_flat(value) => return Err(not_flat(name)),
            Some(Value::String(text)) if text.len() > limits::VALUE_BYTES => {
                return Err(
                    Code::TooLarge.because(format!("${name} is longer than {} bytes", limits::VALUE_BYTES))
                );
            }
            value => variables.extend(value.map(|value| (name.clone(), value.clone()))),
        }
    }
    Ok(variables)
}

fn within(count: usize, limit: usize, what: &str) -> Result<()> {
    let refusal = || Code::TooLarge.because(format!("the query has more than {limit} {what}"));
    if count > limit { Err(refusal()) } else { Ok(()) }
}

fn check(query: &str) -> Result<Checked, ServerError> {
    within(query.len(), limits::QUERY_BYTES, "bytes").map_err(server_error)?;
    within(bracket_depth(query), limits::DEPTH, "levels of nesting").map_err(server_error)?;
    let document = parse_query(query).map_err(|error| ServerError {
        locations: error.positions().collect(),
        ..server_error(Code::BadRequest.because(error.to_string()))
    })?;
    let selected = Expansion::default().of_document(&document).map_err(server_error)?;
    Ok(Checked { document, selected: Arc::new(selected) })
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

/// Walks a document with its fragments expanded, and stops at the first limit, so it is always short.
#[derive(Default)]
struct Expansion<'a> {
    selections: usize,
    aliases: usize,
    field_lists: usize,
    used_fragments: HashSet<&'a Name>,
    field_names: HashSet<Name>,
    /// The fields above the one being looked at.
    path: Vec<&'a str>,
    repeats_by_path: HashMap<Vec<&'a str>, usize>,
}

impl<'a> Expansion<'a> {
    fn of_document(mut self, document: &'a ExecutableDocument) -> Result<Selected> {
        let mut repeats = 1;
        for (_, operation) in document.operations.iter() {
            self.count(operation.node.variable_definitions.len())?;
            self.arguments(None, &operation.node.directives)?;
            self.selection_set(document, &operation.node.selection_set.node, 0)?;
            repeats = self.repeats_by_path.drain().map(|(_, count)| count).fold(repeats, usize::max);
        }
        // The library refuses unused fragments too, but only after expanding them, which can be slow.
        match document.fragments.keys().filter(|name| !self.used_fragments.contains(name)).min() {
            Some(name) => Err(Code::BadRequest.because(format!("the fragment {name} is never used"))),
            None => Ok(Selected { repeats, count: self.selections, field_names: self.field_names }),
        }
    }

    fn count(&mut self, selections: usize) -> Result<()> {
        self.selections += selections;
        within(
            self.selections,
            limits::SELECTIONS,
            "selections and arguments once its fragments are expanded",
        )
    }

    fn selection_set(
        &mut self,
        document: &'a ExecutableDocument,
        set: &'a SelectionSet,
        level: usize,
    ) -> Result<()> {
        within(
            level,
            2 * limits::DEPTH,
            "levels of fields and fragments, or fragments that spread each other",
        )?;
        for selection in &set.items {
            self.count(1)?;
            self.arguments(None, selection.node.directives())?;
            match &selection.node {
                Selection::Field(field) => {
                    self.enter(&field.node)?;
                    self.selection_set(document, &field.node.selection_set.node, level + 1)?;
                    self.path.pop();
                }
                Selection::InlineFragment(fragment) => {
                    self.selection_set(document, &fragment.node.selection_set.node, level + 1)?;
                }
                // The library reports a fragment that is not defined.
                Selection::FragmentSpread(spread) => {
                    if let Some((name, fragment)) =
                        document.fragments.get_key_value(&spread.node.fragment_name.node)
                    {
                        self.used_fragments.insert(name);
                        self.arguments(None, &fragment.node.directives)?;
                        self.selection_set(document, &fragment.node.selection_set.node, level + 1)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, field: &'a Field) -> Result<()> {
        self.arguments(Some(field), &[])?;
        if let Some(alias) = &field.alias {
            self.aliases += 1;
            within(self.aliases, limits::ALIASES, "aliases")?;
            within(alias.node.len(), limits::ALIAS_BYTES, "bytes in an alias")?;
        }
        self.field_names.insert(field.name.node.clone());
        self.field_lists += usize::from(field.name.node == "fields");
        within(self.field_lists, limits::INTROSPECTED_FIELD_LISTS, "selections of a type's fields")?;

        // Root fields under different aliases ask different questions, and each is charged by itself.
        self.path.push(if self.path.is_empty() { &field.response_key().node } else { &field.name.node });
        within(self.path.len(), limits::DEPTH, "levels of nesting")?;
        let repeats = self.repeats_by_path.entry(self.path.clone()).or_default();
        *repeats += 1;
        within(*repeats, limits::REPEATS, "selections of one field")
    }

    /// Counts the directives and arguments. The library would walk a long list, and report on its
    /// entries, wherever its fragment is spread.
    fn arguments(&mut self, field: Option<&Field>, directives: &[Positioned<Directive>]) -> Result<()> {
        self.count(directives.len())?;
        let of_directives = directives.iter().flat_map(|directive| &directive.node.arguments);
        for (name, value) in field.into_iter().flat_map(|field| &field.arguments).chain(of_directives) {
            self.count(1)?;
            let value = value.node.clone().into_const_with(|_| Ok::<_, Error>(Value::Null))?;
            if !is_flat(&value) {
                return Err(not_flat(&name.node));
            }
        }
        Ok(())
    }
}

/// A scalar, or a short list of enum values. Variables give those as strings, and a variable in a list is null here.
fn is_flat(value: &Value) -> bool {
    let is_word = |entry: &Value| match entry {
        Value::Enum(word) => word.len() <= WORD_BYTES,
        Value::String(word) => word.len() <= WORD_BYTES,
        other => *other == Value::Null,
    };
    match value {
        Value::List(entries) => entries.len() <= WORDS_IN_A_LIST && entries.iter().all(is_word),
        Value::Object(_) => false,
        _ => true,
    }
}

fn not_flat(name: &str) -> Error {
    Code::BadRequest
        .because(format!("{name}: no argument takes a list of more than a few enum values, or an object"))
}
