//! Reads the REST API's server-sent events, each of which has one line of JSON.

use anyhow::{Result, anyhow};
use async_stream::try_stream;
use axum::body::Body;
use futures::{Stream, TryStreamExt};
use serde::de::DeserializeOwned;

use crate::{api::Problem, cli::backend::parse, fleet::Code};

/// An `error` event always reads as a reason to ask again: if it is a refusal, that request is refused too.
pub fn read<T: DeserializeOwned>(body: Body) -> impl Stream<Item = Result<T>> {
    let mut chunks = body
        .into_data_stream()
        .map_err(|error| anyhow!("the connection was lost: {}", anyhow!(error).root_cause()));
    try_stream! {
        let (mut line, mut is_error) = (Vec::new(), false);
        while let Some(chunk) = chunks.try_next().await? {
            for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
                line.extend_from_slice(piece);
                if !line.ends_with(b"\n") {
                    continue;
                }
                if let Some(name) = line.strip_prefix(b"event:") {
                    is_error = name.trim_ascii() == b"error";
                } else if let Some(json) = line.strip_prefix(b"data:") {
                    if is_error {
                        Err(Code::Resubscribe.because(parse::<Problem>(json)?.detail))?;
                    }
                    yield parse(json)?;
                }
                line.clear();
            }
        }
    }
}
