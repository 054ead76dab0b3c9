//! Reads the REST API's server-sent events, whose data is JSON.

use anyhow::{Result, anyhow};
use axum::body::Body;
use futures::{Stream, TryStreamExt};
use serde::de::DeserializeOwned;
use sse_stream::SseStream;

use crate::{api::Problem, cli::backend::parse, fleet::Code};

/// Every `error` event but NOT_FOUND gets the code RESUBSCRIBE. If access has ended, the next request is refused.
pub fn read<T: DeserializeOwned>(body: Body) -> impl Stream<Item = Result<T>> {
    SseStream::new(body)
        .map_err(|error| anyhow!("the connection was lost: {}", anyhow!(error).root_cause()))
        .try_filter_map(async |event| {
            let Some(json) = event.data else { return Ok(None) };
            if event.event.as_deref() == Some("error") {
                let Problem { code, detail, .. } = parse(json.as_bytes())?;
                let code = if code == Code::NotFound { code } else { Code::Resubscribe };
                return Err(code.because(detail).into());
            }
            parse(json.as_bytes()).map(Some)
        })
}
