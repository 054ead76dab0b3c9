//! Leaves out of a list's stream the rows in which nothing that the subscriber selects has changed.
//!
//! It resolves the selection on the old rows and on the new ones, and compares the results. Remembering what was sent
//! would take less time, but every idle subscription would then hold something for each row.

use std::sync::Arc;

use async_graphql::{Context, OutputType, QueryEnv, SchemaEnv, Value, parser::types::Selection};
use async_stream::try_stream;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use tokio::runtime::Handle;

use super::{Operation, Size, operation};
use crate::{
    api::json,
    fleet::{ChangedRow, Delta, Result},
    service::Patience,
};

/// `U` is the message that the subscriber gets.
pub fn without_repeats<T, S, U>(
    context: &Context,
    mut deltas: BoxStream<'static, Result<Delta<T, S>>>,
) -> BoxStream<'static, Result<U>>
where
    T: Send + Sync + 'static,
    S: Clone + Send + 'static,
    U: OutputType + Size + From<Delta<T, S>> + 'static,
{
    let subscriber = Subscriber {
        schema: context.schema_env.clone(),
        query: context.query_env.clone(),
        operation: operation(context).clone(),
    };
    let messages = try_stream! {
        let (mut last_status, mut promised_more) = (None, false);
        while let Some(mut delta) = deltas.try_next().await? {
            let is_news = match last_status.replace(delta.status.clone()) {
                // Boxed, because an idle stream would otherwise carry room for the comparison.
                Some(status) => Box::pin(drop_repeats::<T, S, U>(&subscriber, &mut delta, status)).await?,
                None => true,
            };
            if is_news || promised_more {
                promised_more = delta.more;
                yield U::from(delta);
            }
        }
    };
    messages.boxed()
}

/// Gives whether the message still says anything.
async fn drop_repeats<T, S, U>(
    subscriber: &Subscriber,
    delta: &mut Delta<T, S>,
    last_status: S,
) -> Result<bool>
where
    S: Clone,
    U: OutputType + Size + From<Delta<T, S>> + 'static,
{
    let known = delta.changed.iter().filter_map(|row| Some((row.previous.clone()?, row.current.clone())));
    let (old_rows, new_rows): (Vec<_>, Vec<_>) = known.unzip();
    let message = |rows: Vec<_>, status| {
        let changed = rows.into_iter().map(|current| ChangedRow { previous: None, current }).collect();
        U::from(Delta { initial: false, more: false, changed, removed: Vec::new(), status })
    };
    let (old, new) = (message(old_rows, last_status), message(new_rows, delta.status.clone()));
    let Some(Differences { rows, status }) = subscriber.clone().compare_in_turn(old, new).await? else {
        return Ok(true);
    };
    let mut row_differs = rows.into_iter();
    delta.changed.retain(|row| row.previous.is_none() || row_differs.next() == Some(true));
    Ok(status || !delta.changed.is_empty() || !delta.removed.is_empty())
}

/// Where a subscriber would see a difference between two messages with the same rows.
#[derive(Default)]
struct Differences {
    /// Empty if no row is selected.
    rows: Vec<bool>,
    status: bool,
}

/// What it takes to resolve a subscriber's selection.
#[derive(Clone)]
struct Subscriber {
    schema: SchemaEnv,
    query: QueryEnv,
    operation: Arc<Operation>,
}

impl Subscriber {
    /// Large messages take as much to compare as to build, so they wait for a turn as well.
    async fn compare_in_turn<U: OutputType + Size + 'static>(
        self,
        old: U,
        new: U,
    ) -> Result<Option<Differences>> {
        if !self.operation.is_large(&old) && !self.operation.is_large(&new) {
            return Ok(self.compare(old, new).await);
        }
        let in_turn = async move {
            let turn = self.operation.session.turn(Patience::Endless).await?;
            Ok(turn.build(move || (Handle::current().block_on(self.compare(old, new)), 0)).await.0)
        };
        json::on_its_own(in_turn).await
    }

    /// `None` if one of them fails, which the subscriber then has to learn.
    async fn compare<U: OutputType>(&self, old: U, new: U) -> Option<Differences> {
        let (Value::Object(old), Value::Object(new)) = (self.resolve(old).await?, self.resolve(new).await?)
        else {
            return None;
        };
        let mut differences = Differences::default();
        for (name, old) in &old {
            match (old, new.get(name)?) {
                // With nothing removed, a list that has entries is `changed`, under whichever alias.
                (Value::List(old), Value::List(new)) => {
                    differences.rows.resize(old.len().max(differences.rows.len()), false);
                    for (differs, (old, new)) in differences.rows.iter_mut().zip(old.iter().zip(new)) {
                        *differs |= old != new;
                    }
                }
                (old, new) => differences.status |= old != new,
            }
        }
        Some(differences)
    }

    /// What the subscriber would get for a message. Its errors and its size must not count towards the real one.
    async fn resolve(&self, message: impl OutputType) -> Option<Value> {
        // The query checker admits only one plain root field.
        let Selection::Field(field) = &self.query.operation.node.selection_set.node.items.first()?.node
        else {
            return None;
        };
        let context = self.query.create_context(&self.schema, None, &field.node.selection_set, None);
        let value = message.resolve(&context, field).await;
        self.query.errors.lock().expect("nothing panics under this lock").clear();
        self.operation.refund();
        value.ok()
    }
}
